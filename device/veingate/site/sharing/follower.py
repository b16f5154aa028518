"""A following door's side: ask what changed, until the copy is whole."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from veingate.site import privacy
from veingate.site.sharing import following
from veingate.site.sharing.channel import Channel
from veingate.site.sharing.copy import Copy
from veingate.site.sharing.following import Following
from veingate.site.sharing.letters import Ask, Notice, Reply
from veingate.site.sharing.manager import REMEMBER_EVERY_S, Post
from veingate.site.site import Site

ASK_EVERY_S = 10
FIRST_RETRY_S, LONGEST_RETRY_S = 2, 30
SOONEST_RETRY_S = 0.5
HANDS_IN_AN_ASK = 64
REPORT_ENTRIES_EVERY_S = 3600


@dataclass
class _Question:
    ask: Ask
    first_asked: float  # An answer is only known to be newer than this.
    last_asked: float
    patience_s: float = FIRST_RETRY_S
    overtaken: bool = False  # By a notice, so the answer may be out of date already.


class Follower:
    """Times are monotonic. `in_background` runs work that may have to wait for a backup."""

    def __init__(
        self, site: Site, post: Post, in_background: Callable[[Callable[[], None]], None]
    ) -> None:
        self._site, self._post, self._in_background = site, post, in_background
        self._copy = Copy(site)
        self._question: _Question | None = None
        self._last_reply = 0.0
        self._ask_at = self._report_at = float("-inf")
        self._counted_to: float | None = None

    def reconnected(self) -> None:
        self._ask_at = float("-inf")

    def step(self, now: float) -> None:
        if (state := following.current(self._site)) is None:
            self._question = self._counted_to = None
            return
        self._count_silence(state, now)
        if not self._copy.is_current(state):
            self._copy, self._question, self._ask_at = Copy(self._site), None, now
        if now < self._ask_at:
            return
        question = self._question = self._question or _Question(self._ask(now), now, now)
        question.last_asked, self._ask_at = now, now + question.patience_s
        question.patience_s = min(2 * question.patience_s, LONGEST_RETRY_S)
        self._post(self._site.id, Ask, Channel(self._site, state.manager).seal(question.ask))

    def hear_notice(self, sealed: bytes, now: float) -> None:
        if (state := following.current(self._site)) is None:
            return
        notice = Channel(self._site, state.manager).open(sealed, Notice)
        if self._copy.take_away(notice.tombstones):
            self._question = None  # Its answer could give back what was just taken away.
            self._sweep()
        if self._question:
            self._question.overtaken = True
            self._ask_at = min(self._ask_at, self._question.last_asked + SOONEST_RETRY_S)
        else:
            self._ask_at = now

    def hear_reply(self, sealed: bytes, now: float) -> None:
        if (state := following.current(self._site)) is None:
            return
        reply, question = Channel(self._site, state.manager).open(sealed, Reply), self._question
        if question is None or reply.nonce != question.ask.nonce:
            return  # A second answer to a question that was repeated, or a replay.
        waited_s = now - question.first_asked
        heard_at = self._site.now().at - waited_s
        moved = reply.cursor != question.ask.since or bool(reply.templates)
        if moved or state.unheard_s or abs(heard_at - (state.heard_at or 0)) > REMEMBER_EVERY_S:
            unheard_s = waited_s if waited_s > REMEMBER_EVERY_S else 0
            self._copy.take(reply, state.manager, heard_at=heard_at, unheard_s=unheard_s)
            self._sweep()
        again = moved or question.overtaken or waited_s > ASK_EVERY_S
        self._ask_at = now if again else now + ASK_EVERY_S
        self._question, self._last_reply, self._counted_to = None, reply.made_at, now

    def _ask(self, now: float) -> Ask:
        site, since, entries = self._site, self._copy.cursor, {}
        if since and now >= self._report_at:
            self._report_at = now + REPORT_ENTRIES_EVERY_S
            entries = {p.id: p.last_entry_at for p in site.store.people.search() if p.last_entry_at}
        return Ask(
            nonce=secrets.token_bytes(16),
            name=site.settings.name,
            reader=self._copy.reader,
            since=since,
            last_reply=self._last_reply,
            hands=self._copy.missing_hands(HANDS_IN_AN_ASK),
            entries=entries,
        )

    def _count_silence(self, state: Following, now: float) -> None:
        if self._counted_to is None:
            self._counted_to = now
        elif (silence_s := now - self._counted_to) > REMEMBER_EVERY_S:
            following.update(self._site, unheard_s=state.unheard_s + silence_s)
            self._counted_to = now

    def _sweep(self) -> None:
        self._in_background(lambda: privacy.finish_deleting(self._site))
