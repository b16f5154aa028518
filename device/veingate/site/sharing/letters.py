"""What a managing site and a following door say to each other."""

from datetime import date
from typing import ClassVar

from msgspec import Struct

from veingate.store.credentials import Hand
from veingate.store.ledger import Tombstone
from veingate.store.people import Group, Person


class Letter(Struct, frozen=True):
    kind: ClassVar[str]
    largest: ClassVar[int]  # Bytes, once sealed.


class Cursor(Struct, frozen=True):
    """A moment of the manager's store. It means nothing to a later run, which sends everything."""

    run: str
    generation: int
    tombstones: int


class Reader(Struct, frozen=True):
    """What a template depends on, besides the hand."""

    model: str
    optics: str | None  # None for a site without a camera, which is taken to fit any.

    def same_optics(self, other: "Reader") -> bool:
        return None in (self.optics, other.optics) or self.optics == other.optics

    def fits(self, other: "Reader") -> bool:
        return self.model == other.model and self.same_optics(other)


class Record(Struct, frozen=True, array_like=True, gc=False):
    """All of one person but the templates, which follow when the door asks for them."""

    person: Person
    codes: list[tuple[bytes, bool]]
    hands: list[Hand]


class Ask(Letter, frozen=True):
    """The door's question, which also confirms what it has."""

    kind = "ask"
    largest = 4_000_000

    nonce: bytes
    name: str
    reader: Reader
    since: Cursor | None
    last_reply: float  # Its `made_at`, so that a replayed Ask cannot pass for a live door.
    hands: list[str]
    entries: dict[str, float]  # When people last came in, for the manager's retention rule.


class Reply(Letter, frozen=True):
    """What changed since the door's cursor. It is good only for the Ask with this nonce."""

    kind = "reply"
    largest = 48_000_000

    nonce: bytes
    made_at: float  # On the manager's monotonic clock.
    cursor: Cursor
    reader: Reader
    code_key: bytes
    groups: list[Group]
    holidays: list[date]
    tombstones: list[Tombstone]
    records: list[Record]
    everybody: bool  # Whoever is not in `records` is gone.
    templates: dict[str, list[bytes]]


class Notice(Letter, frozen=True):
    """Says that something changed. It can only take rights away, so a replay does no harm."""

    kind = "notice"
    largest = 1_000_000

    tombstones: list[Tombstone]
