"""PINs and card numbers. A long one opens alone; a short one only says whose hand comes next."""

import math
from dataclasses import dataclass

from veingate.errors import VeingateError
from veingate.site import ledger
from veingate.site.sharing import following
from veingate.site.site import Site
from veingate.store.credentials import Code
from veingate.store.people import Person

SHORTEST, LONGEST = 4, 32
_CODES_PLANNED_FOR = 10_000  # So that a code given today is still long enough as the site grows.
_RUNS = ("0123456789" * 5, "9876543210" * 5)


@dataclass(frozen=True)
class Claim:
    """Whom a typed code names."""

    person: Person
    opens_alone: bool
    guess_chance: float  # That one guess of this length names anybody at all.


def look_up(site: Site, typed: str) -> Claim | None:
    """None for an unknown code. A claim is not a grant: ask `entry.decide`."""
    code, store = _plain(typed), site.store
    with store.db.read():
        found = store.codes.find(code)
        if found is None or (person := store.people.get(found.person_id)) is None:
            return None
        needs_hand = site.code_first and bool(
            store.hands.of(person.id) or following.awaits_hand(site, person)
        )
        alone = found.alone and len(code) >= shortest_alone(site) and not needs_hand
        return Claim(person, alone, guess_chance(site, len(code)))


def guess_chance(site: Site, length: int = SHORTEST) -> float:
    return min(1.0, max(len(site.store.codes), 1) / 10.0**length)


def shortest_alone(site: Site) -> int:
    """The length at which one guess hits anybody's code less often than `false_accept`."""
    codes = max(len(site.store.codes), _CODES_PLANNED_FOR)
    return math.ceil(round(math.log10(codes / site.settings.door.false_accept), 6))


def give(site: Site, name: str, typed: str, *, by: str, with_hand: bool = False) -> bool:
    """Give a person one more code. Returns whether it is of the kind that opens alone."""
    following.refuse_local_change(site)
    code = _plain(typed)
    if not (SHORTEST <= len(code) <= LONGEST and code.isascii() and code.isalnum()):
        raise VeingateError(f"A code needs {SHORTEST} to {LONGEST} digits or letters, and no more.")
    with site.write():
        person = site.person(name)
        known = site.store.codes.find(code)
        if known and known.person_id != person.id:
            raise VeingateError("Somebody else has that code. Choose another.")
        alone = not with_hand and len(code) >= shortest_alone(site)
        if alone and (len(set(code)) <= 2 or any(code in run for run in _RUNS)):
            raise VeingateError(
                "That code is among the first a stranger would try. Choose another."
            )
        site.store.codes.add(code, Code(person.id, alone))
        site.store.people.put(person)
        site.record("code_added", person, by=by, opens_alone=alone)
    return alone


def has(site: Site, person: Person, typed: str) -> bool:
    known = site.store.codes.find(_plain(typed))
    return known is not None and known.person_id == person.id


def remove_all(site: Site, name: str, *, by: str) -> None:
    """For a lost card or an overheard PIN."""
    following.refuse_local_change(site)
    with ledger.taking_away(site):
        person = site.person(name)
        ledger.note(site, "codes_removed", person.id)
        site.record("codes_removed", person, by=by)


def _plain(typed: str) -> str:
    return "".join(typed.replace("-", " ").replace(":", " ").split()).upper()
