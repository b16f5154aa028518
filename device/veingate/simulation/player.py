"""Plays a scenario on a rig, in virtual time."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import UNSET

from veingate.arrays import Image
from veingate.progress import tracked, waiting
from veingate.recognition.images import read_image
from veingate.service.protocol import Event
from veingate.simulation.devices import FRAME_SECONDS
from veingate.simulation.rig import Rig, SimulatedClock
from veingate.simulation.scenario import Step
from veingate.site.site import Site

RunCommand = Callable[[Site, Sequence[str]], int]
ReadPicture = Callable[[str], Image]

# With nothing in view and the door locked, time skips ahead by this share of the wait so far,
# once that is a whole second, and slows to every frame again just before the next step.
SKIP = 1 / 60
WAKE_SECONDS = 3
FRAMES_A_SECOND = round(1 / FRAME_SECONDS)


@contextmanager
def rehearsal(site: Site, listener: Callable[[Event], None]) -> Iterator[Rig]:
    """A rig on a temporary copy of the site."""
    clock = SimulatedClock()
    with (
        TemporaryDirectory(prefix="veingate-") as folder,
        closing(site.rehearse_in(Path(folder), clock)) as copy,
        closing(Rig(copy, clock, listener)) as rig,
    ):
        yield rig


def picture_reader(steps: Sequence[Step], folder: Path) -> ReadPicture:
    """Reads every picture once now, so that a bad one stops the scenario before it starts."""
    read = lru_cache(maxsize=128)(lambda name: read_image(folder / name))
    names = dict.fromkeys(name for step in steps for name in step.pictures)
    for name in tracked(names, "reading pictures"):
        read(name)
    return read


def play(rig: Rig, steps: Sequence[Step], read: ReadPicture, run: Callable[[Step], None]) -> None:
    for step in steps:
        with waiting("simulating"):
            advance(rig, step.at)
        if step.end is not UNSET:
            return
        if step.run is UNSET:
            apply(rig, step, read)
        else:
            run(step)


def advance(rig: Rig, until: float) -> None:
    """Step the rig at every frame that comes before that time."""
    clock = rig.clock
    frame = round(clock.elapsed * FRAMES_A_SECOND)
    began = clock.elapsed
    while clock.elapsed < until - 1e-6:
        rig.step()
        skip = min((clock.elapsed - began) * SKIP, until - WAKE_SECONDS - clock.elapsed)
        if skip < 1 or rig.camera.pictures or rig.is_on("relay"):
            skip = 0
        frame += max(int(skip * FRAMES_A_SECOND), 1)
        clock.elapsed = frame / FRAMES_A_SECOND
        if skip:
            rig.lock.step(clock.elapsed)  # Or Door would take the gap for Lock's silence.


def apply(rig: Rig, step: Step, read: ReadPicture) -> None:
    if step.show is not UNSET:
        rig.camera.show([read(name) for name in step.pictures])
    elif step.press is not UNSET:
        rig.press(step.press)
    elif step.type is not UNSET:
        rig.type(step.type)
    elif step.input is not UNSET:
        rig.set_contact(step.input, step.on is True)
    elif step.fault is not UNSET:
        rig.set_fault(step.fault, step.on is True)
    elif step.clock is not UNSET:
        rig.set_clock(step.clock)
    elif step.restart is not UNSET:
        rig.restart()


def run_step(rig: Rig, run_command: RunCommand, folder: Path, step: Step) -> None:
    """Run a step's command, with paths relative to the scenario's folder."""
    arguments = step.run or []
    before = Path.cwd()
    os.chdir(folder)
    try:
        status = run_command(rig.site, arguments)
    finally:
        os.chdir(before)
    at, time = round(rig.clock.monotonic(), 3), rig.site.local(rig.clock.now())
    # Later arguments may be a code.
    rig.listener(
        Event(at, "ran", time.isoformat(timespec="seconds"), detail=arguments[0], status=status)
    )
