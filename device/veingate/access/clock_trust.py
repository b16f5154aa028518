"""How far to believe the wall clock. Many boards boot with no idea of the time."""

from typing import NamedTuple

DAY_S = 86_400
EARLIEST = 1_767_225_600.0  # 2026-01-01: veingate did not exist before.
LONGEST_STEP_BACK_S = 3600  # A time server's correction.
LONGEST_STEP_AHEAD_S = 5 * 365 * DAY_S  # A spare door in a cupboard.


class Moment(NamedTuple):
    at: float  # The best estimate, in Unix seconds. It never runs behind a trusted time.
    trusted: bool


def judge(reading: float, *, confirmed: bool, last_trusted: float | None) -> Moment:
    """`confirmed` says that a time server, a battery or an administrator vouches for the clock."""
    if last_trusted is None:
        return Moment(max(reading, EARLIEST), confirmed and reading >= EARLIEST)
    if -LONGEST_STEP_BACK_S <= reading - last_trusted <= LONGEST_STEP_AHEAD_S:
        # An unconfirmed clock that carried on from its last reading can only be slow,
        # so memberships still run out on a door that never sees a time server.
        return Moment(max(reading, last_trusted), confirmed)
    return Moment(last_trusted, False)
