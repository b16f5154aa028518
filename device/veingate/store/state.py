"""Small named values that survive a restart."""

from typing import TypeVar

from msgspec import msgpack

from veingate.store.database import Database

T = TypeVar("T")


class State:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str, kind: type[T]) -> T | None:
        with self._db.explaining_failures():
            value = self._db.value("select value from state where name = ?", name)
            return None if value is None else msgpack.decode(value, type=kind)

    def require(self, name: str, kind: type[T]) -> T:
        if (value := self.get(name, kind)) is None:
            raise self._db.damaged(f"its {name} is missing")
        return value

    def set(self, name: str, value: object) -> None:
        self._db.execute("replace into state values (?, ?)", name, msgpack.encode(value))

    def delete(self, name: str) -> None:
        self._db.execute("delete from state where name = ?", name)

    @property
    def generation(self) -> int:
        """Grows with every change to people, their credentials or the rules."""
        return self.get("generation", int) or 0

    def next_generation(self) -> int:
        with self._db.write():
            generation = self.generation + 1
            self.set("generation", generation)
        return generation
