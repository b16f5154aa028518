"""Files that only the site's account can read and that a power cut leaves whole."""

import fcntl
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from veingate.errors import VeingateError
from veingate.progress import waiting


class StoreError(VeingateError):
    """The site's files cannot be read or written. `reason` is a stable code."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def private_folder(path: Path) -> Path:
    if not path.is_dir():
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        _give_to_folder_owner(path)
    return path


def make_site_folder(path: Path) -> None:
    if private_folder(path).stat().st_mode & stat.S_ISVTX:
        raise VeingateError(f"{path} is shared with other accounts. Give the site its own folder.")
    path.chmod(0o700)


def private_file(path: Path) -> Path:
    if not path.exists():
        path.touch(mode=0o600)
        _give_to_folder_owner(path)
    return path


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is complete."""
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    try:
        with private_file(partial).open("wb") as file:
            yield file
        move_durably(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def move_durably(source: Path, target: Path) -> None:
    flush(source)
    source.replace(target)
    flush(target.parent)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        with waiting("saving"):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def locked(path: Path, patience_s: float) -> Iterator[None]:
    """Exclude other processes and threads. The kernel frees the lock of a killed holder."""
    give_up_at = time.monotonic() + patience_s
    with private_file(path).open("rb") as file:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > give_up_at:
                raise StoreError(
                    "store_busy", f"Another command is still changing {path.parent}. Try again."
                )
            time.sleep(0.002)
        yield


def _give_to_folder_owner(path: Path) -> None:
    """Keep a command run with sudo from leaving files that the door cannot open."""
    if os.geteuid() == 0:
        folder = path.parent.stat()
        with suppress(PermissionError):  # A FAT stick has no owners.
            os.chown(path, folder.st_uid, folder.st_gid)
