"""A site's store: the database, its key file, and the tables in it."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from veingate.errors import VeingateError
from veingate.progress import waiting
from veingate.store.audit import AuditTrail
from veingate.store.credentials import Codes, Hands
from veingate.store.database import Database
from veingate.store.files import StoreError, locked, move_durably, private_file, private_folder
from veingate.store.keyring import Keyring
from veingate.store.keys import Key, new_id
from veingate.store.ledger import Ledger
from veingate.store.logins import Logins
from veingate.store.models import Models
from veingate.store.people import Groups, People
from veingate.store.state import State

FORMAT_VERSION = 1  # The number of migrations.
DATABASE = "veingate.db"
KEY_FILE = "veingate.key"
SET_ASIDE = "set-aside"  # Stores that were damaged, migrated or replaced by a restore.


class Store:
    def __init__(self, folder: Path, key_file: Path | None = None) -> None:
        """Touches no file until it is used. `open` checks it as well."""
        self.folder = folder
        self.db = Database(folder / DATABASE)
        self.state = State(self.db)
        self.keyring = Keyring(self.state, key_file or folder / KEY_FILE)
        self.people = People(self.db, self.state)
        self.groups = Groups(self.db, self.state)
        self.hands = Hands(self.db, self.state, self.keyring)
        self.codes = Codes(self.db, self.state, self.keyring)
        self.audit = AuditTrail(self.db, self.state, self.keyring)
        self.ledger = Ledger(self.db)
        self.logins = Logins(self.db, self.state, self.keyring)
        self.models = Models(self.db)

    def open(self) -> None:
        """Bring the format up to date, keeping a copy of the old one, and check the key."""
        if self._version() < FORMAT_VERSION:
            with self.db.only_writer():
                if (version := self._version()) < FORMAT_VERSION:
                    self.set_copy_aside(f"format-{version}")
                    self._migrate()
        _ = self.keyring.key

    @contextmanager
    def draft(self) -> Iterator["Store"]:
        """A store to be filled out of sight, and thrown away unless it is adopted."""
        with self.housekeeping() as scratch:
            draft = Store(scratch, self.folder / KEY_FILE)
            private_file(draft.db.path)
            try:
                yield draft
            finally:
                draft.db.close()

    def start_empty(self) -> None:
        with self.db.only_writer():
            self.db.value("pragma journal_mode = wal")
            self._migrate()
        self.keyring.keep(Key.random())
        self.audit.begin()

    def start_from_copy(self, key: Key) -> None:
        if self._version() < FORMAT_VERSION:
            with self.db.only_writer():
                self._migrate()
        self.keyring.keep(key)

    def continue_from(self, present: "Store") -> None:
        """Take over a later store's audit trail, so that a restore cannot cover any tracks."""
        with self.db.explaining_failures(), waiting("keeping the log"):
            self.db.connection.execute("attach ? as present", (str(present.db.path),))
            with self.db.only_writer(), self.db.connection as connection:
                connection.execute("begin")  # "Immediate" would lock the attached store too.
                for table in ("audit", "administrators"):
                    self.db.execute(f"delete from main.{table}")
                    # "Or rollback" spares SQLite a second journal, which it keeps in memory.
                    rows = f"select * from present.{table}"
                    self.db.execute(f"insert or rollback into main.{table} {rows}")
                self.state.set("audit_ends", present.state.get("audit_ends", bytes) or b"")
            self.db.connection.execute("detach present")

    def set_copy_aside(self, name: str) -> None:
        copy = private_folder(self.folder / SET_ASIDE) / f"{name}.db"
        copy.unlink(missing_ok=True)
        self.db.copy_to(copy)

    def adopt(self, draft: "Store", *, in_place: bool) -> None:
        """Become the draft, all at once. The caller is the only writer.

        In place, it is one transaction, which a running door sees like any other. Otherwise
        the present file, which is damaged or absent, is set aside.
        """
        if in_place:
            with waiting("replacing the store"):
                draft.db.connection.backup(self.db.connection)
            return
        draft.db.close()
        self.db.close()
        stamp = new_id()
        for suffix in ("", "-wal", "-shm"):
            if (file := self.folder / f"{DATABASE}{suffix}").exists():
                file.replace(
                    private_folder(self.folder / SET_ASIDE) / f"damaged-{stamp}.db{suffix}"
                )
        move_durably(draft.db.path, self.db.path)

    @contextmanager
    def housekeeping(self) -> Iterator[Path]:
        """Backup, restore and erasure take turns, each with an empty scratch folder."""
        scratch = self.folder / ".veingate-scratch"
        with locked(self.folder / "housekeeping.lock", patience_s=600):
            shutil.rmtree(scratch, ignore_errors=True)  # Left by a killed run.
            try:
                yield private_folder(scratch)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def delete_people(self, ids: Iterable[str]) -> None:
        """Delete people so that no page of the database keeps a trace."""
        with self.db.write():
            for person in filter(None, map(self.people.get, ids)):
                for name in (person.name, *person.former_names):
                    self.audit.forget_administrator(name)
                self.hands.delete_all_of(person.id)
                self.codes.delete_all_of(person.id)
                self.people.delete(person.id)
            for table in ("people", "codes", "administrators"):
                self.db.rewrite(table)

    def sweep(self) -> None:
        """Remove the other places where deleted rows linger."""
        with self.housekeeping():
            shutil.rmtree(self.folder / SET_ASIDE, ignore_errors=True)
            if not self.db.empty_log():
                raise StoreError(
                    "store_busy",
                    "The records are deleted, but a command that is still reading the store keeps "
                    "old pages on the disk. End it, then run `veingate upkeep`.",
                )

    def _version(self) -> int:
        version = int(self.db.value("pragma user_version"))
        if version == 0:
            raise self.db.damaged("it holds no site")
        if version > FORMAT_VERSION:
            raise VeingateError(
                f"This store has format {version}, from a newer veingate; this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade veingate."
            )
        return version

    def _migrate(self) -> None:
        from veingate.store.migrations import migrate

        migrate(self.db.connection, FORMAT_VERSION)
