"""veingate run"""

from contextlib import nullcontext
from pathlib import Path

import click

from veingate.cli.options import json_option, pass_folder


@click.command("run")
@click.option("--no-mqtt", is_flag=True, help="Leave the MQTT link to veingate-mqtt.service.")
@json_option
@pass_folder
def command(folder: Path, no_mqtt: bool, as_json: bool) -> None:
    """Run the door on its real devices, and print its events."""
    from veingate.mqtt.companion import link_beside
    from veingate.service.launch import Launch, check_complete, only_door
    from veingate.service.supervisor import supervise
    from veingate.site.settings import load_settings

    settings = load_settings(folder)
    check_complete(settings, folder)
    with only_door(folder), nullcontext() if no_mqtt else link_beside(folder, settings):
        supervise(Launch(str(folder.resolve()), settings, as_json))
