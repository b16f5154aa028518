"""What the commands share: the site, `--json`, `--yes`, and who is acting."""

import getpass
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from veingate.cli.output import NEGATIVE, tell
from veingate.errors import VeingateError

if TYPE_CHECKING:
    from veingate.site.site import Site

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


@dataclass
class Invocation:
    folder: Path | None = None  # From a --site that came before the command.
    site: "Site | None" = None  # A scenario's site, which stands in for any other.


def invocation() -> Invocation:
    return click.get_current_context().ensure_object(Invocation)


def pass_folder(command: Command) -> Command:
    """Add `--site`, and pass the folder as the first argument."""

    @click.option("--site", type=Path, metavar="DIR", help="The site's folder. Or VEINGATE_SITE.")
    @wraps(command)
    def with_folder(site: Path | None, **arguments: Any) -> None:
        given = invocation()
        folder = given.site.folder if given.site else site or given.folder
        if folder is None and not os.environ.get("VEINGATE_SITE"):
            raise VeingateError("Name the site's folder with --site DIR, or set VEINGATE_SITE.")
        command(folder or Path(os.environ["VEINGATE_SITE"]), **arguments)

    return with_folder


def pass_site(command: Command) -> Command:
    """Add `--site`, and pass the open site as the first argument."""

    @pass_folder
    @wraps(command)
    def with_site(folder: Path, **arguments: Any) -> None:
        from veingate.site.site import Site

        site = invocation().site
        if site is None:
            site = Site.open(folder)
            click.get_current_context().call_on_close(site.close)
        command(site, **arguments)

    return with_site


def administrator() -> str:
    """The name under which this command's acts are logged."""
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number with no name.
        return f"uid-{os.getuid()}"


def confirm(question: str, *, yes: bool) -> None:
    """Return only if the answer is yes."""
    if yes:
        return
    unanswered = VeingateError(f"{question} Nobody answered, so nothing was done. Add --yes.")
    if invocation().site:
        raise unanswered
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    if not (answer := sys.stdin.readline()):
        tell("")
        raise unanswered
    if answer.strip().lower() not in ("y", "yes"):
        tell("Nothing was done.")
        raise click.exceptions.Exit(NEGATIVE)


def ask_secret(prompt: str, *, twice: bool) -> str:
    """Read from the terminal without echo, or take one line from a pipe."""
    if invocation().site:
        raise VeingateError(f"A scenario cannot type the {prompt.lower()}.")
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))
