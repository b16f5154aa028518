"""Weekly hours, written as `mon-fri 08:00-18:00; sat,sun 22:00-02:00`, in local time."""

import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from veingate.errors import VeingateError

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_MINUTES = 24 * 60
_LONGEST_TEXT = 1000
_CLOCK = r"([0-9]{1,2})(?:[:.]([0-5][0-9]))?"
_SPAN = re.compile(rf"[;, ]*([a-z][a-z, -]*)?{_CLOCK} ?- ?{_CLOCK}(?=[;, ]|$)")


@dataclass(frozen=True)
class Span:
    weekdays: frozenset[int]  # The days on which it starts; Monday is 0.
    start_minute: int
    end_minute: int  # Past 24:00 for a span that runs overnight.


@dataclass(frozen=True)
class Hours:
    spans: tuple[Span, ...]

    @classmethod
    def parse(cls, text: str) -> "Hours":
        rest = " ".join(text.lower().replace("–", "-").split()).rstrip(";, ")
        spans: list[Span] = []
        while rest or not spans:
            found = _SPAN.match(rest) if len(text) <= _LONGEST_TEXT else None
            if found is None:
                raise _unreadable(rest)
            days, start_h, start_m, end_h, end_m = found.groups(default="")
            start = int(start_h) * 60 + int(start_m or 0)
            end = int(end_h) * 60 + int(end_m or 0)
            # "9-5" would run from 09:00 to 05:00, which is rarely what is meant.
            twelve_hour = end < start and int(start_h) <= 12 and not end_h.startswith("0")
            if start >= _DAY_MINUTES or end > _DAY_MINUTES or start == end or twelve_hour:
                raise _unreadable(found.group().lstrip(";, "))
            weekdays = spans[-1].weekdays if spans and not days else _weekdays(days or "daily")
            spans.append(Span(weekdays, start, end if end > start else end + _DAY_MINUTES))
            rest = rest[found.end() :]
        return cls(tuple(spans))

    def end_of_span(self, local: datetime, holidays: Container[date]) -> datetime | None:
        """When the span that holds `local` ends, or None outside the hours.

        Spans follow the clock on the wall through daylight-saving changes. A holiday cancels
        the spans that start on it.
        """
        ends = []
        for day in (local.date() - timedelta(days=1), local.date()):
            midnight = datetime.combine(day, time(), local.tzinfo)
            for span in self.spans:
                start = midnight + timedelta(minutes=span.start_minute)
                end = midnight + timedelta(minutes=span.end_minute)
                if day.weekday() in span.weekdays and day not in holidays and start <= local < end:
                    # In the hour that happens twice, the end is in the same pass as `local`.
                    ends.append(end.replace(fold=local.fold))
        return max(ends, default=None)


def _weekdays(text: str) -> frozenset[int]:
    days: set[int] = set()
    for part in re.sub(" ?- ?", "-", text).replace(",", " ").split():
        first, dash, last = ("mon-sun" if part == "daily" else part).partition("-")
        start, end = _weekday(first), _weekday(last if dash else first)
        days.update((start + step) % 7 for step in range((end - start) % 7 + 1))
    return frozenset(days)


def _weekday(word: str) -> int:
    for number, name in enumerate(_DAYS):
        if len(word) >= 2 and name.startswith(word):
            return number
    raise _unreadable(word)


def _unreadable(part: str) -> VeingateError:
    return VeingateError(
        f"Cannot read {part[:40]!r} as hours. Use the 24-hour clock, "
        "as in 'mon-fri 08:00-18:00; sat 22:00-02:00'."
    )
