"""Taking rights away so that no restore gives them back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from veingate.errors import VeingateError
from veingate.site.settings import Settings
from veingate.site.site import Site
from veingate.store.keys import new_id
from veingate.store.ledger import Act, Tombstone, extend_copy

LEDGER_FILE = "ledger.jsonl"


@contextmanager
def taking_away(site: Site) -> Iterator[None]:
    """Like `site.write`, and then brings the ledger's copies up to date."""
    nested = site.store.db.writing
    with site.write():
        yield
    if not nested:  # A copy must never hold an act that may yet be rolled back.
        update_copies(site)


def note(site: Site, act: Act, person_id: str = "") -> None:
    """Do `act` and write it in the ledger."""
    replay(site, [Tombstone(new_id(), site.id, site.now().at, act, person_id)])


def replay(site: Site, tombstones: Iterable[Tombstone]) -> int:
    """Carry out the acts that this store has not seen. Returns how many people they touched."""
    store, touched, erased = site.store, set(), set()
    with site.write():
        for tombstone in tombstones:
            if tombstone.act == "withdrawn":
                store.logins.delete(tombstone.person)
            if not store.ledger.add(tombstone) or not (
                person := store.people.get(tombstone.person)
            ):
                continue
            touched.add(person.id)
            match tombstone.act:
                case "erased":
                    erased.add(person.id)
                    continue
                case "revoked" | "suspended" as ban if person.standing != "revoked":
                    person = replace(person, standing=ban, standing_since=tombstone.at)
                case "left" if person.standing == "active":
                    person = replace(person, standing="left", standing_since=tombstone.at)
                case "hands_removed":
                    store.hands.delete_all_of(person.id)
                    person = replace(person, consent=None)
                case "codes_removed":
                    store.codes.delete_all_of(person.id)
            store.people.put(person)
        if erased:  # All at once, since it rewrites whole tables.
            store.delete_people(erased)
    return len(touched)


def copies(folder: Path, settings: Settings) -> list[Path]:
    mirror = settings.backup.ledger_mirror
    return [folder / LEDGER_FILE, *([folder / mirror] if mirror else [])]


def update_copies(site: Site) -> None:
    """A missing mirror must not stop a revocation, so it is a warning here and in `status`."""
    if site.rehearsal:
        return
    with site.write():
        tombstones = site.store.ledger.all()
        for path in copies(site.folder, site.settings):
            try:
                extend_copy(path, tombstones)
            except (OSError, VeingateError) as error:
                import logging  # Slow to import, and rarely needed.

                logging.getLogger(__name__).warning("The ledger %s is behind: %s", path, error)
