"""Dates as people write them. One that could mean two days is never guessed."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from typing import Literal

from veingate.errors import VeingateError

DateOrder = Literal["dmy", "mdy"]
_LONGEST = 60
# Whatever the text leaves out is taken from one of these, so the two readings then differ.
_FILLERS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


class AmbiguousDate(VeingateError):
    pass


@lru_cache(maxsize=1024)  # A long list repeats the same few dates.
def read_date(text: str, order: DateOrder | None = None) -> date:
    from dateutil import parser  # Slow to import, and most commands read no date.

    text = text.strip()
    year_first = bool(re.match(r"\d{4}", text))
    day_first = {"dmy": [True], "mdy": [False], None: [True, False]}["mdy" if year_first else order]
    readings: set[date] = set()
    if len(text) <= _LONGEST and (order or re.search(r"\d{4}", text)):
        for guess in day_first:
            with suppress(ValueError, ArithmeticError):
                days = {
                    parser.parse(text, default=filler, dayfirst=guess, ignoretz=True).date()
                    for filler in _FILLERS
                }
                readings |= days if len(days) == 1 else set()
    # dateutil swaps a day and a month that do not fit, which would turn a slip into a date.
    numbers = re.match(r"(?:\d{4}\D)?(\d\d?)\D(\d\d?)(?!\d)", text)
    if numbers and len(day_first) == 1 and ":" not in numbers[0]:
        readings = {day for day in readings if day.month == int(numbers[2 if day_first[0] else 1])}
    if len(readings) > 1:
        first, second = sorted(readings)
        raise AmbiguousDate(f"{text!r} could be {first} or {second}. Write it in that form.")
    if not readings or min(readings).year < 1900:
        raise VeingateError(f"{text[:_LONGEST]!r} is not a full date. Write it as 2027-12-31.")
    return readings.pop()
