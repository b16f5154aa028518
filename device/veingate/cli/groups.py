"""veingate groups"""

from collections import Counter

import click

from veingate.cli.options import administrator, json_option, pass_site
from veingate.cli.output import report, report_table
from veingate.site import groups
from veingate.site.site import Site
from veingate.store.people import Group


@click.group("groups")
def command() -> None:
    """Set the hours at which groups may enter. A person in no group enters at any hour."""


@command.command("set")
@click.argument("name", metavar="GROUP")
@click.option("--hours", help="Such as 'mon-fri 08:00-18:00; sat 22:00-02:00', or `always`.")
@click.option(
    "--open-house", help="Hours in which a member's arrival holds the door open, or `none`."
)
@click.option("--door", "doors", multiple=True, help="Repeat for several, or give `all`.")
@json_option
@pass_site
def set_group(
    site: Site,
    name: str,
    hours: str | None,
    open_house: str | None,
    doors: tuple[str, ...],
    as_json: bool,
) -> None:
    """Make a group, or change it."""
    rules: dict[str, object] = {}
    if hours is not None:
        rules["hours"] = None if hours.lower() == "always" else hours
    if open_house is not None:
        rules["open_house"] = None if open_house.lower() == "none" else open_house
    if doors:
        rules["doors"] = None if doors == ("all",) else doors
    row = _row(groups.save(site, name, by=administrator(), **rules))
    report(row, f"{row['group']}: {row['hours']} ({site.settings.timezone}).", as_json=as_json)


@command.command("list")
@json_option
@pass_site
def list_groups(site: Site, as_json: bool) -> None:
    """List the groups and their hours."""
    sizes = Counter(name for person in site.store.people.search() for name in person.groups)
    rows = [
        _row(group) | {"people": sizes[group.name]} for group in site.store.groups.all().values()
    ]
    report_table(rows, ["group", "people", "hours", "open_house", "doors"], as_json=as_json)


@command.command()
@click.argument("name", metavar="GROUP")
@json_option
@pass_site
def remove(site: Site, name: str, as_json: bool) -> None:
    """Remove a group that has nobody in it."""
    groups.remove(site, name, by=administrator())
    report({"group": name}, f"Removed {name}.", as_json=as_json)


def _row(group: Group) -> dict[str, object]:
    return {
        "group": group.name,
        "hours": group.hours or "always",
        "open_house": group.open_house,
        "doors": group.doors,
    }
