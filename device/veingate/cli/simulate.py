"""veingate simulate"""

import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from veingate.cli.main import run_against
from veingate.cli.options import json_option, pass_folder
from veingate.cli.output import BAD_INPUT, tell

if TYPE_CHECKING:
    from veingate.service.protocol import Event
    from veingate.site.site import Site

# These reach real devices, or never return.
NOT_IN_A_SCENARIO = {"run", "simulate", "demo", "doctor", "aim", "console", "mqtt"}


@click.command("simulate")
@click.argument("scenario", type=Path)
@click.option("--real-time", is_flag=True, help="Use the site itself, and serve its clients.")
@json_option
@pass_folder
def command(site_folder: Path, scenario: Path, real_time: bool, as_json: bool) -> None:
    """Play SCENARIO, a file of JSON steps, on simulated devices and a copy of the site."""
    from veingate.mqtt.companion import link_beside
    from veingate.simulation import player
    from veingate.simulation.live import live_door
    from veingate.simulation.scenario import read_scenario
    from veingate.site.site import Site

    site = Site.open(site_folder.absolute())  # A step's command changes the working folder.
    click.get_current_context().call_on_close(site.close)
    steps = read_scenario(scenario)
    folder = scenario.absolute().parent
    read = player.picture_reader(steps, folder)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Leave no copy of the site behind.
    if real_time:
        with (
            link_beside(site.folder, site.settings, head_start_s=5),
            live_door(site, event_printer(as_json)) as live,
        ):
            live.play(steps, read, partial(player.run_step, live.rig, _run, folder))
    else:
        with player.rehearsal(site, event_printer(as_json)) as rig:
            player.play(rig, steps, read, partial(player.run_step, rig, _run, folder))


def event_printer(as_json: bool) -> "Callable[[Event], None]":
    events = sys.stdout  # While a step's command runs, sys.stdout is standard error.

    def show(event: "Event") -> None:
        line = event.as_json() if as_json else f"{event.at:7.2f}  {event.in_words()}"
        click.echo(line, file=events)

    return show


def _run(site: "Site", arguments: Sequence[str]) -> int:
    if arguments[0] in NOT_IN_A_SCENARIO or arguments[0].startswith("-"):
        tell(f"Error: a scenario cannot run `{arguments[0]}`. Start with a command such as people.")
        return BAD_INPUT
    return run_against(site, arguments)
