"""Collects key presses into codes."""

ENTER, BACKSPACE, CLEAR = "\n", "\b", "\x1b"
LONGEST_CODE = 64
# Half a code is dropped, so that the next person does not finish it.
PATIENCE_SECONDS = 10


class CodeEntry:
    def __init__(self) -> None:
        self._typed = ""
        self._last_key_at = 0.0

    def press(self, keys: str, now: float) -> list[str]:
        """Take some keys, and return the codes that they complete."""
        codes = []
        for key in keys:
            if now - self._last_key_at > PATIENCE_SECONDS:
                self._typed = ""
            self._last_key_at = now
            if key == ENTER and self._typed:
                codes.append(self._typed)
            if key in (ENTER, CLEAR):
                self._typed = ""
            elif key == BACKSPACE:
                self._typed = self._typed[:-1]
            elif len(self._typed) <= LONGEST_CODE:  # One key too many stays, and spoils the code.
                self._typed += key
        return codes
