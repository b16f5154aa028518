"""veingate aim"""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from veingate.cli.options import json_option, pass_site
from veingate.cli.output import answer_no, report

if TYPE_CHECKING:
    from veingate.service.messages import View
    from veingate.site.site import Site

REPORT_SECONDS = 0.5


@click.command("aim")
@click.argument("images", metavar="[IMAGE]...", nargs=-1, type=Path)
@click.option("--seconds", type=click.FloatRange(min=0), default=60, show_default=True)
@json_option
@pass_site
def command(site: "Site", images: tuple[Path, ...], seconds: float, as_json: bool) -> None:
    """Hold a hand where people will, and follow the advice. It can also judge pictures."""
    from veingate.service.checking import aim_advice

    good, shown = False, None
    with suppress(KeyboardInterrupt):
        for view in _pictures(site, images) if images else _live(site, seconds):
            advice = aim_advice.advice(view)
            good = view.reason is None and set(advice.values()) == {aim_advice.GOOD}
            if images or advice != shown:
                shown = advice
                lines = [f"{name.replace('_', ' '):15}{words}\n" for name, words in advice.items()]
                report({"good": good, **advice}, "".join(lines), as_json=as_json)
    if not good:
        answer_no()


def _pictures(site: "Site", images: tuple[Path, ...]) -> "Iterator[View]":
    from veingate.recognition.images import read_image
    from veingate.service.checking.aim import view_of_picture
    from veingate.site import models

    recognizer = models.recognizer(site, site.model_kind)
    return (view_of_picture(recognizer, read_image(image)) for image in images)


def _live(site: "Site", seconds: float) -> "Iterator[View]":
    from veingate.service.checking import aim
    from veingate.service.checking.bench import Bench
    from veingate.service.client import DoorClient, DoorUnavailable

    door = DoorClient(site.folder)
    try:
        door.state()
        views = aim.views_from_door(door)
    except DoorUnavailable:
        views = aim.views_from_camera(site, Bench.real(site.settings))
    due_at = time.monotonic()
    ends_at = due_at + seconds
    for view in views:
        if (now := time.monotonic()) >= due_at:
            due_at = now + REPORT_SECONDS
            yield view
        if now >= ends_at:
            return
