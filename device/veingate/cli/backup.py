"""veingate backup"""

import os
from pathlib import Path

import click

from veingate.cli.options import administrator, ask_secret, json_option, pass_site
from veingate.cli.output import report, tell
from veingate.errors import VeingateError
from veingate.site import backup
from veingate.site.site import Site


@click.command("backup")
@click.argument("file", type=Path)
@json_option
@pass_site
def command(site: Site, file: Path, as_json: bool) -> None:
    """Write the whole site to one encrypted file. The door may keep running.

    The passphrase comes from VEINGATE_PASSPHRASE or the terminal. Scheduled backups use the
    latest one. Keep it off this device: nothing else opens the file.
    """
    if backup.take(site, file, passphrase(twice=True), by=administrator()):
        tell("This is a new passphrase. Scheduled backups now use it; earlier ones keep theirs.")
    people = len(site.store.people)
    report({"file": file, "people": people}, f"Wrote {file}. People: {people}.", as_json=as_json)


def passphrase(*, twice: bool) -> str:
    if given := os.environ.get("VEINGATE_PASSPHRASE") or ask_secret("Passphrase", twice=twice):
        return given
    raise VeingateError("No passphrase was given. Use a terminal, or set VEINGATE_PASSPHRASE.")
