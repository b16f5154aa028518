"""veingate log"""

import sys
from datetime import datetime, time
from itertools import chain
from typing import Any

import click

from veingate.cli.options import json_option, pass_site
from veingate.cli.output import answer_no, report, report_each
from veingate.cli.people_options import day
from veingate.progress import tracked
from veingate.site import log
from veingate.site.site import Site
from veingate.site.spreadsheet import write_sheet


@click.command("log")
@click.option("--person", help="Only this person's entries.")
@click.option("--event", help="Only this kind, such as granted or denied.")
@click.option("--since", metavar="DATE", help="From the start of this day.")
@click.option("--until", metavar="DATE", help="To the end of this day.")
@click.option("--last", type=click.IntRange(1, 100_000), metavar="N", help="Only the newest N.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV for a spreadsheet.")
@click.option("--verify", is_flag=True, help="Check that no entry was edited or removed.")
@json_option
@pass_site
def command(
    site: Site,
    since: str | None,
    until: str | None,
    as_csv: bool,
    verify: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Print the audit trail, oldest first."""
    if verify:
        _verify(site, as_json)
        return
    zone = site.settings.zone
    if since:
        filters["since"] = datetime.combine(day(since, "--since"), time.min, zone).timestamp()
    if until:
        filters["before"] = datetime.combine(day(until, "--until"), time.max, zone).timestamp()
    events = log.events(site, **filters)
    if not sys.stdout.isatty():
        events = tracked(events, "writing the log", len(site.store.audit))
    if as_csv:
        write_sheet(sys.stdout, chain([[*log.COLUMNS]], map(log.as_row, events)))
    else:
        report_each(events, _line, as_json=as_json)


def _line(event: dict[str, Any]) -> str:
    when, kind, person, reason, by, details = log.as_row(event)
    rest = "  ".join(filter(None, [person, reason, by and f"by {by}", details]))
    return f"{when[:19].replace('T', ' ')}  {kind:<20}  {rest}".rstrip()


def _verify(site: Site, as_json: bool) -> None:
    tampering, entries = site.store.audit.tampering(), len(site.store.audit)
    report(
        {"intact": tampering is None, "entries": entries, "problem": tampering},
        f"The audit trail was tampered with: {tampering}."
        if tampering
        else f"All {entries:,} entries are intact.",
        as_json=as_json,
    )
    if tampering:
        answer_no()
