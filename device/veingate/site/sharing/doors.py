"""The doors that follow this site, and what each last confirmed."""

from msgspec import Struct

from veingate.site.sharing.cards import Card
from veingate.site.sharing.following import own_reader
from veingate.site.sharing.letters import Reader
from veingate.site.site import Site

DOORS = "doors"  # A name in the store's state.
SILENT_AFTER_S = 900


class Door(Struct, frozen=True):
    id: str  # Of this pairing, so that the ledger can end it for good.
    card: Card
    name: str
    reader: Reader | None = None
    generation: int | None = None
    heard_at: float | None = None
    receiving_hands: bool = False


def paired(site: Site) -> list[Door]:
    withdrawn = site.store.ledger.subjects("withdrawn")
    return [door for door in _kept(site) if door.id not in withdrawn]


def update(site: Site, door: Door) -> None:
    with site.write():
        site.store.state.set(DOORS, [door if old.id == door.id else old for old in _kept(site)])


def state(site: Site, door: Door) -> str:
    if door.heard_at is None:
        return "never_heard"
    if door.generation != site.store.state.generation:
        return "behind"
    if site.now().at - door.heard_at > SILENT_AFTER_S:
        return "silent"
    return "receiving_hands" if door.receiving_hands else "up_to_date"


def needs_own_enrolment(site: Site, door: Door) -> bool:
    return door.reader is not None and not own_reader(site).fits(door.reader)


def _kept(site: Site) -> list[Door]:
    return site.store.state.get(DOORS, list[Door]) or []
