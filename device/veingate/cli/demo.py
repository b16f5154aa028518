"""veingate demo"""

import click

from veingate.cli.options import json_option
from veingate.cli.output import tell
from veingate.cli.simulate import event_printer


@click.command("demo")
@click.option("--modality", type=click.Choice(["palm", "finger", "thermal"]), default="palm")
@json_option
def command(modality: str, as_json: bool) -> None:
    """Watch a whole door work on rendered hands. It needs no hardware and keeps nothing."""
    from veingate.simulation.demo import play_demo

    play_demo(modality, event_printer(as_json), lambda words: tell(f"\n{words}"))
