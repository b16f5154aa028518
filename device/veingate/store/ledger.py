"""The ledger of rights taken away. It names nobody, and a restore replays it.

The store's table is the original. Copies in plain files outlive a damaged store or a dead card.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from veingate.errors import VeingateError
from veingate.store.database import Database
from veingate.store.files import replacing

Act = Literal[
    "site_created",
    "left",
    "suspended",
    "revoked",
    "erased",
    "hands_removed",
    "codes_removed",
    "withdrawn",
]


class Tombstone(Struct, frozen=True, omit_defaults=True):
    id: str
    site: str
    at: float
    act: Act
    person: str = ""


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db

    def __len__(self) -> int:
        return int(self._db.value("select count(*) from ledger"))

    def all(self) -> list[Tombstone]:
        return self.after(0)

    def after(self, count: int) -> list[Tombstone]:
        """All but the oldest `count`."""
        with self._db.explaining_failures():
            rows = self._db.rows(
                "select record from ledger order by rowid limit -1 offset ?", count
            )
            return [_decoder.decode(record) for (record,) in rows]

    def ids(self) -> set[str]:
        return {id_ for (id_,) in self._db.rows("select id from ledger")}

    def subjects(self, act: Act) -> set[str]:
        """The ids of those to whom `act` was done. "withdrawn" is for doors and unlock keys."""
        return {tombstone.person for tombstone in self.all() if tombstone.act == act}

    def add(self, tombstone: Tombstone) -> bool:
        """False if the ledger already had it."""
        sql = "insert or ignore into ledger values (?, ?)"
        return bool(self._db.execute(sql, tombstone.id, msgspec.json.encode(tombstone)))


def read_copy(path: Path) -> list[Tombstone]:
    try:
        return _decoder.decode_lines(path.read_bytes())
    except FileNotFoundError:
        return []
    except msgspec.DecodeError as error:
        raise VeingateError(
            f"The ledger {path} is damaged ({error}). Replace it with its mirror, or move it away."
        ) from error


def extend_copy(path: Path, tombstones: Iterable[Tombstone]) -> None:
    """A copy only ever grows, so an older store cannot make it forget."""
    known = read_copy(path)
    known_ids = {tombstone.id for tombstone in known}
    if missing := [tombstone for tombstone in tombstones if tombstone.id not in known_ids]:
        with replacing(path) as file:
            file.write(msgspec.json.Encoder().encode_lines(known + missing))


_decoder = msgspec.json.Decoder(Tombstone)
