from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veingate.errors import VeingateError
from veingate.site.dates import AmbiguousDate, read_date

seeded = settings(derandomize=True, deadline=None)
days = st.dates(date(1990, 1, 1), date(2060, 1, 1))


@seeded
@given(
    days,
    st.sampled_from(
        ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%Y", "%Y-%m-%d 00:00:00"]
    ),
    st.sampled_from([None, "dmy", "mdy"]),
)
def test_clear_spellings_are_read_whatever_the_order(day, spelling, order):
    assert read_date(day.strftime(spelling), order) == day


@seeded
@given(days, st.sampled_from("/.-"), st.sampled_from(["%Y", "%y"]))
def test_numeric_dates_are_read_rightly_or_not_at_all(day, mark, year):
    for order, fields in (("dmy", ["%d", "%m", year]), ("mdy", ["%m", "%d", year])):
        text = day.strftime(mark.join(fields))
        assert read_date(text, order) == day
        if year == "%Y" and (day.day > 12 or day.day == day.month):
            assert read_date(text) == day
        else:
            with pytest.raises(VeingateError):
                read_date(text)


def test_an_ambiguous_date_names_both_readings():
    with pytest.raises(AmbiguousDate, match="2028-01-02 or 2028-02-01"):
        read_date("01/02/2028")


@pytest.mark.parametrize(
    ("text", "order"),
    [
        *((text, None) for text in ("2027", "March 2027", "2027-13-01", "2027-02-30", "46387", "")),
        ("12/31/2027", "dmy"),
        ("31/12", "dmy"),
    ],
)
def test_partial_and_impossible_dates_are_refused(text, order):
    with pytest.raises(VeingateError, match="2027-12-31"):
        read_date(text, order)


@seeded
@given(st.text("0123456789-/.:, TZ+marché²", max_size=30))
def test_any_text_is_a_date_or_a_message(text):
    with suppress(VeingateError):
        assert read_date(text).year >= 1900
