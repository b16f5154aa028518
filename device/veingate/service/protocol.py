"""What a running door and its local clients say over the site's socket, as JSON lines."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from veingate.service.messages import View
from veingate.service.reasons import Kind, explain

SOCKET_NAME = "door.sock"
LONGEST_ADDRESS = 100

Mode = Literal[
    "ready", "waiting_for_hand", "waiting_for_administrator", "enrolling", "paused", "out_of_order"
]


class Event(Struct, frozen=True, omit_defaults=True, tag=True):
    at: float  # Monotonic seconds; in a scenario, since its start.
    event: str
    time: str  # The wall clock, in ISO 8601.
    person: str | None = None
    reason: str | None = None
    by: str | None = None
    detail: str | None = None
    status: int | None = None

    def as_json(self) -> str:
        return json.dumps({k: v for k, v in msgspec.to_builtins(self).items() if k != "type"})

    def in_words(self) -> str:
        words = [self.event, self.person, self.reason, self.by and f"by {self.by}"]
        if self.event in ("alarm", "fault", "warning", "hint") and self.reason:
            words.append(f"({self.detail or explain(self.reason)})")
        if self.status is not None:
            words.append(f"{self.detail}: status {self.status}")
        return "".join(c if c.isprintable() else "?" for c in " ".join(filter(None, words)))


class Trouble(Struct, frozen=True):
    kind: Kind
    reason: str
    remedy: str


class Enrolment(Struct, frozen=True):
    person: str
    placements: int
    needed: int


class State(Struct, frozen=True, tag=True):
    mode: Mode
    locked: bool | None  # None while the Lock process is silent.
    door_open: bool | None  # None without a door contact.
    code_first: bool
    remote_unlock: bool
    troubles: tuple[Trouble, ...]
    enrolment: Enrolment | None


class Answer(Struct, frozen=True, tag=True):
    refusal: str | None = None


Update = State | Event | View


class GetState(Struct, tag=True):
    pass


class Subscribe(Struct, tag=True):
    views: bool = False


class TypeCode(Struct, tag=True):
    code: Annotated[str, Meta(max_length=64)]


class StartEnrolment(Struct, tag=True):
    pass


class CancelEnrolment(Struct, tag=True):
    pass


class Unlock(Struct, tag=True):
    by: Annotated[str, Meta(min_length=1, max_length=200)]
    sent_at: float  # time.monotonic(), which all processes of one computer share.


Command = TypeCode | StartEnrolment | CancelEnrolment | Unlock
Request = GetState | Subscribe | Command


@contextmanager
def socket_address(folder: Path) -> Iterator[str]:
    """An address holds about 100 bytes, so a deep folder is reached through its descriptor."""
    if len(os.fsencode(folder / SOCKET_NAME)) <= LONGEST_ADDRESS:
        yield str(folder / SOCKET_NAME)
        return
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/{SOCKET_NAME}"
    finally:
        os.close(descriptor)
