"""veingate mqtt"""

import os
import resource
import signal
import threading
from pathlib import Path

import click

from veingate.cli.options import administrator, json_option, pass_folder, pass_site
from veingate.cli.output import report, report_fields, tell
from veingate.errors import VeingateError
from veingate.mqtt.topics import Topics
from veingate.site import remote_unlock
from veingate.site.settings import SETTINGS_FILE, load_settings
from veingate.site.sharing.concerns import note_broker_problem
from veingate.site.site import Site


@click.group("mqtt")
def command() -> None:
    """Link the site to an MQTT broker, for Home Assistant and for other doors."""


@command.command()
@click.option("--beside-door", is_flag=True, hidden=True)
@pass_folder
def run(folder: Path, beside_door: bool) -> None:
    """Run the link alone. `run` and `simulate --real-time` start it by themselves."""
    if (settings := load_settings(folder).mqtt) is None:
        tell(f"The link is off: {folder / SETTINGS_FILE} has no [mqtt] table.")
        return
    site = Site.open(folder)
    click.get_current_context().call_on_close(site.close)
    try:
        from veingate.mqtt.link import serve
    except ModuleNotFoundError as error:
        problem = f"The MQTT link needs {error.name}. In the checkout: `pip install '.[mqtt]'`."
        note_broker_problem(site, problem)
        raise VeingateError(problem) from error
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold templates and keys.
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    if beside_door:
        click.echo("started")
        threading.Thread(target=_stop_when_input_ends, args=(stop,), daemon=True).start()
    serve(site, settings, stop)


@command.command()
@json_option
@pass_site
def show(site: Site, as_json: bool) -> None:
    """Show the broker, this door's topics, and who has an unlock key."""
    settings, topics = site.settings.mqtt, Topics(site.id)
    fields = {
        "broker": settings and "{}:{}".format(*settings.address),
        "site": site.id,
        "availability": topics.availability,
        "state": topics.state,
        "event": topics.event,
        "unlock": topics.unlock,
        "remote_unlock": site.settings.door.remote_unlock,
        "unlock_keys": list(remote_unlock.callers(site)),
    }
    report_fields(fields, as_json=as_json)


@command.command("add-key")
@click.argument("name")
@json_option
@pass_site
def add_key(site: Site, name: str, as_json: bool) -> None:
    """Print a new key with which NAME signs unlock commands. It is shown only once."""
    key = remote_unlock.give_key(site, name, by=administrator())
    report({"name": name, "key": key}, key, as_json=as_json)
    if not site.settings.door.remote_unlock:
        tell("The key opens nothing until you set `remote_unlock = true` under [door].")


@command.command("remove-key")
@click.argument("name")
@json_option
@pass_site
def remove_key(site: Site, name: str, as_json: bool) -> None:
    """Withdraw NAME's unlock key."""
    remote_unlock.remove_key(site, name, by=administrator())
    report({"name": name}, f"{name} can no longer unlock the door.", as_json=as_json)


def _stop_when_input_ends(stop: threading.Event) -> None:
    os.read(0, 1)
    stop.set()
