"""Attempt limits, code entry and the signals."""

from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from veingate.access.attempts import AttemptLimiter
from veingate.access.code_entry import LONGEST_CODE, CodeEntry
from veingate.access.signals import CUES, STATES, Signals


def test_pauses_start_at_the_fifth_failure_and_grow_to_a_cap():
    limiter, now, pauses = AttemptLimiter(0), 0, []
    for _ in range(11):
        limiter.fail(began := now)
        while limiter.paused:
            limiter.step(now := now + 1)
        pauses.append(now - began)
    assert pauses == [0, 0, 0, 0, 30, 60, 120, 240, 300, 300, 300]


def test_an_entry_or_a_quiet_hour_forgets_the_failures():
    admitted, left_alone = AttemptLimiter(0, failures=4), AttemptLimiter(0, failures=4)
    admitted.succeed()
    left_alone.step(3600)
    for limiter in (admitted, left_alone):
        limiter.fail(3600)
        assert not limiter.paused


def test_codes_end_at_enter_and_can_be_corrected():
    assert CodeEntry().press("\n123\b4\n99\x1b56\n\n7", 1) == ["124", "56"]


def test_half_a_code_is_forgotten():
    keys = CodeEntry()
    keys.press("12", 1)
    assert keys.press("34\n", 20) == ["34"]


@settings(derandomize=True)
@given(st.lists(st.text("0123\n\b\x1b", max_size=200)))
def test_codes_are_bounded_however_the_keys_arrive(bursts):
    keys = CodeEntry()
    codes = [code for burst in bursts for code in keys.press(burst, 1)]
    assert codes == CodeEntry().press("".join(bursts), 1)
    assert all(code.isdigit() and len(code) <= LONGEST_CODE + 1 for code in codes)


def trace(state, cue=None):
    signals = Signals()
    if cue:
        signals.play(cue, 0)
    return [signals.levels(state, beat / 10 + 0.05) for beat in range(40)]


def test_any_two_signals_differ_by_light_alone_and_any_two_cues_by_sound_alone():
    cues = [trace("ready", cue) for cue in CUES]
    for first, second in combinations(cues + [trace(state) for state in STATES], 2):
        assert [light for light, _ in first] != [light for light, _ in second]
    for first, second in combinations(cues, 2):
        assert [sound for _, sound in first] != [sound for _, sound in second]
