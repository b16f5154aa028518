"""The moment of a grant: a person's rights, read from the store as it is now."""

from dataclasses import dataclass
from datetime import date

from veingate.access.rights import Allowance, Rights, open_house_end, refusal
from veingate.access.schedule import Hours
from veingate.site.sharing import following
from veingate.site.site import Site
from veingate.store.people import Person, name_key


@dataclass(frozen=True)
class Decision:
    person: Person | None
    reason: str | None  # None grants; else "unknown_hand", "list_stale" or in `rights.REASONS`.
    open_house_until: float | None = None  # A keyholder came: the door may stay unlocked so long.


def decide(site: Site, person_id: str, hand_id: str | None = None) -> Decision:
    """`hand_id` is the hand that matched, which may have been deleted since."""
    store = site.store
    with store.db.read():
        person = store.people.get(person_id)
        if person is None or hand_id not in (None, *(h.id for h in store.hands.of(person_id))):
            return Decision(None, "unknown_hand")
        rights, now, closed = _rights(site, person), site.now(), holidays(site)
        stale = following.is_stale(site)
    local = site.local(now.at)
    end = open_house_end(rights, local, closed, trusted=now.trusted)
    reason = refusal(rights, local, closed, trusted=now.trusted)
    if stale:
        return Decision(person, reason or "list_stale")
    return Decision(person, reason, end.timestamp() if end else None)


def holidays(site: Site) -> list[date]:
    return site.store.state.get("holidays", list[date]) or []


def _rights(site: Site, person: Person) -> Rights:
    def covers_this_door(doors: tuple[str, ...] | None) -> bool:
        return doors is None or name_key(site.settings.name) in map(name_key, doors)

    if not covers_this_door(person.doors):
        allowances = []
    elif not person.groups:
        allowances = [Allowance()]
    else:
        allowances = [
            Allowance(_hours(group.hours), _hours(group.open_house))
            for group in site.store.groups.all().values()
            if group.name in person.groups and covers_this_door(group.doors)
        ]
    return Rights(person.standing, person.starts, person.until, allowances)


def _hours(text: str | None) -> Hours | None:
    return None if text is None else Hours.parse(text)
