"""What opens the door: hands, kept encrypted, and codes, kept as keyed hashes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import msgpack

from veingate.store.database import Database
from veingate.store.keyring import Keyring
from veingate.store.keys import Key
from veingate.store.state import State

_SHARED_KEY = "shared_code_key"


class Hand(NamedTuple):
    id: str
    person_id: str
    kind: str  # The describer that made its templates.
    enrolled_at: float
    optics: str | None = None  # The camera and light that saw it, if the site had any.


class Code(NamedTuple):
    person_id: str
    alone: bool  # False: it only says whose hand comes next.


class Hands:
    """A hand is never edited, so its id stands for its templates."""

    _SELECT = "select id, person, kind, enrolled_at, optics from hands"

    def __init__(self, db: Database, state: State, keyring: Keyring) -> None:
        self._db = db
        self._state = state
        self._keyring = keyring

    def all(self) -> list[Hand]:
        return [Hand(*row) for row in self._db.rows(self._SELECT)]

    def get(self, hand_id: str) -> Hand | None:
        rows = self._db.rows(f"{self._SELECT} where id = ?", hand_id)
        return next(iter([Hand(*row) for row in rows]), None)

    def of(self, person_id: str) -> list[Hand]:
        return [Hand(*row) for row in self._db.rows(f"{self._SELECT} where person = ?", person_id)]

    def counts(self) -> Counter[str]:
        """How many hands each person has, by person id."""
        return _counts(self._db, "hands")

    def templates(self, hand: Hand) -> list[bytes]:
        with self._db.read():
            sealed = self._db.value("select sealed from hands where id = ?", hand.id)
            packed = self._keyring.key.unseal(sealed or b"", _place(hand))
            return msgpack.decode(packed, type=list[bytes])

    def add(self, hand: Hand, templates: Sequence[bytes]) -> None:
        with self._db.write():
            self._db.execute(
                "insert into hands (id, person, kind, enrolled_at, optics, sealed)"
                " values (?, ?, ?, ?, ?, ?)",
                *hand,
                self._keyring.key.seal(msgpack.encode(templates), _place(hand)),
            )
            self._state.next_generation()

    def delete(self, hand_id: str) -> None:
        with self._db.write():
            self._db.execute("delete from hands where id = ?", hand_id)
            self._state.next_generation()

    def delete_all_of(self, person_id: str) -> None:
        for hand in self.of(person_id):
            self.delete(hand.id)


class Codes:
    def __init__(self, db: Database, state: State, keyring: Keyring) -> None:
        self._db = db
        self._state = state
        self._keyring = keyring

    def __len__(self) -> int:
        return int(self._db.value("select count(*) from codes"))

    def find(self, code: str) -> Code | None:
        rows = self._db.rows("select person, alone from codes where digest = ?", self._hash(code))
        return next(iter([Code(person, bool(alone)) for person, alone in rows]), None)

    def of(self, person_id: str) -> list[Code]:
        rows = self._db.rows("select alone from codes where person = ?", person_id)
        return [Code(person_id, bool(alone)) for (alone,) in rows]

    def counts(self) -> Counter[str]:
        """How many codes each person has, by person id."""
        return _counts(self._db, "codes")

    def add(self, code: str, owner: Code) -> None:
        with self._db.write():
            self._db.execute("replace into codes values (?, ?, ?)", self._hash(code), *owner)

    def delete_all_of(self, person_id: str) -> None:
        self._db.execute("delete from codes where person = ?", person_id)

    def hashes_of(self, person_id: str) -> list[tuple[bytes, bool]]:
        rows = self._db.rows("select digest, alone from codes where person = ?", person_id)
        return sorted((digest, bool(alone)) for digest, alone in rows)

    def replace_hashes(self, person_id: str, hashes: Sequence[tuple[bytes, bool]]) -> None:
        with self._db.write():
            self.delete_all_of(person_id)
            for digest, alone in hashes:
                self._db.execute("replace into codes values (?, ?, ?)", digest, person_id, alone)

    @property
    def key(self) -> Key:
        """Hashes codes and does nothing else, so that other doors may be given it."""
        with self._db.read():
            own, shared = self._keyring.key, self._state.get(_SHARED_KEY, bytes)
            return Key(own.unseal(shared, _SHARED_KEY) if shared else own.digest("codes", b""))

    def share_key(self, key: Key | None) -> None:
        """Hash with another site's key from now on; with None, with this site's own again."""
        self._state.set(
            _SHARED_KEY, self._keyring.key.seal(key.secret, _SHARED_KEY) if key else b""
        )

    def _hash(self, code: str) -> bytes:
        return self.key.digest("code", code.encode(errors="replace"))


def _counts(db: Database, table: str) -> Counter[str]:
    # One string crosses into Python several times faster than ten thousand rows do.
    return Counter((db.value(f"select group_concat(person, ' ') from {table}") or "").split())


def _place(hand: Hand) -> str:
    """Editing a row to hand the templates to somebody else makes them unreadable."""
    return f"hand {hand.id} {hand.person_id} {hand.kind}"
