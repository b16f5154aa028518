"""Whether a person whom the door has recognised may enter now."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from veingate.access.schedule import Hours

REASONS = {
    "revoked": "An administrator revoked this person.",
    "suspended": "An administrator suspended this person.",
    "expired": "The membership has ended.",
    "not_started": "The membership has not begun.",
    "wrong_door": "This person may not use this door.",
    "clock_untrusted": "Access is limited to certain hours, and the door does not know the time.",
    "holiday": "The site is closed for a holiday.",
    "outside_hours": "This is outside the person's hours.",
}


@dataclass(frozen=True)
class Allowance:
    """What one of a person's groups gives them."""

    hours: Hours | None = None  # None is round the clock, holidays included.
    open_house: Hours | None = None


@dataclass(frozen=True)
class Rights:
    standing: str
    starts: date | None
    until: date | None
    allowances: Sequence[Allowance]  # Those that hold at this door; any one is enough.


def membership_refusal(
    standing: str, starts: date | None, until: date | None, today: date
) -> str | None:
    """Why this is not a member today, whatever the hour, or None."""
    if standing in ("revoked", "suspended"):
        return standing
    if standing != "active" or (until is not None and today > until):
        return "expired"
    if starts is not None and today < starts:
        return "not_started"
    return None


def refusal(
    rights: Rights, local: datetime, holidays: Container[date], *, trusted: bool
) -> str | None:
    """A key of `REASONS`, or None to let the person in."""
    if reason := membership_refusal(rights.standing, rights.starts, rights.until, local.date()):
        return reason
    if not rights.allowances:
        return "wrong_door"
    limits = [allowance.hours for allowance in rights.allowances if allowance.hours is not None]
    if len(limits) < len(rights.allowances):
        return None
    if not trusted:
        return "clock_untrusted"
    if any(hours.end_of_span(local, holidays) for hours in limits):
        return None
    return "holiday" if any(hours.end_of_span(local, ()) for hours in limits) else "outside_hours"


def open_house_end(
    rights: Rights, local: datetime, holidays: Container[date], *, trusted: bool
) -> datetime | None:
    """Until when this person's arrival keeps the door unlocked, if they are a keyholder."""
    if not trusted or refusal(rights, local, holidays, trusted=trusted):
        return None
    spans = [allowance.open_house for allowance in rights.allowances if allowance.open_house]
    return max(filter(None, (hours.end_of_span(local, holidays) for hours in spans)), default=None)
