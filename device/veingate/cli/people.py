"""veingate people"""

from operator import attrgetter
from typing import Any

import click

from veingate.cli.options import administrator, ask_secret, json_option, pass_site
from veingate.cli.output import report, report_table, tell
from veingate.cli.people_options import read_terms, terms_options
from veingate.errors import VeingateError
from veingate.site import codes, people
from veingate.site.site import Site
from veingate.store.people import Person

_terms_of = attrgetter(*people.TERMS)


class _People(click.Group):
    """The rarer commands import a lot, which `list` should not wait for."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            self.list_commands(ctx)
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        from veingate.cli import people_files, people_privacy

        for each in (*people_files.COMMANDS, *people_privacy.COMMANDS):
            self.add_command(each)
        return super().list_commands(ctx)


@click.group("people", cls=_People)
def command() -> None:
    """Add, list, revoke, erase, import and export people."""


@command.command()
@click.argument("name", metavar="PERSON")
@terms_options
@json_option
@pass_site
def add(site: Site, name: str, as_json: bool, **options: Any) -> None:
    """Add a person. For one who is already here, options act as in `set`."""
    known = site.store.people.named(name)
    if known and known.standing != "active":
        raise VeingateError(f"{known.name} is already here, as {known.standing}. See `reinstate`.")
    new = known is None or not any(options.values())
    _save(site, name, options, new=new, as_json=as_json)


@command.command("set")
@click.argument("name", metavar="PERSON")
@terms_options
@json_option
@pass_site
def set_terms(site: Site, name: str, as_json: bool, **options: Any) -> None:
    """Change a person's dates, groups or doors, or add a code."""
    _save(site, name, options, new=False, as_json=as_json)


@command.command("list")
@click.argument("search", default="")
@click.option("--enrol-again", is_flag=True, help="Only those who should enrol again.")
@json_option
@pass_site
def list_people(site: Site, search: str, enrol_again: bool, as_json: bool) -> None:
    """List everybody, or those whose name contains SEARCH."""
    rows = [_row(listed) for listed in people.listing(site, search)]
    columns = ["person", "state", "until", "groups", "hands", "codes", "administrator"]
    if enrol_again:
        from veingate.site import status

        reasons = {person.id: reason for person, reason in status.should_enrol_again(site)}
        rows = [row | {"reason": reasons[row["id"]]} for row in rows if row["id"] in reasons]
        columns.append("reason")
    report_table(rows, columns, as_json=as_json)


@command.command()
@click.argument("name", metavar="PERSON")
@json_option
@pass_site
def revoke(site: Site, name: str, as_json: bool) -> None:
    """End a membership at once, for every hand and code."""
    _report(site, people.revoke(site, name, by=administrator()), as_json)


@command.command()
@click.argument("name", metavar="PERSON")
@json_option
@pass_site
def suspend(site: Site, name: str, as_json: bool) -> None:
    """Keep a member out for now, and keep their hands."""
    _report(site, people.suspend(site, name, by=administrator()), as_json)


@command.command()
@click.argument("name", metavar="PERSON")
@json_option
@pass_site
def reinstate(site: Site, name: str, as_json: bool) -> None:
    """Lift a suspension or a revocation."""
    _report(site, people.reinstate(site, name, by=administrator()), as_json)


@command.command()
@click.argument("name", metavar="PERSON")
@click.argument("new_name")
@json_option
@pass_site
def rename(site: Site, name: str, new_name: str, as_json: bool) -> None:
    """Change a person's name. Everything else stays."""
    _report(site, people.rename(site, name, new_name, by=administrator()), as_json)


@command.command("remove-codes")
@click.argument("name", metavar="PERSON")
@json_option
@pass_site
def remove_codes(site: Site, name: str, as_json: bool) -> None:
    """Cancel a person's codes, as when a card is lost."""
    codes.remove_all(site, name, by=administrator())
    _report(site, site.person(name), as_json)


def _save(site: Site, name: str, options: dict[str, Any], *, new: bool, as_json: bool) -> None:
    code, with_hand = options.pop("code"), options.pop("with_hand")
    if with_hand and code is None:
        raise click.UsageError("--with-hand describes a code, so it needs --code.")
    terms, by = read_terms(options), administrator()
    if code == "-":
        code = ask_secret("Code", twice=True)
    with site.write():
        person = (people.add if new else people.change)(site, name, by=by, **terms)
        alone = code is None or codes.give(site, person.name, code, by=by, with_hand=with_hand)
    if not alone:
        tell(
            "This code never opens alone: an enrolled hand must follow it. "
            f"One that opens alone has at least {codes.shortest_alone(site)} digits."
        )
    _report(site, person, as_json, "Added" if new else "Updated")


def _report(site: Site, person: Person, as_json: bool, verb: str = "Updated") -> None:
    listed = people.listed(site, person)
    words = f"{verb} {person.name}: {listed.state}; hands: {listed.hands}; codes: {listed.codes}."
    report(_row(listed), words, as_json=as_json)


def _row(listed: people.Listed) -> dict[str, Any]:
    person = listed.person
    return {
        "person": person.name,
        "active": listed.state == "active",
        "state": listed.state,
        **dict(zip(people.TERMS, _terms_of(person), strict=True)),
        "hands": listed.hands,
        "codes": listed.codes,
        "id": person.id,
    }
