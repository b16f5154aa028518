"""The main loops of the three processes, on real devices. The supervisor starts each.

Imports are local, so that Lock loads neither the store nor NumPy.
"""

import os
import select
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from veingate.errors import VeingateError
from veingate.hardware.gpio import Gpio, open_gpio
from veingate.service.launch import LAUNCH_VARIABLE, Launch
from veingate.service.links import SocketLink

if TYPE_CHECKING:
    from veingate.service.protocol import Event
    from veingate.site.site import Site

POLL_SECONDS = 0.02
WRITE_PATIENCE_SECONDS = 3  # Less than it takes for Capture to count as silent.


def run_lock(launch: Launch, gpio: Gpio, steps: Iterator[float]) -> None:
    from veingate.service.lock import Lock

    link = SocketLink(*launch.links)
    lock = Lock(gpio, launch.settings.wiring, launch.settings.door, link, time.monotonic())
    try:
        for now in steps:
            lock.step(now)
            select.select([link], [], [], POLL_SECONDS)
    finally:
        lock.close(time.monotonic())


def run_door(launch: Launch, gpio: Gpio, steps: Iterator[float]) -> None:
    from veingate.hardware.keypad import UsbKeypad
    from veingate.service.clerk import Clerk
    from veingate.service.deciding.server import Server
    from veingate.service.door import Door

    site, wiring = _site(launch), launch.settings.wiring
    lock, capture = map(SocketLink, launch.links)
    keypad = UsbKeypad(wiring.keypad) if wiring.keypad else None
    server = Server(site.folder)
    printer = Clerk(background=True)  # Whoever reads our output may stop reading.

    def listen(event: "Event") -> None:
        printer.submit(partial(_print, event, launch.as_json))

    door = Door(site, gpio, wiring, keypad, lock, capture, time.monotonic, listen, server)
    with closing(printer), closing(door):
        for now in steps:
            door.step(now)
            printer.step(now)
            select.select([lock.fileno(), capture.fileno(), server.fileno()], [], [], POLL_SECONDS)


def run_capture(launch: Launch, gpio: Gpio, steps: Iterator[float]) -> None:
    import cv2

    from veingate.service.capture import Capture
    from veingate.service.drivers import open_site_camera

    cv2.setNumThreads(1)
    site, link = _site(launch), SocketLink(*launch.links)
    camera = partial(open_site_camera, launch.settings.camera)
    wiring = launch.settings.wiring
    with closing(
        Capture(site, gpio, wiring, camera, link, time.monotonic, background=True)
    ) as capture:
        for now in steps:
            capture.step(now)
            eye = capture.eye
            if eye and eye.feed.hopeless:
                return
            # While frames flow, reading the camera sets the pace.
            wake_at = eye.next_at if eye and not eye.feed.troubles else now + POLL_SECONDS
            time.sleep(max(wake_at - time.monotonic(), 0))


def _site(launch: Launch) -> "Site":
    """Not checked yet: with a damaged store, the door still runs and says so."""
    from veingate.site.clock import SystemClock
    from veingate.site.site import Site
    from veingate.store.store import Store

    folder = Path(launch.folder)
    site = Site(folder, launch.settings, Store(folder), SystemClock())
    if launch.part == "capture":
        site.store.db.patience_s = WRITE_PATIENCE_SECONDS
    return site


def _print(event: "Event", as_json: bool) -> None:
    with suppress(OSError):
        line = event.as_json() if as_json else f"{event.time} {event.in_words()}"
        print(line, flush=True)
        if as_json and event.event in ("alarm", "fault", "warning", "recovered"):
            print(
                event.in_words(), file=sys.stderr
            )  # These name nobody, so a journal may keep them.


def _steps(beat: int) -> Iterator[float]:
    """The time of each step, until told to stop or until the supervisor has gone."""
    stop: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: stop.append(number))
    with suppress(BrokenPipeError):
        while not stop:
            yield time.monotonic()
            with suppress(BlockingIOError):
                os.write(beat, b".")


def _crash(failure: threading.ExceptHookArgs) -> None:
    """A process whose clerk has died must not carry on without a log."""
    threading.__excepthook__(failure)
    os._exit(1)


def main() -> None:
    for number in (signal.SIGINT, signal.SIGHUP):  # The supervisor stops us, Lock first.
        signal.signal(number, signal.SIG_IGN)
    threading.excepthook = _crash
    launch = msgspec.json.decode(os.environ[LAUNCH_VARIABLE], type=Launch)
    run = {"lock": run_lock, "door": run_door, "capture": run_capture}[launch.part]
    wiring = launch.settings.wiring
    try:
        run(launch, open_gpio(wiring.gpio, wiring.chip), _steps(launch.beat))
    except VeingateError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
