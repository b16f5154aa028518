"""How many got in and how many were refused, day by day."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from veingate.site.site import Site


class Day(NamedTuple):
    date: date
    entries: int
    refusals: int


def daily(site: Site, days: int) -> list[Day]:
    """The last so many days in the site's time zone, ending with today."""

    def count(event: str, day: date) -> int:
        start = datetime.combine(day, time(), site.settings.zone)
        end = start + timedelta(days=1)
        return site.store.audit.count(event, since=start.timestamp(), before=end.timestamp())

    with site.store.db.read():
        today = site.local(site.now().at).date()
        dates = (today - timedelta(days=age) for age in reversed(range(days)))
        return [Day(day, count("granted", day), count("denied", day)) for day in dates]
