"""Door: the policy, the keypad, the signals and the store. It asks Lock and listens to Capture."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from veingate.access.code_entry import CodeEntry
from veingate.access.debounce import Debounced
from veingate.hardware.device import DeviceError
from veingate.hardware.gpio import Gpio
from veingate.hardware.keypad import Keypad
from veingate.service import messages, protocol
from veingate.service.clerk import Clerk
from veingate.service.deciding.caretaker import Caretaker
from veingate.service.deciding.enrol_desk import EnrolDesk
from veingate.service.deciding.entrance import Entrance
from veingate.service.deciding.journal import Journal
from veingate.service.deciding.limits import Limits
from veingate.service.deciding.lock_watch import LockWatch
from veingate.service.deciding.server import Server
from veingate.service.links import Link
from veingate.service.messages import REPORT_SECONDS, SILENCE_SECONDS
from veingate.service.pins import OUTPUTS_OF, Pins
from veingate.service.reasons import CAMERA_FAULTS, OUT_OF_ORDER
from veingate.site.door_settings import WiringSettings
from veingate.site.site import Site
from veingate.store.files import StoreError

CAPTURE_START_SECONDS = 60
SOUNDED_ALARMS = ("forced_open", "held_open")
_SIGNALS = {"waiting_for_hand": "waiting", "waiting_for_administrator": "waiting"}


class Door:
    def __init__(
        self,
        site: Site,
        gpio: Gpio,
        wiring: WiringSettings,
        keypad: Keypad | None,
        lock: Link,
        capture: Link,
        monotonic: Callable[[], float],
        listener: Callable[[protocol.Event], None],
        server: Server | None,
    ) -> None:
        """With a `server` the door runs in real time, and does its slow work on other threads."""
        now = monotonic()
        self._site, self._keypad, self._lock, self._capture = site, keypad, lock, capture
        self._monotonic, self._listener, self._server = monotonic, listener, server
        self._pins = Pins(gpio, wiring, OUTPUTS_OF["door"], ("enroll_button", "tamper"))
        self._enrol_button = Debounced(bool(self._pins.read("enroll_button")))
        self._tamper = Debounced(bool(self._pins.read("tamper")))
        self._keys = CodeEntry()
        self._clerk = Clerk(background=server is not None)
        self.caretaker = Caretaker(site, background=server is not None)
        self._journal = Journal(site, self._clerk, monotonic, self._announce)
        self._limits = Limits(site, self._clerk, now)
        self._desk = EnrolDesk(site, self._journal, self._clerk)
        self._entrance = Entrance(site, self._journal, self._limits, self._desk, self._release)
        self.lock_watch = LockWatch(lock, self._journal, now)
        self._capture_ready = False
        self._capture_due_at = now + CAPTURE_START_SECONDS
        self._orders: messages.Orders | None = None
        self._published: protocol.State | None = None
        self._report_at = now
        self._journal.record("started")

    def step(self, now: float) -> None:
        due = now >= self._report_at
        if due:
            self._report_at = now + REPORT_SECONDS
            with suppress(StoreError):  # The caretaker reports it.
                self._entrance.code_first = self._site.code_first
        self.lock_watch.step(now)
        self._hear_capture(now)
        self._read_inputs(now)
        if self._server:
            self._server.step(self.state, lambda command: self._obey(command, now), now)
        self._using_store(self._entrance.step, now)
        self._desk.step(now)
        self._limits.step(now)
        self._journal.report("limits", self._limits.troubles)
        self._journal.report("caretaker", self.caretaker.troubles)
        self._journal.report("clerk", self._clerk.troubles)
        self._tell_others(due)
        mode = self._mode()
        self._signal(mode, now)
        self._clerk.step(now)
        self.caretaker.step(now, healthy=mode != "out_of_order")

    def state(self) -> protocol.State:
        return protocol.State(
            mode=self._mode(),
            locked=self.lock_watch.locked,
            door_open=self.lock_watch.status.door_open,
            code_first=self._entrance.code_first,
            remote_unlock=self._site.settings.door.remote_unlock,
            troubles=tuple(self._journal.troubles.values()),
            enrolment=self._desk.progress,
        )

    def close(self) -> None:
        self.lock_watch.step(self._monotonic())
        self._pins.close()
        for part in (self._keypad, self._server, self._clerk, self.caretaker):
            if part is not None:
                part.close()

    def _hear_capture(self, now: float) -> None:
        for message in self._capture.receive():
            self._capture_due_at = now + SILENCE_SECONDS
            match message:
                case messages.CaptureStatus(troubles):
                    self._journal.report("capture", troubles)
                    if not self._capture_ready:
                        self._capture_ready = True
                        self._journal.tell("ready")
                case messages.Verdict():
                    self._using_store(self._entrance.hear, message, now)
                case messages.Hint(reason):
                    self._journal.tell("hint", reason=reason)
                case messages.Placed() | messages.EnrolmentEnded():
                    self._desk.hear(message, now)
                case messages.View() if self._server:
                    self._server.publish(message)
        if now > self._capture_due_at and self._journal.troubles.keys().isdisjoint(CAMERA_FAULTS):
            self._journal.report("capture", {"camera_stalled": ""})

    def _read_inputs(self, now: float) -> None:
        self._tamper.update(bool(self._pins.read("tamper")), now)
        self._journal.report("tamper", {"tamper": ""} if self._tamper.on else {})
        if self._enrol_button.update(bool(self._pins.read("enroll_button")), now):
            self._using_store(self._desk.press, now)
        try:
            keys = self._keypad.read() if self._keypad else ""
        except DeviceError as error:
            self._journal.report("keypad", {"keypad_missing": str(error)})
            return
        self._journal.report("keypad", {})
        for code in self._keys.press(keys, now):
            self._using_store(self._entrance.type_code, code, now)

    def _obey(self, command: protocol.Command, now: float) -> str | None:
        match command:
            case protocol.TypeCode(code):
                return self._using_store(self._entrance.type_code, code, now)
            case protocol.StartEnrolment():
                return self._using_store(self._desk.start, now)
            case protocol.Unlock(by, sent_at):
                return self._entrance.unlock_remotely(by, age=time.monotonic() - sent_at)
        self._desk.cancel("enrolment_cancelled", now)
        return None

    def _using_store(self, act: Callable[..., str | None], *arguments: object) -> str | None:
        """Whatever needs the store and cannot read it is refused."""
        try:
            return act(*arguments)
        except StoreError as error:
            self._journal.record("denied", reason=error.reason)
            self.caretaker.suspect_store()
            return error.reason

    def _release(self, cause: Literal["grant", "open_house"], seconds: float) -> None:
        self._lock.send(messages.Release(self._monotonic(), cause, seconds))

    def _announce(self, event: protocol.Event) -> None:
        if self._server:
            self._server.publish(event)
        self._listener(event)

    def _tell_others(self, due: bool) -> None:
        task = self._desk.task or self._entrance.task
        watched = self._server is not None and self._server.watched
        if (orders := messages.Orders(task, watched)) != self._orders or due:
            self._orders = orders
            self._capture.send(orders)
        if self._server and ((state := self.state()) != self._published or due):
            self._published = state
            self._server.publish(state)

    def _mode(self) -> protocol.Mode:
        if not (self._capture_ready and self._journal.troubles.keys().isdisjoint(OUT_OF_ORDER)):
            return "out_of_order"
        if self._desk.flow.phase != "idle":
            return self._desk.flow.phase
        if self._entrance.claim:
            return "waiting_for_hand"
        first = self._limits.codes if self._entrance.code_first else self._limits.hands
        return "paused" if first.paused else "ready"

    def _signal(self, mode: str, now: float) -> None:
        alarmed = not self._journal.troubles.keys().isdisjoint(SOUNDED_ALARMS)
        state = "alarm" if alarmed else _SIGNALS.get(mode, mode)
        light, sound = self._journal.signals.levels(state, now)
        self._pins.set("light", light)
        self._pins.set("buzzer", sound)
