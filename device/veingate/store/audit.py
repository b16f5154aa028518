"""The audit trail: a chain of keyed hashes whose two ends are sealed.

Rows name people and administrators by opaque id, so erasing a name leaves the chain whole.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec
from cryptography.exceptions import InvalidTag

from veingate.progress import tracked
from veingate.store.database import Database
from veingate.store.keyring import Keyring
from veingate.store.keys import Key
from veingate.store.people import name_key
from veingate.store.state import State

THROUGH_TOKEN = " via token "  # Between an administrator and the API token that acted for them.
_MAC_BYTES = 16
_SIGNED = "at, event, person, administrator, details"
_PRUNED_AT_ONCE = 2000  # Keeps the door's own writes from waiting long.


class Entry(NamedTuple):
    id: int
    at: float
    event: str
    person_id: str | None
    person: str | None  # None once erased.
    by: str | None
    details: dict[str, Any]


class AuditTrail:
    def __init__(self, db: Database, state: State, keyring: Keyring) -> None:
        self._db = db
        self._state = state
        self._keyring = keyring

    def __len__(self) -> int:
        span = "select (select max(id) from audit) - (select min(id) from audit) + 1"
        return int(self._db.value(span) or 0)

    def begin(self) -> None:
        self._seal_ends(self._keyring.key, bytes(_MAC_BYTES), bytes(_MAC_BYTES))

    def append(
        self,
        at: float,
        event: str,
        person_id: str | None,
        by: str | None,
        details: Mapping[str, object],
    ) -> None:
        with self._db.write():
            key = self._keyring.key
            administrator = None if by is None else _administrator_id(key, by)
            if administrator:
                sql = "insert or ignore into administrators values (?, ?)"
                self._db.execute(sql, administrator, by)
            first, last = self._ends(key)
            row = (
                float(at),
                event,
                person_id,
                administrator,
                msgspec.json.encode(details).decode(),
            )
            mac = _link(key, last, row)
            self._db.execute(f"insert into audit ({_SIGNED}, mac) values (?,?,?,?,?,?)", *row, mac)
            self._seal_ends(key, first, mac)

    def entries(
        self,
        *,
        person_id: str | None = None,
        event: str | None = None,
        since: float | None = None,
        before: float | None = None,
        after_id: int | None = None,
        before_id: int | None = None,
        last: int | None = None,
    ) -> Iterator[Entry]:
        """The matching entries, oldest first; with `last`, only that many of the newest."""
        filters = {
            "person = ?": person_id,
            # The plus sign makes SQLite prefer the index by person, which is far narrower.
            "+event = ?" if person_id else "event = ?": event,
            "at >= ?": since,
            "at < ?": before,
            "audit.id > ?": after_id,
            "(at, audit.id) < (select at, id from audit where id = ?)": before_id,
        }
        used = {sql: value for sql, value in filters.items() if value is not None}
        way = "asc" if last is None else "desc"
        order = f"at {way}, audit.id {way}" if after_id is None else f"audit.id {way}"
        rows = self._db.rows(
            "select audit.id, at, event, person, json_extract(cast(record as text), '$.name'),"
            " administrators.name, details from audit left join people on people.id = person"
            " left join administrators on administrators.id = administrator"
            f" where {' and '.join(used) or 'true'} order by {order} limit ?",
            *used.values(),
            -1 if last is None else last,
        )
        with self._db.explaining_failures():
            for *columns, details in rows if last is None else reversed(list(rows)):
                yield Entry._make((*columns, msgspec.json.decode(details)))

    def count(self, event: str, *, since: float, before: float) -> int:
        sql = "select count(*) from audit where event = ? and at >= ? and at < ?"
        return int(self._db.value(sql, event, since, before))

    def tampering(self) -> str | None:
        """Say where the trail was changed behind veingate's back, or None if it is whole."""
        with self._db.read():
            key = self._keyring.key
            previous, last = self._ends(key)
            rows = self._db.rows(f"select id, {_SIGNED}, mac from audit order by id")
            for id_, *row, mac in tracked(rows, "checking the log", len(self)):
                if mac != _link(key, previous, tuple(row)):
                    return f"entry {id_} was changed, or entries just before it were removed"
                previous = mac
            if previous != last:
                return "the newest entries were removed"
            for id_, name in self._db.rows("select id, name from administrators"):
                if id_ != _administrator_id(key, str(name)):
                    return "an administrator's name was changed"
        return None

    def prune(self, *, before: float, keep_at_most: int) -> int:
        """Drop the oldest entries, a few at a time, and say how many went."""
        pruned = 0
        while True:
            with self._db.write():
                excess = len(self) - keep_at_most
                oldest = "select id, at, mac from audit order by id limit ?"
                gone: list[tuple[int, bytes]] = []
                for id_, at, mac in list(self._db.rows(oldest, _PRUNED_AT_ONCE)):
                    if len(gone) >= excess and at >= before:
                        break
                    gone.append((id_, mac))
                if not gone:
                    return pruned
                key = self._keyring.key
                self._seal_ends(key, gone[-1][1], self._ends(key)[1])
                pruned += self._db.execute("delete from audit where id <= ?", gone[-1][0])

    def forget_administrator(self, name: str) -> None:
        administrator = _administrator_id(self._keyring.key, name)
        sql = "delete from administrators where id = ? or instr(lower(name), lower(?)) = 1"
        self._db.execute(sql, administrator, name + THROUGH_TOKEN)

    def _ends(self, key: Key) -> tuple[bytes, bytes]:
        try:
            ends = key.unseal(self._state.get("audit_ends", bytes) or b"", "audit ends")
        except InvalidTag:
            return b"?" * _MAC_BYTES, b"?" * _MAC_BYTES  # Keep logging; `tampering` will tell.
        return ends[:_MAC_BYTES], ends[_MAC_BYTES:]

    def _seal_ends(self, key: Key, before_first: bytes, last: bytes) -> None:
        self._state.set("audit_ends", key.seal(before_first + last, "audit ends"))


def _link(key: Key, previous: bytes, row: tuple[object, ...]) -> bytes:
    return key.digest("audit", previous + msgspec.msgpack.encode(row))[:_MAC_BYTES]


def _administrator_id(key: Key, name: str) -> str:
    return key.digest("administrator", name_key(name).encode())[:8].hex()
