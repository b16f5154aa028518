"""veingate people import, and export"""

import io
import sys
from dataclasses import asdict
from pathlib import Path

import click

from veingate.cli.options import administrator, confirm, json_option, pass_site, yes_option
from veingate.cli.output import report, report_table, tell
from veingate.errors import VeingateError
from veingate.site import roster
from veingate.site.dates import DateOrder
from veingate.site.site import Site
from veingate.site.spreadsheet import LARGEST_FILE, write_sheet
from veingate.store.files import replacing

_NAMES_SHOWN = 8
_LABELS = {
    "added": "Added",
    "changed": "Changed",
    "ended": "Access ended",
    "unchanged": "Unchanged",
    "still_banned": "Still banned, whatever the list says",
    "absent": "No longer listed, but keeping access (--replace ends it)",
}


@click.command("import")
@click.argument("file", type=Path)
@click.option(
    "--replace", "whole_list", is_flag=True, help="End access for those no longer listed."
)
@click.option("--allow-mass-removal", is_flag=True, help="Even if that is over a fifth of them.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2028.")
@click.option("--preview", "--dry-run", is_flag=True, help="Show what would change, and stop.")
@yes_option
@json_option
@pass_site
def import_people(
    site: Site,
    file: Path,
    whole_list: bool,
    allow_mass_removal: bool,
    date_order: DateOrder | None,
    preview: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Add and update people from a CSV file with a `name` column.

    Other columns, all optional: starts, until, groups, state, code.
    """
    with file.open("rb") as source:
        content = source.read(LARGEST_FILE + 1)
    by = administrator()
    try:
        listed = roster.read(content, date_order)
        if listed.ignored_columns:
            tell(f"Columns not used: {', '.join(listed.ignored_columns)}.")
        if preview or not yes:
            changes = roster.preview(site, listed, by=by, whole_list=whole_list)
            if preview:
                report(asdict(changes), f"Preview only.\n{_summary(changes)}", as_json=as_json)
                return
            tell(_summary(changes))
            confirm("Import this?", yes=False)
        changes = roster.apply(
            site, listed, by=by, whole_list=whole_list, mass_removal=allow_mass_removal
        )
    except VeingateError as error:
        raise VeingateError(f"{file}: {error}") from error
    report(asdict(changes), _summary(changes), as_json=as_json)


@click.command()
@click.argument("file", type=Path, default="-")
@json_option
@pass_site
def export(site: Site, file: Path, as_json: bool) -> None:
    """Write everybody as CSV, to FILE or standard output. It holds no codes or hands."""
    header, *rows = roster.export(site)
    text = io.StringIO()
    write_sheet(text, [header, *rows])
    if file != Path("-"):
        if file.exists() and site.folder.samefile(file.parent) and file.suffix != ".csv":
            raise VeingateError(f"{file} is one of the site's own files. Choose another name.")
        with replacing(file) as output:
            output.write(text.getvalue().encode("utf-8-sig"))  # Or Excel garbles accents.
        report({"file": file, "people": len(rows)}, f"Wrote {file}.", as_json=as_json)
    elif as_json:
        fields = ["person", *map(str, header[1:])]
        report_table([dict(zip(fields, row, strict=True)) for row in rows], (), as_json=True)
    else:
        sys.stdout.write(text.getvalue())


def _summary(changes: roster.Changes) -> str:
    lines = []
    for field, label in _LABELS.items():
        if names := getattr(changes, field):
            more = ", …" if len(names) > _NAMES_SHOWN else ""
            lines.append(f"{label}: {len(names)} ({', '.join(names[:_NAMES_SHOWN])}{more})")
    return "\n".join(lines) or "Nobody is on the list."


COMMANDS = (import_people, export)
