"""One SQLite file: connections, transactions, and failures put in an operator's words."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from cryptography.exceptions import InvalidTag

from veingate.progress import waiting
from veingate.store.files import StoreError, locked, private_file


class _Connection(sqlite3.Connection):
    def __del__(self) -> None:
        self.close()  # A thread's connection ends with the thread.


class _ThisThread(threading.local):
    connection: sqlite3.Connection | None = None
    inode = 0
    writing = False


class Database:
    """Safe to share between threads. Readers never wait; writers take turns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.patience_s = 60.0  # How long a write waits for its turn.
        self._thread = _ThisThread()

    @property
    def connection(self) -> sqlite3.Connection:
        thread = self._thread
        if thread.connection is not None and thread.connection.in_transaction:
            return thread.connection
        inode = self.path.stat().st_ino  # A restore may have replaced a damaged file.
        if thread.connection is None or inode != thread.inode:
            self.close()
            connection = sqlite3.connect(
                self.path, isolation_level=None, check_same_thread=False, factory=_Connection
            )
            connection.executescript(
                "pragma synchronous = full; pragma secure_delete = on;"
                "pragma temp_store = memory; pragma journal_size_limit = 4194304"
            )
            thread.connection, thread.inode = connection, inode
        return thread.connection

    @property
    def writing(self) -> bool:
        return self._thread.writing

    def close(self) -> None:
        if self._thread.connection is not None:
            self._thread.connection.close()
            self._thread.connection = None

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        with self.explaining_failures():
            yield from self.connection.execute(sql, parameters)

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        with self.explaining_failures(), closing(self.connection.execute(sql, parameters)) as rows:
            return next(rows, (None,))[0]

    def execute(self, sql: str, *parameters: object) -> int:
        """Change rows and say how many."""
        if self._thread.writing:
            return self.connection.execute(sql, parameters).rowcount
        with self.write():
            return self.execute(sql, *parameters)

    @contextmanager
    def read(self) -> Iterator[None]:
        """See one moment of the store, whatever others write meanwhile."""
        with self.explaining_failures():
            connection = self.connection
            if connection.in_transaction:
                yield
                return
            connection.execute("begin")
            with connection:
                yield

    @contextmanager
    def write(self) -> Iterator[None]:
        """Change all or nothing. A nested block joins the outer one."""
        if self._thread.writing:
            yield
            return
        with self.only_writer(), self.connection as connection:
            connection.execute("begin immediate")
            yield
            with waiting("saving"):
                connection.commit()

    @contextmanager
    def only_writer(self) -> Iterator[None]:
        with self.explaining_failures(), locked(self.path.with_suffix(".lock"), self.patience_s):
            self._thread.writing = True
            try:
                yield
            finally:
                self._thread.writing = False

    def copy_to(self, path: Path) -> None:
        """Copy one consistent moment while others go on writing."""
        with self.explaining_failures(), closing(sqlite3.connect(private_file(path))) as copy:
            copy.executescript("pragma journal_mode = off; pragma synchronous = off")
            with waiting("copying the store"):
                self.connection.backup(copy)

    def rewrite(self, table: str) -> None:
        """Lay a table out afresh, since pages that stay in use keep scraps of deleted rows."""
        with self.write():
            self.execute(f"create temp table kept as select * from {table}")
            self.execute(f"delete from {table}")
            self.execute(f"insert into {table} select * from kept")
            self.execute("drop table kept")

    def empty_log(self) -> bool:
        """Drop the old pages in the write-ahead log. False if a long read still needs them."""
        with self.only_writer(), waiting("saving"):
            return not self.value("pragma wal_checkpoint(truncate)")

    def check(self) -> None:
        """Read every page. Raises `StoreError` if any is damaged."""
        with waiting("checking the store"):
            verdict = self.value("pragma quick_check(1)")
        if verdict != "ok":
            raise self.damaged(verdict.splitlines()[-1])

    def damaged(self, cause: object) -> StoreError:
        return StoreError(
            "store_damaged",
            f"{self.path} is damaged ({cause}). It has been left as it is. "
            "Bring the site back with `veingate restore FILE`.",
        )

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except InvalidTag as error:
            raise self.damaged("a record does not fit the site's key") from error
        except msgspec.DecodeError as error:
            raise self.damaged(error) from error
        except (sqlite3.OperationalError, OSError) as error:
            if "no such" in str(error):
                raise self.damaged(error) from error
            raise StoreError(
                "storage_failed",
                f"Cannot use {self.path.parent} ({error}). Nothing was changed. "
                "Check that the disk has room and that this account may write to it.",
            ) from error
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # Our mistake, not the file's.
        except sqlite3.DatabaseError as error:
            raise self.damaged(error) from error
