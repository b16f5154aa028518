"""veingate people show, remove-hands and erase"""

import json

import click

from veingate.cli.options import administrator, confirm, json_option, pass_site, yes_option
from veingate.cli.output import report
from veingate.site import backup, privacy
from veingate.site.site import Site


@click.command()
@click.argument("name", metavar="PERSON")
@json_option
@pass_site
def show(site: Site, name: str, as_json: bool) -> None:
    """Print all that is held about one person, to give to them."""
    held = privacy.records(site, name)
    report(held, json.dumps(held, indent=2, default=str, ensure_ascii=False), as_json=as_json)


@click.command("remove-hands")
@click.argument("name", metavar="PERSON")
@yes_option
@json_option
@pass_site
def remove_hands(site: Site, name: str, yes: bool, as_json: bool) -> None:
    """Delete a person's hands, as when they withdraw consent. Their codes still work."""
    name = site.person(name).name
    confirm(f"Delete the hands of {name}?", yes=yes)
    backups = privacy.remove_hands(site, name, by=administrator())
    _report(site, name, f"Deleted the hands of {name}.", backups, as_json)


@click.command()
@click.argument("name", metavar="PERSON")
@yes_option
@json_option
@pass_site
def erase(site: Site, name: str, yes: bool, as_json: bool) -> None:
    """Delete a person for good: name, hands, codes and consent."""
    name = site.person(name).name
    confirm(f"Erase {name} for good?", yes=yes)
    _report(site, name, f"Erased {name}.", privacy.erase(site, name, by=administrator()), as_json)


def _report(site: Site, name: str, done: str, backups: list[backup.Taken], as_json: bool) -> None:
    ends = {taken.path: backup.kept_until(site, taken) for taken in backups}
    until = {path: site.local(end).date() if end else None for path, end in ends.items()}
    lines = [f"Still in {path}, until {day or 'you delete it'}." for path, day in until.items()]
    report(
        {"person": name, "backups": [{"file": path, "until": day} for path, day in until.items()]},
        "\n".join([done, *lines]),
        as_json=as_json,
    )


COMMANDS = (show, remove_hands, erase)
