"""What the one light and the buzzer do. Rhythm tells the signals apart, never colour."""

from typing import NamedTuple

BEAT_SECONDS = 0.1


class Pattern(NamedTuple):
    light: str  # One character a beat: "#" is on.
    sound: str = ""


# These repeat for as long as the state lasts.
STATES = {
    "ready": Pattern("###################."),  # The wink shows that the software is alive.
    "waiting": Pattern("#####....."),
    "enrolling": Pattern("###.#."),
    "paused": Pattern("#.#.#..............."),
    "out_of_order": Pattern("#..................."),
    "alarm": Pattern("##..", "##.."),
}
# These play once.
CUES = {
    "granted": Pattern("....########", "######"),
    "denied": Pattern("#.#.#.#.#.#.", "#.#.#."),
    "try_again": Pattern("..##..##", "#.#"),
    "next": Pattern("..#..", "#"),
    "enrolled": Pattern("..####..####..####", "#.#.######"),
    "unavailable": Pattern("............", "####..####"),
}


class Signals:
    def __init__(self) -> None:
        self._cue = Pattern("")
        self._cue_at = 0.0

    def play(self, cue: str, now: float) -> None:
        self._cue, self._cue_at = CUES[cue], now

    def levels(self, state: str, now: float) -> tuple[bool, bool]:
        """Whether the light and the buzzer are on."""
        pattern, beat = self._cue, int((now - self._cue_at) / BEAT_SECONDS)
        if beat >= len(pattern.light):
            pattern = STATES[state]
            beat = int(now / BEAT_SECONDS) % len(pattern.light)
        return pattern.light[beat] == "#", pattern.sound[beat : beat + 1] == "#"
