"""The real Lock, Door and Capture on simulated devices, stepped in turn in one process."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime

from msgspec.structs import replace

from veingate.service.capture import Capture
from veingate.service.deciding.server import Server
from veingate.service.door import Door
from veingate.service.links import MemoryLink
from veingate.service.lock import Lock
from veingate.service.pins import BUTTONS, OUTPUTS_OF
from veingate.service.protocol import Event
from veingate.simulation.devices import SimulatedCamera, SimulatedGpio, SimulatedKeypad
from veingate.simulation.scenario import Button, Contact, Fault
from veingate.site.door_settings import INPUTS, OUTPUTS, WiringSettings
from veingate.site.site import Site
from veingate.store.files import StoreError

PRESS_SECONDS = 0.1
_CONTACTS = {"door_open": "door_contact", "fire": "fire", "tamper": "tamper"}


class SimulatedClock:
    """Monotonic time starts at 0, and the wall clock at the host's time."""

    def __init__(self) -> None:
        self.elapsed = 0.0
        self._wall_at_start = time.time()

    def monotonic(self) -> float:
        return self.elapsed

    def now(self) -> float:
        return self._wall_at_start + self.monotonic()

    def confirmed(self) -> bool:
        return True

    def set(self, moment: datetime) -> None:
        self._wall_at_start = moment.timestamp() - self.monotonic()


class Rig:
    def __init__(
        self,
        site: Site,
        clock: SimulatedClock,
        listener: Callable[[Event], None],
        *,
        serve: bool = False,
    ) -> None:
        """`site` keeps time by `clock`. With `serve`, the door offers its socket to clients."""
        self.site, self.clock, self.listener, self._serve = site, clock, listener, serve
        self.wiring = _simulated_wiring(site.settings.wiring)
        self.gpio = SimulatedGpio()
        self.keypad = SimulatedKeypad()
        self.camera = SimulatedCamera(
            clock.monotonic,
            None if site.modality == "thermal" else self._leds_on,
            site.settings.camera.exposure_us,
        )
        self._lines = self.wiring.lines
        self._let_go_at: dict[str, float] = {}
        for name in INPUTS:
            self.set_line(name, False)
        self._boot()

    def step(self) -> None:
        now = self.clock.monotonic()
        for name in [name for name, at in self._let_go_at.items() if now >= at]:
            self.set_line(name, False)
            del self._let_go_at[name]
        self.capture.step(now)
        self.door.step(now)
        self.lock.step(now)
        self.door.lock_watch.step(now)  # A grant and its unlock share one instant.

    def press(self, button: Button) -> None:
        self.set_line(f"{button}_button", True)
        self._let_go_at[f"{button}_button"] = self.clock.monotonic() + PRESS_SECONDS

    def type(self, code: str) -> None:
        self.keypad.pending += code + "\n"

    def set_contact(self, contact: Contact, on: bool) -> None:
        self.set_line(_CONTACTS[contact], on)

    def set_line(self, name: str, on: bool) -> None:
        """Press a button or open a loop, by its key in [wiring]."""
        if name in self._lines:
            self.gpio.high[self._lines[name]] = on != (name in BUTTONS)

    def is_on(self, name: str) -> bool:
        """The level of an output's line, by its key in [wiring]."""
        active_low = name == "relay" and self.wiring.relay_active == "low"
        return self.gpio.high.get(self._lines[name], active_low) != active_low

    def set_fault(self, fault: Fault, on: bool) -> None:
        if fault != "disk_full":
            (self.camera.faults.add if on else self.camera.faults.discard)(fault)
            return
        # Every write to the site passes through this one method.
        overrides = vars(self.site.store.db)
        if on:
            overrides["only_writer"] = _full_disk
            self.door.caretaker.hurry()
        else:
            overrides.pop("only_writer", None)

    def set_clock(self, moment: datetime) -> None:
        self.clock.set(moment)
        if self.site.rehearsal:  # On the site itself, retention would delete for good.
            self.door.caretaker.hurry()

    def restart(self) -> None:
        self.close()
        self._boot()

    def close(self) -> None:
        self.lock.close(self.clock.monotonic())
        self.door.close()
        self.capture.close()

    def _boot(self) -> None:
        site, gpio, wiring, monotonic = self.site, self.gpio, self.wiring, self.clock.monotonic
        lock, to_lock = MemoryLink.pair()
        capture, to_capture = MemoryLink.pair()
        server = Server(site.folder) if self._serve else None
        self.lock = Lock(gpio, wiring, site.settings.door, lock, monotonic())
        self.door = Door(
            site, gpio, wiring, self.keypad, to_lock, to_capture, monotonic, self.listener, server
        )
        self.capture = Capture(
            site, gpio, wiring, self.camera.open, capture, monotonic, background=self._serve
        )
        self.step()

    def _leds_on(self) -> bool:
        return any(self.is_on(name) for name in OUTPUTS_OF["capture"])


def _simulated_wiring(wiring: WiringSettings) -> WiringSettings:
    """The site's own inputs if it has any wiring, or else all of them; and every output."""
    names = OUTPUTS if wiring.filled_in else OUTPUTS + INPUTS
    spare = (line for line in range(len(OUTPUTS + INPUTS) * 2) if line not in wiring.lines.values())
    return replace(
        wiring,
        chip="simulated",
        relay_active=wiring.relay_active or "high",
        lock=wiring.lock or "fail_secure_strike",
        exit_always_sensed=wiring.exit_always_sensed is not False,
        **{name: next(spare) for name in names if name not in wiring.lines},
    )


def _full_disk() -> AbstractContextManager[None]:
    raise StoreError("storage_failed", "The simulated disk is full. Nothing was changed.")
