"""Adding people, changing their terms, and banning them."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from veingate.access.rights import membership_refusal
from veingate.errors import VeingateError
from veingate.site import groups, ledger
from veingate.site.names import clean_name
from veingate.site.sharing import following
from veingate.site.site import Site
from veingate.store.keys import new_id
from veingate.store.people import Person

TERMS = ("starts", "until", "groups", "doors", "administrator", "extra_time")


class Listed(Struct, frozen=True, gc=False):
    person: Person
    state: str  # "active", or the reason why the person is not a member today.
    hands: int
    codes: int


def listing(site: Site, search: str = "", limit: int = -1, offset: int = 0) -> list[Listed]:
    store = site.store
    with store.db.read():
        today = site.local(site.now().at).date()
        hands, codes = store.hands.counts(), store.codes.counts()
        return [
            Listed(person, state(person, today), hands[person.id], codes[person.id])
            for person in store.people.search(search, limit, offset)
        ]


def listed(site: Site, person: Person) -> Listed:
    today, store = site.local(site.now().at).date(), site.store
    hands, codes = store.hands.of(person.id), store.codes.of(person.id)
    return Listed(person, state(person, today), len(hands), len(codes))


def state(person: Person, today: date) -> str:
    return membership_refusal(person.standing, person.starts, person.until, today) or "active"


def add(site: Site, name: str, *, by: str, **terms: Any) -> Person:
    """Add a person with no way in yet. `terms` are the fields of `Person` named in `TERMS`."""
    following.refuse_local_change(site)
    name = clean_name(name)
    with site.write():
        if known := site.store.people.named(name):
            raise VeingateError(f"{known.name} is already here. Use `veingate people set`.")
        person = with_terms(site, Person(new_id(), name, site.now().at), terms)
        site.store.people.put(person)
        site.record("person_added", person, by=by, **terms)
    return person


def change(site: Site, name: str, *, by: str, **terms: Any) -> Person:
    """Change some of a person's `TERMS`. A ban stays as it is."""
    following.refuse_local_change(site)
    with site.write():
        before = site.person(name)
        person = with_terms(site, before, terms)
        if person != before:
            site.store.people.put(person)
            site.record("person_changed", person, by=by, **terms)
    return person


def rename(site: Site, name: str, new_name: str, *, by: str) -> Person:
    following.refuse_local_change(site)
    with site.write():
        old = site.person(name)
        person = replace(old, name=clean_name(new_name), former_names=(*old.former_names, old.name))
        if (known := site.store.people.named(person.name)) and known.id != person.id:
            raise VeingateError(f"Somebody is already called {known.name}. Choose another name.")
        site.store.people.put(person)
        site.record("person_renamed", person, by=by)
    return person


def revoke(site: Site, name: str, *, by: str) -> Person:
    """End a membership. Every hand and code stops working, and retention deletes the hands."""
    following.refuse_local_change(site)
    with ledger.taking_away(site):
        person = site.person(name)
        if person.standing != "revoked":
            ledger.note(site, "revoked", person.id)
            site.record("person_revoked", person, by=by)
        return site.person(name)


def suspend(site: Site, name: str, *, by: str) -> Person:
    """Keep a member out for now. Their hands are kept."""
    following.refuse_local_change(site)
    with ledger.taking_away(site):
        person = site.person(name)
        if person.standing not in ("revoked", "suspended"):
            ledger.note(site, "suspended", person.id)
            site.record("person_suspended", person, by=by)
        return site.person(name)


def reinstate(site: Site, name: str, *, by: str) -> Person:
    following.refuse_local_change(site)
    with site.write():
        person = site.person(name)
        if person.standing != "active":
            since = max(site.now().at, person.standing_since or 0)  # Other doors go by the order.
            person = replace(person, standing="active", standing_since=since)
            site.store.people.put(person)
            site.record("person_reinstated", person, by=by)
    return person


def with_terms(site: Site, person: Person, terms: dict[str, Any]) -> Person:
    """The person as they would be on these terms, once checked. Saves nothing."""
    if unknown := terms.keys() - TERMS:
        raise TypeError(f"not terms of membership: {sorted(unknown)}")
    person = replace(person, **terms)
    if person.starts and person.until and person.starts > person.until:
        raise VeingateError(
            f"{person.name} would start on {person.starts}, after their last day, {person.until}. "
            "Change one of the dates."
        )
    return replace(
        person,
        groups=_distinct(groups.named(site, name).name for name in person.groups),
        doors=None if person.doors is None else _distinct(map(clean_name, person.doors)),
    )


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))
