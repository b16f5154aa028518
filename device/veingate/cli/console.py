"""veingate console"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import click

from veingate.cli.options import pass_site
from veingate.cli.output import tell
from veingate.errors import VeingateError
from veingate.site import logins
from veingate.site.site import Site

NICENESS = 10  # The door goes first whenever both want a core.


@click.command("console")
@click.option("--port", type=click.IntRange(0, 65535), help="8420, or as [console] says. 0 is any.")
@pass_site
def command(site: Site, port: int | None) -> None:
    """Serve the web console at /, the kiosk screen at /kiosk and the API at /api.

    Make the first administrator with `veingate admins add NAME`, and a token for the API with
    `veingate tokens add NAME`. /openapi.json describes the API.

    Only this computer can connect, unless [console] in veingate.toml sets up TLS.
    """
    with needing_the_extra():
        from veingate.console.server import Server

    server = Server(site, port)
    tell(f"Console: {server.url}/\nKiosk:   {server.url}/kiosk")
    if not logins.administrators(site):
        tell("Nobody can sign in yet. Run `veingate admins add NAME`.")
    os.nice(NICENESS)
    server.serve_until_stopped()


@contextmanager
def needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise VeingateError(
            f"The console needs {error.name}. In the checkout, run `pip install '.[console]'`."
        ) from error
