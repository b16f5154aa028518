"""Bringing a site back from a backup, all or nothing, without bringing back who was banned."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import msgpack

from veingate.errors import VeingateError
from veingate.progress import tracked
from veingate.site import authorisation, backup, ledger
from veingate.site.clock import Clock, SystemClock
from veingate.site.remote_unlock import CALLERS
from veingate.site.settings import SETTINGS_FILE, Settings, load_settings, parse_settings
from veingate.site.sharing.doors import DOORS
from veingate.site.site import Site
from veingate.store.archive import CHUNK_BYTES, Recipient, read_archive
from veingate.store.files import StoreError, make_site_folder, replacing
from veingate.store.keys import Key
from veingate.store.ledger import Tombstone, read_copy
from veingate.store.logins import LOGINS
from veingate.store.store import Store


@dataclass
class Restoration:
    """A backup that has been read and checked. Nothing has changed until `apply`."""

    file: Path
    passphrase: str
    manifest: backup.Manifest
    draft: Site
    present: Store
    present_is_sound: bool
    keeps_present_settings: bool
    ledgers: list[Path]

    @property
    def people(self) -> int:
        return len(self.draft.store.people)

    @property
    def people_replaced(self) -> int:
        return len(self.present.people) if self.present_is_sound else 0

    def tombstones(self) -> list[Tombstone]:
        """The site's ledger, from every copy in reach. Empty if there is none."""
        found = [tombstone for path in self.ledgers for tombstone in read_copy(path)]
        with suppress(StoreError):  # Even a damaged store may still give up its ledger.
            found += self.present.ledger.all()
        return [tombstone for tombstone in found if tombstone.site == self.manifest.site]

    def apply(self, *, by: str) -> int:
        """Returns how many of the backup's people the ledger then had to act on."""
        with self.present.db.only_writer():  # No revocation can slip in between.
            if self.present_is_sound:
                self._carry_over()
            touched = self._bring_up_to_date(by)
            if self.people_replaced:
                self.present.set_copy_aside("before-restore")
            self._write_settings()
            self.present.adopt(self.draft.store, in_place=self.present_is_sound)
        self.present.db.empty_log()
        ledger.update_copies(replace(self.draft, store=self.present))
        return touched

    def _carry_over(self) -> None:
        """Keep from the present store what must never go backwards."""
        present, draft = self.present, self.draft.store
        draft.state.set("generation", max(present.state.generation, draft.state.generation))
        if present.state.get("site", str) == self.manifest.site:
            draft.continue_from(present)
            for name in ("last_trusted", backup.TAKEN, backup.RECIPIENT, LOGINS, CALLERS, DOORS):
                if (value := present.state.get(name, object)) is not None:
                    draft.state.set(name, value)

    def _bring_up_to_date(self, by: str) -> int:
        site, state, taken_at = self.draft, self.draft.store.state, self.manifest.taken_at
        with site.write():
            tombstones = self.tombstones()
            touched = ledger.replay(site, tombstones)
            authorisation.withdraw(site)
            if state.get(backup.RECIPIENT, Recipient) is None:
                state.set(backup.RECIPIENT, Recipient.knowing(self.passphrase))
            this_one = backup.Taken(str(self.file.absolute()), taken_at)
            if all(known.path != this_one.path for known in backup.taken(site)):
                state.set(backup.TAKEN, [*backup.taken(site), this_one])
            # A door that was running on a damaged store must see a generation it has not met.
            site.store.people.restamp(max(state.generation + 1, int(site.now().at * 1000)))
            when = site.local(taken_at).isoformat(timespec="seconds")
            site.record("restored", by=by, backup_taken=when, with_ledger=bool(tombstones))
        return touched

    def _write_settings(self) -> None:
        path = self.draft.folder / SETTINGS_FILE
        if self.keeps_present_settings:
            if path.read_bytes() == self.manifest.settings:
                return
            path = path.with_name(f"{SETTINGS_FILE}.from-backup")
        with replacing(path) as file:
            file.write(self.manifest.settings)


@contextmanager
def prepare(
    folder: Path,
    file: Path,
    passphrase: str,
    *,
    ledger_copy: Path | None = None,
    clock: Clock | None = None,
    rehearsal: bool = False,
) -> Iterator[Restoration]:
    """The folder may be absent, blank, damaged, or a site whose door is running."""
    present = Store(folder)
    with file.open("rb") as source, closing(present.db):
        chunks = read_archive(source, passphrase)
        manifest = msgpack.decode(next(chunks), type=backup.Manifest)
        if ledger_copy and all(t.site != manifest.site for t in read_copy(ledger_copy)):
            raise VeingateError(f"{ledger_copy} is missing, or is not the ledger of this site.")
        make_site_folder(folder)
        with present.draft() as draft:
            with present.db.explaining_failures(), draft.db.path.open("wb") as database:
                database.writelines(
                    tracked(chunks, "decrypting", file.stat().st_size // CHUNK_BYTES)
                )
            draft.start_from_copy(Key(manifest.key))
            sound = _is_sound(present)
            own = _own_settings(folder, in_use=sound and len(present.people) > 0)
            theirs = parse_settings(manifest.settings, file / SETTINGS_FILE)
            ledgers = {*ledger.copies(folder, own or theirs), *ledger.copies(folder, theirs)}
            yield Restoration(
                file,
                passphrase,
                manifest,
                Site(folder, own or theirs, draft, clock or SystemClock(), rehearsal),
                present,
                sound,
                own is not None,
                [*ledgers, *filter(None, [ledger_copy])],
            )


def _own_settings(folder: Path, *, in_use: bool) -> Settings | None:
    """The folder's settings, unless it has none or is a blank site as `init` left it."""
    if not (folder / SETTINGS_FILE).exists():
        return None
    settings = load_settings(folder)
    return settings if in_use or settings != Settings(timezone=settings.timezone) else None


def _is_sound(store: Store) -> bool:
    if not store.db.path.exists():
        return False
    try:
        store.open()
        store.db.check()
    except StoreError as error:
        if error.reason != "store_damaged":
            raise
        return False
    return True
