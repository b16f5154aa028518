"""The site's own copies of its model bundles. No pictures are kept, so templates need them."""

from collections.abc import Mapping

from msgspec import msgpack

from veingate.store.database import Database


class Models:
    def __init__(self, db: Database) -> None:
        self._db = db

    def files(self, kind: str) -> dict[str, bytes]:
        with self._db.explaining_failures():
            packed = self._db.value("select files from models where kind = ?", kind)
            return msgpack.decode(packed or b"", type=dict[str, bytes])

    def kinds(self) -> set[str]:
        return {kind for (kind,) in self._db.rows("select kind from models")}

    def put(self, kind: str, files: Mapping[str, bytes]) -> None:
        self._db.execute("replace into models values (?, ?)", kind, msgpack.encode(files))

    def drop_unused(self, current_kind: str) -> int:
        return self._db.execute(
            "delete from models where kind != ? and kind not in (select kind from hands)",
            current_kind,
        )
