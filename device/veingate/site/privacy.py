"""What a person may ask for: their records, an end to consent, and erasure."""

from collections.abc import Sequence
from typing import Any

import msgspec

from veingate.progress import tracked
from veingate.site import authorisation, backup, ledger, log
from veingate.site.sharing import following
from veingate.site.site import Site
from veingate.store.keys import new_id
from veingate.store.people import Person, name_key

_SWEEP_DUE = "sweep_due"


def records(site: Site, name: str) -> dict[str, Any]:
    """Everything held about one person, bar the templates and code hashes themselves."""

    def when(at: float | None) -> str | None:
        return None if at is None else site.local(at).isoformat(timespec="seconds")

    with site.store.db.read():
        person = site.person(name)
        held = msgspec.structs.asdict(person)
        held |= {key: when(held[key]) for key in ("added_at", "standing_since", "last_entry_at")}
        if consent := person.consent:
            held["consent"] = msgspec.structs.asdict(consent) | {"given_at": when(consent.given_at)}
        hands = site.store.hands.of(person.id)
        return {
            "person": held.pop("name"),
            **held,
            "hands": [{"enrolled_at": when(hand.enrolled_at), "kind": hand.kind} for hand in hands],
            "codes": [{"opens_alone": code.alone} for code in site.store.codes.of(person.id)],
            "log": list(log.events(site, person=name)),
        }


def remove_hands(site: Site, name: str, *, by: str) -> list[backup.Taken]:
    """Withdraw consent. Membership and codes stay. Returns the backups that may hold the hands."""
    following.refuse_local_change(site)
    with ledger.taking_away(site):
        person = site.person(name)
        delete_hands(site, [(person, "requested")], by=by)
    finish_deleting(site)
    return backup.taken_since(site, person.added_at)


def erase(site: Site, name: str, *, by: str) -> list[backup.Taken]:
    """Delete a person, leaving an opaque id in the log. Returns the backups that hold them."""
    following.refuse_local_change(site)
    with ledger.taking_away(site):
        person = site.person(name)
        site.record("person_erased", person, by=by)
        _withdraw_authorisation(site, person)
        ledger.note(site, "erased", person.id)
        note_deleting(site)
    finish_deleting(site)
    return backup.taken_since(site, person.added_at)


def delete_hands(site: Site, whose: Sequence[tuple[Person, str]], *, by: str | None) -> None:
    """Each comes with a reason. Call inside `ledger.taking_away`, then call `finish_deleting`."""
    for person, reason in tracked(whose, "deleting hands"):
        _withdraw_authorisation(site, person)
        ledger.note(site, "hands_removed", person.id)
        site.record("hands_removed", person, by=by, reason=reason)
    if whose:
        site.store.models.drop_unused(site.model_kind)
        note_deleting(site)


def note_deleting(site: Site) -> None:
    """Call in the write that deletes, and call `finish_deleting` after it."""
    site.store.state.set(_SWEEP_DUE, new_id())


def finish_deleting(site: Site) -> None:
    """Clear the disk of what was deleted, even by a command that was killed halfway."""
    state = site.store.state
    if due := state.get(_SWEEP_DUE, str):
        site.store.sweep()
        with site.write():
            if state.get(_SWEEP_DUE, str) == due:  # Otherwise more was deleted meanwhile.
                state.delete(_SWEEP_DUE)


def _withdraw_authorisation(site: Site, person: Person) -> None:
    waiting = authorisation.pending(site)
    if waiting is None or name_key(waiting.name) == name_key(person.name):
        authorisation.withdraw(site)  # A lapsed one may name this person too.
