"""The managing site's side: announce each change, and answer each door's questions."""

import time
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from veingate.site import entry
from veingate.site.sharing import doors
from veingate.site.sharing.channel import Channel
from veingate.site.sharing.doors import Door
from veingate.site.sharing.following import own_reader
from veingate.site.sharing.letters import Ask, Cursor, Letter, Notice, Record, Reply
from veingate.site.site import Site
from veingate.store.files import StoreError
from veingate.store.keys import new_id

Post = Callable[[str, type[Letter], bytes], None]  # The following site's id, the kind, the letter.

TOMBSTONES_IN_A_NOTICE = 1000
TEMPLATE_BYTES_IN_A_REPLY = 2_000_000  # A revocation waits for one reply at most.
REMEMBER_EVERY_S = 300  # Spares the card a write for every sign of life.


class Manager:
    def __init__(self, site: Site, post: Post) -> None:
        self._site, self._post = site, post
        self._run = new_id()
        self._announced: int | None = None
        self._doors: dict[str, Door] = {}
        self._last_reply: dict[str, float] = {}

    def reconnected(self) -> None:
        self._announced = None

    def step(self) -> None:
        store = self._site.store
        if (generation := store.state.generation) == self._announced:
            return
        self._doors = {door.card.site: door for door in doors.paired(self._site)}
        notice = Notice(store.ledger.after(len(store.ledger) - TOMBSTONES_IN_A_NOTICE))
        for door in self._doors.values():
            self._post(door.card.site, Notice, Channel(self._site, door.card).seal(notice))
        self._announced = generation

    def hear(self, sender: str, sealed: bytes) -> None:
        self.step()  # The door may have been removed a moment ago.
        if (door := self._doors.get(sender)) is None:
            return  # It follows another site on the same broker.
        channel = Channel(self._site, door.card)
        ask = channel.open(sealed, Ask)
        since = ask.since if ask.since and ask.since.run == self._run else None
        self._post(sender, Reply, channel.seal(self._reply(ask, since)))
        if since and ask.last_reply > self._last_reply.get(sender, 0):
            self._last_reply[sender] = ask.last_reply
            self._note_confirmation(door, ask, since)
            self._note_entries(ask.entries)

    def _reply(self, ask: Ask, since: Cursor | None) -> Reply:
        site, store = self._site, self._site.store
        with store.db.read():
            changed = store.people.changed_since(since.generation if since else -1)
            everybody = len(changed) == len(store.people)  # So too after a restore.
            return Reply(
                nonce=ask.nonce,
                made_at=time.monotonic(),
                cursor=Cursor(self._run, store.state.generation, len(store.ledger)),
                reader=own_reader(site),
                code_key=store.codes.key.secret,
                groups=list(store.groups.all().values()),
                holidays=entry.holidays(site),
                tombstones=store.ledger.after(since.tombstones if since and not everybody else 0),
                records=[
                    Record(person, store.codes.hashes_of(person.id), store.hands.of(person.id))
                    for person in changed
                ],
                everybody=everybody,
                templates=self._templates(ask.hands),
            )

    def _templates(self, hand_ids: list[str]) -> dict[str, list[bytes]]:
        hands, found, size = self._site.store.hands, {}, 0
        for hand in filter(None, map(hands.get, hand_ids)):
            with suppress(StoreError):  # One damaged hand must not hold up everything else.
                found[hand.id] = hands.templates(hand)
                size += sum(map(len, found[hand.id]))
            if size > TEMPLATE_BYTES_IN_A_REPLY:
                break
        return found

    def _note_confirmation(self, door: Door, ask: Ask, since: Cursor) -> None:
        heard_at = self._site.now().at - (time.monotonic() - ask.last_reply)
        confirmed = replace(
            door,
            name=ask.name,
            reader=ask.reader,
            generation=since.generation,
            receiving_hands=bool(ask.hands),
        )
        if confirmed != door or abs(heard_at - (door.heard_at or 0)) > REMEMBER_EVERY_S:
            confirmed = replace(confirmed, heard_at=heard_at)
            doors.update(self._site, confirmed)
            self._doors[door.card.site] = confirmed

    def _note_entries(self, entries: dict[str, float]) -> None:
        if not entries:
            return
        people, now = self._site.store.people, self._site.now().at
        with self._site.write():
            for person in filter(None, map(people.get, entries)):
                if (at := min(entries[person.id], now)) > (person.last_entry_at or 0):
                    people.note_entry(person, at)
