"""A following door's copy of the people. Each reply is saved whole or not at all."""

from itertools import islice

from msgspec.structs import replace

from veingate.site import entry, ledger, privacy
from veingate.site.sharing import following
from veingate.site.sharing.cards import Card
from veingate.site.sharing.following import SHARED, Following
from veingate.site.sharing.letters import Cursor, Record, Reply
from veingate.site.site import Site
from veingate.store.credentials import Hand
from veingate.store.keys import Key
from veingate.store.ledger import Tombstone
from veingate.store.people import Person


class Copy:
    """Starts without a cursor, so each run begins by comparing everybody with the manager's."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.reader = following.own_reader(site)
        self.cursor: Cursor | None = None
        self._missing: dict[str, Hand] = {}  # By the manager's id.

    def is_current(self, state: Following) -> bool:
        """False once a restore, a new pairing or another model has changed the store under it."""
        same_place = self.cursor is None or self.cursor == state.cursor
        return same_place and self.reader == following.own_reader(self._site)

    def missing_hands(self, limit: int) -> list[str]:
        return list(islice(self._missing, limit))

    def take_away(self, tombstones: list[Tombstone]) -> bool:
        """Carry out the manager's bans and deletions. Returns whether any was new."""
        site = self._site
        known = site.store.ledger.ids() if tombstones else set()
        # As this site's own, so that they outlive a restore here too.
        new = [replace(each, site=site.id) for each in tombstones if each.id not in known]
        if not new:
            return False
        with ledger.taking_away(site):
            for tombstone in new:
                if person := site.store.people.get(tombstone.person):
                    site.record("taken_away_by_manager", person, act=tombstone.act)
                    if tombstone.act in ("erased", "hands_removed"):
                        privacy.note_deleting(site)
            ledger.replay(site, new)
        return True

    def take(self, reply: Reply, manager: Card, *, heard_at: float, unheard_s: float) -> None:
        site = self._site
        self.take_away(reply.tombstones)
        with site.write():
            state = following.current(site)
            if state is None or state.manager != manager or not self.is_current(state):
                return
            self._take_rules(reply)
            missing = self._take_people(reply)
            for hand_id in reply.templates.keys() & missing.keys():
                site.store.hands.add(missing.pop(hand_id), reply.templates[hand_id])
            following.update(
                site,
                reader=reply.reader,
                cursor=reply.cursor,
                heard_at=heard_at,
                unheard_s=unheard_s,
            )
        self.cursor, self._missing = reply.cursor, missing

    def _take_rules(self, reply: Reply) -> None:
        store = self._site.store
        if store.codes.key.secret != reply.code_key:
            store.codes.share_key(Key(reply.code_key))
        if (groups := list(store.groups.all().values())) != reply.groups:
            for group in groups:
                store.groups.delete(group.name)
            for group in reply.groups:
                store.groups.put(group)
        if entry.holidays(self._site) != reply.holidays:
            store.state.set("holidays", reply.holidays)

    def _take_people(self, reply: Reply) -> dict[str, Hand]:
        """Returns the hands whose templates are still to come."""
        site, store = self._site, self._site.store
        if not (reply.records or reply.everybody):
            return dict(self._missing)
        generation, erased = store.state.generation, store.ledger.subjects("erased")
        records = {each.person.id: each for each in reply.records if each.person.id not in erased}
        held = store.people.search() if reply.everybody else map(store.people.get, records)
        before = {person.id: person for person in held if person}
        if gone := before.keys() - records.keys():
            store.delete_people(gone)
            privacy.note_deleting(site)
        for person_id in before.keys() & records.keys():
            if before[person_id].name != records[person_id].person.name:
                store.people.delete(person_id)  # For now: somebody else may have taken the name.
        kinds = store.models.kinds() if self.reader.same_optics(reply.reader) else set()
        missing = {} if reply.everybody else self._missing
        missing = {id_: hand for id_, hand in missing.items() if hand.person_id not in records}
        for person_id, record in records.items():
            missing |= self._take_record(record, before.get(person_id), kinds)
        if store.state.generation != generation:
            site.record("people_received", compared=len(records), deleted=len(gone))
        return missing

    def _take_record(
        self, record: Record, before: Person | None, kinds: set[str]
    ) -> dict[str, Hand]:
        store, person = self._site.store, record.person
        held = {hand.id for hand in store.hands.of(person.id)} if before else set()
        shared = {hand.id: hand._replace(id=SHARED + hand.id) for hand in record.hands}
        shared = {id_: hand for id_, hand in shared.items() if hand.kind in kinds}
        own = {id_ for id_ in held if not id_.startswith(SHARED)}
        for hand_id in held - own - {hand.id for hand in shared.values()}:
            store.hands.delete(hand_id)
        if (store.codes.hashes_of(person.id) if before else []) != record.codes:
            store.codes.replace_hashes(person.id, record.codes)
        if before:
            consent = before.consent if own else person.consent
            person = replace(person, last_entry_at=before.last_entry_at, consent=consent)
            person = _keeping_ban(person, before)
        if person != before:
            store.people.put(person)
        return {id_: hand for id_, hand in shared.items() if hand.id not in held}


def _keeping_ban(person: Person, before: Person) -> Person:
    """Only a later reinstatement lifts a ban, not a manager restored from an older backup."""
    if before.standing != "active" and (person.standing_since or 0) < (before.standing_since or 0):
        return replace(person, standing=before.standing, standing_since=before.standing_since)
    return person
