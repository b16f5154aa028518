"""veingate demo"""

import os
import signal
import sys
import webbrowser

import click

from veingate.cli.console import needing_the_extra
from veingate.cli.options import json_option
from veingate.cli.output import tell
from veingate.cli.simulate import event_printer


@click.command("demo")
@click.option("--modality", type=click.Choice(["palm", "finger", "thermal"]), default="palm")
@click.option("--web", is_flag=True, help="Try it yourself in a browser, with kiosk and console.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="For --web. Any free one.")
@json_option
def command(modality: str, web: bool, port: int, as_json: bool) -> None:
    """Watch a whole door work on rendered hands. It needs no hardware and keeps nothing."""
    if web:
        _serve(modality, port, as_json)
        return
    from veingate.simulation.demo import play_demo

    play_demo(modality, event_printer(as_json), lambda words: tell(f"\n{words}"))


def _serve(modality: str, port: int, as_json: bool) -> None:
    with needing_the_extra():
        from veingate.console.demo import demo_pages
        from veingate.console.server import Server
    from veingate.simulation.showroom import ADMINISTRATOR, open_showroom

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Leave no site behind.
    with open_showroom(modality, event_printer(as_json)) as showroom:
        server = Server(showroom.site, port, demo_pages(showroom))
        tell(f"Open {server.url}/demo in a browser. Ctrl-C ends the demo.")
        tell(f"The console is at {server.url}/ and the kiosk at {server.url}/kiosk")
        tell(f"Name: {ADMINISTRATOR}\nPassword: {showroom.password}")
        if {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():  # Or a text browser might start.
            webbrowser.open(f"{server.url}/demo")
        server.serve_until_stopped()
