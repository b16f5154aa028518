"""When the relay is released, and what is wrong with the door leaf."""

from typing import NamedTuple

from veingate.access.debounce import Debounced

EXIT_STUCK_SECONDS = 10
# Someone who pulls just as the pulse ends has not forced the door.
LATCH_SECONDS = 0.5


class DoorRules(NamedTuple):
    unlock_seconds: float
    longest_unlock_seconds: float
    held_open_seconds: float
    fire_unlocks: bool
    exit_always_sensed: bool  # If not, an unexplained opening is someone leaving by the handle.


class Contacts(NamedTuple):
    exit_pressed: bool = False
    fire: bool = False
    door_open: bool | None = None  # None without a door contact.


class DoorState(NamedTuple):
    released_by: str | None = None  # "grant", "open_house", "exit" or "fire"; None is locked.
    contacts: Contacts = Contacts()
    troubles: frozenset[str] = frozenset()


class DoorMachine:
    def __init__(self, rules: DoorRules, contacts: Contacts, now: float) -> None:
        """A button held at start-up is no press, so that a boot never pulses the lock."""
        self._rules = rules
        self._exit = Debounced(contacts.exit_pressed)
        self._fire = Debounced(contacts.fire)
        self._open = Debounced(bool(contacts.door_open))
        self._ends: dict[str, float] = {}
        self._forced = False
        self._excused_until = float("-inf")
        self._exit_free_at = self._shut_at = now

    def release(self, cause: str, seconds: float, now: float) -> None:
        if seconds > 0:
            self._ends[cause] = now + min(seconds, self._rules.longest_unlock_seconds)

    def step(self, raw: Contacts, now: float) -> DoorState:
        self._fire.update(raw.fire, now)
        if self._exit.update(raw.exit_pressed, now):
            self.release("exit", self._rules.unlock_seconds, now)
        if self._cause(now):
            self._excused_until = now + LATCH_SECONDS
        if self._open.update(bool(raw.door_open), now):
            self._forced = self._rules.exit_always_sensed and now > self._excused_until
            self._excused_until = now
            self._ends.pop("grant", None)  # One pulse buys one opening.
            self._ends.pop("exit", None)
        cause = self._cause(now)
        if not self._exit.on:
            self._exit_free_at = now
        if not self._open.on or self._fire.on or cause == "open_house":
            self._shut_at, self._forced = now, False
        door_open = None if raw.door_open is None else self._open.on
        contacts = Contacts(self._exit.on, self._fire.on, door_open)
        return DoorState(cause, contacts, self._troubles(now))

    def _cause(self, now: float) -> str | None:
        if self._fire.on:
            if self._rules.fire_unlocks:
                return "fire"
            self._ends = {cause: end for cause, end in self._ends.items() if cause == "exit"}
        for cause in ("open_house", "grant", "exit"):
            if now < self._ends.get(cause, now):
                return cause
        return None

    def _troubles(self, now: float) -> frozenset[str]:
        troubles = {
            "fire": self._fire.on,
            "forced_open": self._forced,
            "held_open": now - self._shut_at >= self._rules.held_open_seconds,
            "exit_stuck": now - self._exit_free_at >= EXIT_STUCK_SECONDS,
        }
        return frozenset(reason for reason, present in troubles.items() if present)
