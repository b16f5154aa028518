"""veingate run"""

from pathlib import Path

import click

from veingate.cli.options import json_option, pass_folder


@click.command("run")
@json_option
@pass_folder
def command(folder: Path, as_json: bool) -> None:
    """Run the door on its real devices, and print its events."""
    from veingate.service.launch import Launch, check_complete, only_door
    from veingate.service.supervisor import supervise
    from veingate.site.settings import load_settings

    settings = load_settings(folder)
    check_complete(settings, folder)
    with only_door(folder):
        supervise(Launch(str(folder.resolve()), settings, as_json))
