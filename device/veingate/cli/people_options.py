"""The options that set a person's terms, and dates on the command line."""

from datetime import date
from typing import Any

import click

from veingate.cli.options import Command
from veingate.errors import VeingateError
from veingate.site.dates import read_date

_OPTIONS = (
    click.option("--code", help="Add a PIN or card number. `-` asks, to keep it out of `ps`."),
    click.option("--with-hand", is_flag=True, help="The code never opens alone, however long."),
    click.option("--from", "starts", metavar="DATE", help="The first day of access, or `none`."),
    click.option("--until", metavar="DATE", help="The last day of access, or `none`."),
    click.option("--group", "groups", multiple=True, help="Repeat for several. `none` is 24/7."),
    click.option("--door", "doors", multiple=True, help="Repeat for several, or give `all`."),
    click.option(
        "--administrator/--no-administrator",
        "--admin/--no-admin",
        default=None,
        help="May authorise an enrolment at the door.",
    ),
    click.option("--extra-time/--no-extra-time", default=None, help="Gets a longer unlock."),
)


def terms_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_terms(options: dict[str, Any]) -> dict[str, Any]:
    """The terms that were given, as `veingate.site.people` takes them."""
    terms = {name: value for name, value in options.items() if value not in (None, ())}
    for name, option in (("starts", "--from"), ("until", "--until")):
        if name in terms:
            terms[name] = None if terms[name].lower() == "none" else day(terms[name], option)
    if terms.get("groups") == ("none",):
        terms["groups"] = ()
    if terms.get("doors") == ("all",):
        terms["doors"] = None
    return terms


def day(text: str, option: str) -> date:
    try:
        return read_date(text)
    except VeingateError as error:
        raise VeingateError(f"{option}: {error}") from error
