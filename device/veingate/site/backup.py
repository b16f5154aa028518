"""Taking backups, by hand and on a schedule, while the door runs."""

from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path

from msgspec import Struct, msgpack

from veingate.access.clock_trust import DAY_S
from veingate.errors import VeingateError
from veingate.progress import tracked
from veingate.site.settings import SETTINGS_FILE
from veingate.site.site import Site
from veingate.store.archive import CHUNK_BYTES, Recipient, may_be_overwritten, write_archive
from veingate.store.files import StoreError, private_folder, replacing

SHORTEST_PASSPHRASE = 8
RECIPIENT, TAKEN = "backup_recipient", "backups_taken"  # Names in the store's state.


class Manifest(Struct, frozen=True):
    """The first chunk of a backup. The database follows."""

    site: str
    taken_at: float
    key: bytes
    settings: bytes


class Taken(Struct, frozen=True):
    path: str
    at: float
    scheduled: bool = False


def take(site: Site, path: Path, passphrase: str, *, by: str) -> bool:
    """Write a backup. Scheduled ones use this passphrase from now on; returns if it changed."""
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise VeingateError(
            f"The passphrase needs at least {SHORTEST_PASSPHRASE} characters. Try four words."
        )
    if path.exists() and not may_be_overwritten(path):
        raise VeingateError(f"{path} exists and is not a backup. Choose another name.")
    earlier = site.store.state.get(RECIPIENT, Recipient)
    recipient = Recipient.knowing(passphrase, earlier.salt if earlier else None)
    _write(site, Taken(str(path.absolute()), site.now().at), recipient, by)
    return earlier not in (None, recipient)


def would_change_passphrase(site: Site, passphrase: str) -> bool:
    earlier = site.store.state.get(RECIPIENT, Recipient)
    return earlier is not None and earlier != Recipient.knowing(passphrase, earlier.salt)


def take_if_due(site: Site) -> Path | None:
    recipient, now = site.store.state.get(RECIPIENT, Recipient), site.now().at
    latest = max((backup.at for backup in taken(site) if backup.scheduled), default=0)
    if (
        site.rehearsal
        or not recipient
        or 0 <= now - latest < site.settings.backup.every_days * DAY_S
    ):
        return None
    path = _folder(site) / site.local(now).strftime(_name_format(site))
    _write(site, Taken(str(path), now, scheduled=True), recipient, None)
    return path


def delete_expired(site: Site) -> int:
    """Delete scheduled backups that are past their time, but never the last one."""
    now = site.now().at
    old = [backup for backup in taken(site) if backup.scheduled][:-1]
    expired = [backup for backup in old if now > (kept_until(site, backup) or now)]
    if site.rehearsal or not expired:
        return 0
    for backup in expired:
        Path(backup.path).unlink(missing_ok=True)
    with site.write():
        site.store.state.set(TAKEN, [backup for backup in taken(site) if backup not in expired])
        site.record("backups_expired", count=len(expired))
    return len(expired)


def taken(site: Site) -> list[Taken]:
    """The backups that may still exist, oldest first."""
    known = {backup.path: backup for backup in site.store.state.get(TAKEN, list[Taken]) or []}
    # A killed backup, or a restore, can leave scheduled files that the store has not heard of.
    for path in _folder(site).glob(f"{site.id}-*"):
        with suppress(ValueError):
            at = datetime.strptime(path.name, _name_format(site)).timestamp()
            known.setdefault(str(path), Taken(str(path), at, scheduled=True))
    return sorted(known.values(), key=lambda backup: backup.at)


def taken_since(site: Site, at: float) -> list[Taken]:
    return [backup for backup in taken(site) if backup.at >= at]


def kept_until(site: Site, backup: Taken) -> float | None:
    """None for one taken by hand, which stays until somebody deletes it."""
    return backup.at + site.settings.retention.backup_days * DAY_S if backup.scheduled else None


def _folder(site: Site) -> Path:
    return (site.folder / site.settings.backup.folder).absolute()


def _name_format(site: Site) -> str:
    return f"{site.id}-%Y%m%dT%H%M%S%z.backup"


def _write(site: Site, backup: Taken, recipient: Recipient, by: str | None) -> None:
    store, path = site.store, Path(backup.path)
    try:
        with store.draft() as snapshot:
            store.db.check()  # A damaged store must not take the place of a good backup.
            store.db.copy_to(snapshot.db.path)
            settings = (site.folder / SETTINGS_FILE).read_bytes()
            manifest = Manifest(site.id, backup.at, store.keyring.key.secret, settings)
            if backup.scheduled:
                for abandoned in private_folder(path.parent).glob(f".{site.id}-*.partial"):
                    abandoned.unlink()
            with snapshot.db.path.open("rb") as database, replacing(path) as file:
                chunks = range(0, snapshot.db.path.stat().st_size, CHUNK_BYTES)
                pages = (database.read(CHUNK_BYTES) for _ in tracked(chunks, "encrypting"))
                write_archive(file, recipient, chain([msgpack.encode(manifest)], pages))
            with site.write():
                others = [other for other in taken(site) if other.path != backup.path]
                store.state.set(TAKEN, [*others, backup])
                store.state.set(RECIPIENT, recipient)
                site.record("backup_taken", by=by, scheduled=backup.scheduled)
    except OSError as error:
        raise StoreError(
            "backup_failed",
            f"Cannot write the backup {path}: {error.strerror}. Earlier backups are untouched. "
            "Check that the folder exists and the disk has room.",
        ) from error
