"""People and the groups they belong to."""

import unicodedata
from datetime import date
from typing import Literal

import msgspec
from msgspec import Struct

from veingate.store.database import Database
from veingate.store.state import State

# "left" is set and lifted by the membership list; the bans only by an administrator.
Standing = Literal["active", "left", "suspended", "revoked"]


class Consent(Struct, frozen=True):
    notice: str
    given_at: float
    guardian: str | None = None


class Person(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    name: str
    added_at: float
    former_names: tuple[str, ...] = ()  # Erasure must find these in the audit trail too.
    standing: Standing = "active"
    standing_since: float | None = None
    starts: date | None = None
    until: date | None = None  # The last day of access.
    groups: tuple[str, ...] = ()
    doors: tuple[str, ...] | None = None  # None is every door.
    administrator: bool = False
    extra_time: bool = False
    listed: bool = False  # Has appeared in an imported membership list.
    consent: Consent | None = None
    last_entry_at: float | None = None  # Right to within a day.


class Group(Struct, frozen=True, omit_defaults=True):
    name: str
    hours: str | None = None  # None is round the clock.
    open_house: str | None = None
    doors: tuple[str, ...] | None = None


def name_key(name: str) -> str:
    """Names that differ only in letter case, spacing or how an accent was typed are one name."""
    storable = name.encode(errors="replace").decode()  # A terminal can send half a character.
    return " ".join(unicodedata.normalize("NFKC", storable).casefold().split())


class People:
    def __init__(self, db: Database, state: State) -> None:
        self._db = db
        self._state = state

    def __len__(self) -> int:
        return int(self._db.value("select count(*) from people"))

    def get(self, person_id: str) -> Person | None:
        return next(iter(self._where("id = ?", person_id)), None)

    def named(self, name: str) -> Person | None:
        return next(iter(self._where("name_key = ?", name_key(name))), None)

    def search(self, text: str = "", limit: int = -1, offset: int = 0) -> list[Person]:
        """Everyone whose name contains `text`, in order of name."""
        return self._where(
            "instr(name_key, ?) order by name_key limit ? offset ?", name_key(text), limit, offset
        )

    def changed_since(self, generation: int) -> list[Person]:
        return self._where("generation > ?", generation)

    def put(self, person: Person) -> None:
        """Save a person and stamp them with the generation of this change."""
        with self._db.write():
            self._db.execute(
                "insert into people values (?1, ?2, ?3, ?4) on conflict (id)"
                " do update set name_key = ?2, generation = ?3, record = ?4",
                person.id,
                name_key(person.name),
                self._state.next_generation(),
                msgspec.json.encode(person),
            )

    def restamp(self, generation: int) -> None:
        """Mark everybody as changed in `generation`, which becomes the present one."""
        with self._db.write():
            self._db.execute("update people set generation = ?", generation)
            self._state.set("generation", generation)

    def note_entry(self, person: Person, at: float) -> None:
        """An entry changes nobody's rights, so the generation stays."""
        record = msgspec.json.encode(msgspec.structs.replace(person, last_entry_at=at))
        self._db.execute("update people set record = ? where id = ?", record, person.id)

    def delete(self, person_id: str) -> None:
        with self._db.write():
            self._db.execute("delete from people where id = ?", person_id)
            self._state.next_generation()

    def _where(self, condition: str, *parameters: object) -> list[Person]:
        with self._db.explaining_failures():
            rows = self._db.connection.execute(
                f"select record from people where {condition}", parameters
            )
            return [_decode_person(record) for (record,) in rows]


class Groups:
    def __init__(self, db: Database, state: State) -> None:
        self._db = db
        self._state = state

    def all(self) -> dict[str, Group]:
        with self._db.explaining_failures():
            rows = self._db.rows("select name_key, record from groups order by name_key")
            return {key: msgspec.json.decode(record, type=Group) for key, record in rows}

    def put(self, group: Group) -> None:
        with self._db.write():
            record = msgspec.json.encode(group)
            self._db.execute("replace into groups values (?, ?)", name_key(group.name), record)
            self._state.next_generation()

    def delete(self, name: str) -> None:
        with self._db.write():
            self._db.execute("delete from groups where name_key = ?", name_key(name))
            self._state.next_generation()


_decode_person = msgspec.json.Decoder(Person).decode
