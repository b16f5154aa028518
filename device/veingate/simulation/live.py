"""A simulated door in real time, on the site itself, with its socket open to clients."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from msgspec import UNSET

from veingate.errors import VeingateError
from veingate.service.launch import only_door
from veingate.service.protocol import Event
from veingate.simulation.devices import FRAME_SECONDS
from veingate.simulation.player import ReadPicture, apply
from veingate.simulation.rig import Rig, SimulatedClock
from veingate.simulation.scenario import Step
from veingate.site.site import Site


class _RealClock(SimulatedClock):
    def __init__(self) -> None:
        super().__init__()
        self._started = time.monotonic()

    def monotonic(self) -> float:
        return time.monotonic() - self._started


class LiveDoor:
    """Steps a rig on a thread of its own. Reach the rig through `acting`, from any thread."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self._turn = threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @contextmanager
    def acting(self) -> Iterator[Rig]:
        """The rig, held still between two steps."""
        with self._turn:
            yield self.rig

    def play(self, steps: Sequence[Step], read: ReadPicture, run: Callable[[Step], None]) -> None:
        for step in steps:
            if self._stopped.wait(step.at - self.rig.clock.monotonic()):
                raise VeingateError("The simulated door stopped, for the reason above.")
            if step.end is not UNSET:
                return
            if step.run is UNSET:
                with self.acting() as rig:
                    apply(rig, step, read)
            else:
                run(step)

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self._stopped.wait(FRAME_SECONDS - time.monotonic() % FRAME_SECONDS):
                with self.acting() as rig:
                    rig.step()
        finally:
            self._stopped.set()


@contextmanager
def live_door(site: Site, listener: Callable[[Event], None]) -> Iterator[LiveDoor]:
    if site.settings.wiring.filled_in:
        raise VeingateError(
            f"{site.folder} is wired to a real door, and a real-time simulation would write "
            "made-up entries into its log. Leave out --real-time, or use another site."
        )
    clock = _RealClock()
    with (
        only_door(site.folder),
        closing(Rig(replace(site, clock=clock), clock, listener, serve=True)) as rig,
        closing(LiveDoor(rig)) as live,
    ):
        yield live
