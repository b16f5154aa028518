"""Lock: the only holder of the relay. It is kept tiny, and waits for nothing."""

from veingate.access.door import Contacts, DoorMachine, DoorRules, DoorState
from veingate.hardware.gpio import Gpio
from veingate.service.links import Link
from veingate.service.messages import REPORT_SECONDS, LockStatus, Release
from veingate.service.pins import OUTPUTS_OF, Pins
from veingate.site.door_settings import LONGEST_UNLOCK_SECONDS, DoorSettings, WiringSettings

# A request that waited out a hang or a restart must not open the door for nobody.
STALE_SECONDS = 1.0


class Lock:
    def __init__(
        self, gpio: Gpio, wiring: WiringSettings, settings: DoorSettings, door: Link, now: float
    ) -> None:
        self._pins = Pins(gpio, wiring, OUTPUTS_OF["lock"], ("exit_button", "fire", "door_contact"))
        self._door = door
        rules = DoorRules(
            unlock_seconds=settings.unlock_seconds,
            longest_unlock_seconds=LONGEST_UNLOCK_SECONDS,
            held_open_seconds=settings.held_open_seconds,
            fire_unlocks=settings.fire_state == "unlocked",
            exit_always_sensed=bool(wiring.exit_always_sensed),
        )
        self._machine = DoorMachine(rules, self._contacts(), now)
        self._state = DoorState()
        self._report_at = now

    def step(self, now: float) -> None:
        for message in self._door.receive():
            if isinstance(message, Release) and now - message.at <= STALE_SECONDS:
                self._machine.release(message.cause, message.seconds, now)
        state = self._machine.step(self._contacts(), now)
        self._pins.set("relay", state.released_by is not None)
        if state != self._state or now >= self._report_at:
            self._report(state, now)

    def close(self, now: float) -> None:
        self._pins.close()
        self._report(self._state._replace(released_by=None), now)

    def _contacts(self) -> Contacts:
        read = self._pins.read
        return Contacts(bool(read("exit_button")), bool(read("fire")), read("door_contact"))

    def _report(self, state: DoorState, now: float) -> None:
        self._state, self._report_at = state, now + REPORT_SECONDS
        released_by, contacts, troubles = state
        self._door.send(
            LockStatus(now, released_by, contacts.exit_pressed, contacts.door_open, troubles)
        )
