"""veingate holidays"""

import click

from veingate.cli.options import administrator, json_option, pass_site
from veingate.cli.output import report_table
from veingate.cli.people_options import day
from veingate.site import entry, groups
from veingate.site.site import Site


@click.group("holidays")
def command() -> None:
    """Set the days on which groups' hours do not apply. Round-the-clock members still enter."""


@command.command()
@click.argument("dates", nargs=-1, required=True)
@json_option
@pass_site
def add(site: Site, dates: tuple[str, ...], as_json: bool) -> None:
    """Close on these dates."""
    groups.set_holidays(
        site, [day(text, "DATES") for text in dates], closed=True, by=administrator()
    )
    _report(site, as_json)


@command.command()
@click.argument("dates", nargs=-1, required=True)
@json_option
@pass_site
def remove(site: Site, dates: tuple[str, ...], as_json: bool) -> None:
    """Open as usual on these dates."""
    groups.set_holidays(
        site, [day(text, "DATES") for text in dates], closed=False, by=administrator()
    )
    _report(site, as_json)


@command.command("list")
@json_option
@pass_site
def list_holidays(site: Site, as_json: bool) -> None:
    """List the holidays."""
    _report(site, as_json)


def _report(site: Site, as_json: bool) -> None:
    rows = [{"holiday": date, "weekday": f"{date:%A}"} for date in entry.holidays(site)]
    report_table(rows, ["holiday", "weekday"], as_json=as_json)
