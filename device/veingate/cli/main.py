"""The `veingate` command. A command's module is imported only when it runs."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from veingate.cli.options import Invocation
from veingate.cli.output import BAD_INPUT, tell
from veingate.errors import VeingateError

if TYPE_CHECKING:
    from veingate.site.site import Site

# Each is `command` in the module of the same name.
COMMANDS = {
    "demo": "Watch a whole door work on rendered hands.",
    "init": "Make a site: one door's folder.",
    "enroll": "Enrol a hand, from pictures or at the door.",
    "identify": "Say whose hand each picture shows.",
    "verify": "Say whether each picture shows one person's hand.",
    "run": "Run the door.",
    "simulate": "Play a scenario against a copy of the site.",
    "people": "Add, list, revoke, erase, import and export people.",
    "groups": "Set the hours at which groups may enter.",
    "holidays": "Set the days on which hours do not apply.",
    "console": "Serve the web console, the kiosk screen and the HTTP API.",
    "admins": "Say who may sign in to the console.",
    "tokens": "Make and revoke tokens for the HTTP API.",
    "doors": "Share one site's people with other doors.",
    "mqtt": "Link to Home Assistant and other doors.",
    "log": "Read, export or check the audit trail.",
    "status": "Summarise the site and say what needs attention.",
    "clock": "Show the site's time, or vouch for it.",
    "backup": "Write one encrypted file that holds the site.",
    "restore": "Bring a site back from a backup.",
    "upkeep": "Apply retention and take the scheduled backup now.",
    "model": "Show or change the site's model bundle.",
    "doctor": "Check the installation.",
    "aim": "Place and focus the camera.",
    "evaluate": "Measure error rates on a folder of hands.",
    "train": "Make a model bundle from your own pictures.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"veingate.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="veingate")
@click.option("--site", type=Path, metavar="DIR", help="The site's folder. Or set VEINGATE_SITE.")
@click.pass_obj
def veingate(invocation: Invocation, site: Path | None) -> None:
    """Open a door with your hand."""
    invocation.folder = site


def run(arguments: Sequence[str], invocation: Invocation | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        status = veingate.main(
            arguments, "veingate", standalone_mode=False, obj=invocation or Invocation()
        )
        return status if isinstance(status, int) else 0
    except click.ClickException as error:
        error.show()
    except click.Abort:
        tell("Stopped.")
    except VeingateError as error:
        tell(f"Error: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        tell(f"Error: {where}{error.strerror or error}. Check the path, its owner and the disk.")
    return BAD_INPUT


def run_against(site: "Site", arguments: Sequence[str]) -> int:
    """Run a scenario's command on an open site, whatever --site says, and ask no questions."""
    with redirect_stdout(sys.stderr):  # Standard output belongs to the scenario's events.
        return run(arguments, Invocation(site=site))


def main() -> None:
    os.umask(0o077)
    gc.set_threshold(50_000)  # Imports and long listings make many objects, and little garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name must not stop an ASCII console.
    sys.exit(run(sys.argv[1:]))
