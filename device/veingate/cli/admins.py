"""veingate admins"""

import os

import click

from veingate.cli.options import administrator, ask_secret, json_option, pass_site
from veingate.cli.output import report, report_table
from veingate.errors import VeingateError
from veingate.site import logins
from veingate.site.site import Site
from veingate.store.logins import Login


@click.group("admins")
def command() -> None:
    """Say who may sign in to the console.

    A password comes from VEINGATE_PASSWORD, the terminal, or one line of standard input.
    """


@command.command("add")
@click.argument("name")
@json_option
@pass_site
def add(site: Site, name: str, as_json: bool) -> None:
    """Add an administrator. The password comes from VEINGATE_PASSWORD or the terminal."""
    login = logins.add_administrator(site, name, _password(), by=administrator())
    report({"name": login.name}, f"{login.name} may now sign in to the console.", as_json=as_json)


@command.command("password")
@click.argument("name")
@json_option
@pass_site
def password(site: Site, name: str, as_json: bool) -> None:
    """Replace a forgotten password, and sign that administrator out everywhere."""
    name = logins.administrator(site, name).name
    logins.set_password(site, name, _password(), by=administrator())
    report({"name": name}, f"{name} has a new password.", as_json=as_json)


@command.command("remove")
@click.argument("name")
@json_option
@pass_site
def remove(site: Site, name: str, as_json: bool) -> None:
    """Remove an administrator and the tokens that they made. The last one must stay."""
    revoked = [token.name for token in logins.remove_administrator(site, name, by=administrator())]
    words = f"Removed {name}. Tokens revoked: {', '.join(revoked) or 'none'}."
    report({"name": name, "tokens_revoked": revoked}, words, as_json=as_json)


@command.command("list")
@json_option
@pass_site
def list_administrators(site: Site, as_json: bool) -> None:
    """List the administrators."""
    report_logins(site, logins.administrators(site), as_json=as_json)


def report_logins(site: Site, found: list[Login], *, as_json: bool) -> None:
    rows = [
        {"name": login.name, "added": site.local(login.made_at).date(), "by": login.made_by}
        for login in found
    ]
    report_table(rows, ("name", "added", "by"), as_json=as_json)


def _password() -> str:
    if given := os.environ.get("VEINGATE_PASSWORD") or ask_secret("Password", twice=True):
        return given
    raise VeingateError("No password was given. Use a terminal, or set VEINGATE_PASSWORD.")
