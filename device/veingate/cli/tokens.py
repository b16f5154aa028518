"""veingate tokens"""

import click

from veingate.cli.admins import report_logins
from veingate.cli.options import administrator, json_option, pass_site
from veingate.cli.output import report, tell
from veingate.site import logins
from veingate.site.site import Site


@click.group("tokens")
def command() -> None:
    """Let other systems use the console's HTTP API, which /openapi.json describes."""


@command.command("add")
@click.argument("name")
@json_option
@pass_site
def add(site: Site, name: str, as_json: bool) -> None:
    """Make a token and print it. NAME says what will use it, and appears in the log."""
    token = logins.add_token(site, name, by=administrator())
    report({"name": name, "token": token}, token, as_json=as_json)
    tell("Send it as `Authorization: Bearer TOKEN`. It will not be shown again.")


@command.command("revoke")
@click.argument("name")
@json_option
@pass_site
def revoke(site: Site, name: str, as_json: bool) -> None:
    """Stop a token working, at once."""
    token = logins.revoke_token(site, name, by=administrator())
    report({"name": token.name}, f"Revoked {token.name}.", as_json=as_json)


@command.command("list")
@json_option
@pass_site
def list_tokens(site: Site, as_json: bool) -> None:
    """List the tokens by name."""
    report_logins(site, logins.tokens(site), as_json=as_json)
