from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veingate.access.schedule import Hours
from veingate.errors import VeingateError

BERLIN = ZoneInfo("Europe/Berlin")


def end(hours, when, holidays=()):
    local = datetime.fromisoformat(when).astimezone(BERLIN)
    found = Hours.parse(hours).end_of_span(local, holidays)
    return found and found.astimezone(timezone.utc).astimezone(BERLIN).isoformat()


@pytest.mark.parametrize(
    ("hours", "when", "expected"),
    [
        ("mon-fri 08:00-18:00", "2027-03-01T07:59:59+01:00", None),
        ("mon-fri 08:00-18:00", "2027-03-01T08:00:00+01:00", "2027-03-01T18:00:00+01:00"),
        ("mon-fri 08:00-18:00", "2027-03-01T18:00:00+01:00", None),
        ("mon-fri 08:00-18:00", "2027-03-06T12:00:00+01:00", None),
        ("sun 22:00-02:00", "2027-03-01T00:00:00+01:00", "2027-03-01T02:00:00+01:00"),
        ("mon 22:00-02:00", "2027-03-01T01:00:00+01:00", None),
        ("fri-mon 0-24", "2027-03-01T23:59:59+01:00", "2027-03-02T00:00:00+01:00"),
        ("fri-mon 0-24", "2027-03-02T00:00:00+01:00", None),
        # The nights on which the clocks go forward and back.
        ("sat 22:00-06:00", "2027-03-28T05:59:00+02:00", "2027-03-28T06:00:00+02:00"),
        ("sat 22:00-06:00", "2027-03-28T06:00:00+02:00", None),
        ("sun 02:30-04:00", "2027-03-28T03:00:00+02:00", "2027-03-28T04:00:00+02:00"),
        ("sat 22:00-02:30", "2027-10-31T02:15:00+02:00", "2027-10-31T02:30:00+02:00"),
        ("sat 22:00-02:30", "2027-10-31T02:15:00+01:00", "2027-10-31T02:30:00+01:00"),
        ("sat 22:00-06:00", "2027-10-31T05:59:00+01:00", "2027-10-31T06:00:00+01:00"),
    ],
)
def test_boundaries(hours, when, expected):
    assert end(hours, when) == expected


def test_a_holiday_cancels_the_span_that_starts_on_it():
    night = "2027-03-02T01:00:00+01:00"
    assert end("daily 22:00-02:00", night, [date(2027, 3, 1)]) is None
    assert end("daily 22:00-02:00", night, [date(2027, 3, 2)])


@pytest.mark.parametrize(
    "text",
    [
        "Monday – Tuesday 8-12, 13.30 - 18;",
        "MON, TUE 08:00-12:00; mon,tues 13:30-18:00",
        " mo tu 8:00-12:00 13:30-18:00 ",
    ],
)
def test_spellings_agree(text):
    assert Hours.parse(text) == Hours.parse("mon-tue 08:00-12:00; mon-tue 13:30-18:00")


@pytest.mark.parametrize(
    "text",
    ["", "mon", "t 8-9", "mon 9-5", "mon 9:00-5:00", "mon 8-25", "mon 8-8", "8am-5pm", "8-9 sat"],
)
def test_unclear_hours_are_refused(text):
    with pytest.raises(VeingateError, match="24-hour clock"):
        Hours.parse(text)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["mon", "sun", "daily", "-", " ", ",", ";", "08", "22:30", "é", "٣"])),
    st.datetimes(datetime(2027, 1, 1), datetime(2028, 1, 1), timezones=st.just(BERLIN)),
)
def test_any_text_is_refused_or_gives_spans_that_end_within_a_day(pieces, local):
    with suppress(VeingateError):
        found = Hours.parse("".join(pieces)).end_of_span(local, ())
        assert found is None or local < found <= local + timedelta(days=1)
