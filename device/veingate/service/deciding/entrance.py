"""The ways in: a hand, a code then a hand, a code alone, and a remote request."""

from collections.abc import Callable
from typing import Literal

from veingate.access.attempts import AttemptLimiter
from veingate.service.deciding.enrol_desk import EnrolDesk
from veingate.service.deciding.journal import Journal
from veingate.service.deciding.limits import Limits
from veingate.service.messages import Task, Verdict
from veingate.site import codes, entry
from veingate.site.site import Site

HAND_AFTER_CODE_SECONDS = 15
LATE_SECONDS = 2  # Whoever caused an older match or request may have walked away.
EXTRA_TIME_FACTOR = 3
# An open house is a chain of short releases, so it ends when this process does.
RENEW_SECONDS, OPEN_HOUSE_SECONDS = 1, 2.5

IDENTIFY, REFUSE = Task("identify"), Task("refuse")


class Entrance:
    def __init__(
        self,
        site: Site,
        journal: Journal,
        limits: Limits,
        desk: EnrolDesk,
        release: Callable[[Literal["grant", "open_house"], float], None],
    ) -> None:
        self.code_first = True  # Until the store says otherwise.
        self.claim: Task | None = None
        self._site, self._journal, self._limits, self._desk = site, journal, limits, desk
        self._release = release
        self._keyholders: set[str] = set()
        self._renew_at = 0.0

    @property
    def task(self) -> Task:
        return self.claim or (REFUSE if self.code_first or self._limits.hands.paused else IDENTIFY)

    def type_code(self, code: str, now: float) -> None:
        limiter, self.claim = self._limits.codes, None
        if refusal := self._closed() or ("too_many_attempts" if limiter.paused else None):
            self._journal.record("denied", reason=refusal, method="code")
        elif (claim := codes.look_up(self._site, code)) is None:
            limiter.fail(now)
            self._journal.record("denied", reason="unknown_code", method="code")
        elif claim.opens_alone:
            self._admit(entry.decide(self._site, claim.person.id), "code", limiter, now)
        elif refusal := entry.decide(self._site, claim.person.id).reason:
            self._journal.record("denied", claim.person, reason=refusal, method="code")
        else:
            self.claim = Task("verify", now, claim.person.id, claim.guess_chance)
            self._journal.tell("hint", reason="show_hand")

    def hear(self, verdict: Verdict, now: float) -> None:
        task, expected = verdict.task, self.task
        if task == REFUSE and self.code_first:
            self._journal.tell("hint", reason="code_first")
            return
        if task == self.claim:
            self.claim = None
        # A hand after a code counts with the codes, so a prankster at the camera cannot bar it.
        limiter = self._limits.codes if task.mode == "verify" else self._limits.hands
        method = "code_and_hand" if task.mode == "verify" else "hand"
        if task == REFUSE or limiter.paused:
            self._journal.record("denied", reason="too_many_attempts", method=method)
        elif verdict.person_id is None:
            limiter.fail(now)
            claimed = self._site.store.people.get(task.person_id) if task.person_id else None
            self._journal.record("denied", claimed, reason=verdict.reason, method=method)
        elif now - verdict.at > LATE_SECONDS or task not in (expected, IDENTIFY):
            self._journal.record("denied", reason="request_late", method=method)
        else:
            decision = entry.decide(self._site, verdict.person_id, verdict.hand_id)
            self._admit(decision, method, limiter, now)

    def unlock_remotely(self, by: str, *, age: float) -> str | None:
        if not self._site.settings.door.remote_unlock:
            refusal: str | None = "remote_unlock_off"
        else:
            refusal = self._closed() if abs(age) <= LATE_SECONDS else "request_late"
        if refusal is None:
            self._release("grant", self._site.settings.door.unlock_seconds)
        event = "denied" if refusal else "granted"
        self._journal.record(event, reason=refusal, by=by, method="remote")
        return refusal

    def step(self, now: float) -> None:
        if self.claim and now - self.claim.since >= HAND_AFTER_CODE_SECONDS:
            self.claim = None
            self._journal.record("denied", reason="no_hand_shown", method="code")
        if self._keyholders and now >= self._renew_at:
            self._renew_at = now + RENEW_SECONDS
            arrived, self._keyholders = self._keyholders, set()  # Stays empty if the store fails.
            self._keyholders = {p for p in arrived if entry.decide(self._site, p).open_house_until}
            if self._keyholders and not self._closed():
                self._release("open_house", OPEN_HOUSE_SECONDS)

    def _admit(
        self, decision: entry.Decision, method: str, limiter: AttemptLimiter, now: float
    ) -> None:
        person = decision.person
        if (refusal := decision.reason or self._closed()) or person is None:
            self._journal.record("denied", person, reason=refusal, method=method)
            return
        limiter.succeed()
        if self._desk.vouch(person, now, by_hand=method != "code"):
            return
        seconds = self._site.settings.door.unlock_seconds
        self._release("grant", seconds * EXTRA_TIME_FACTOR if person.extra_time else seconds)
        self._journal.record("granted", person, method=method)
        if decision.open_house_until:
            if not self._keyholders:
                self._journal.record("open_house", person)
            self._keyholders.add(person.id)

    def _closed(self) -> str | None:
        """Why nobody can be let in. The log must never say granted while the relay stays off."""
        troubles = self._journal.troubles
        if "fire" in troubles and self._site.settings.door.fire_state == "locked":
            return "fire"
        return next((each for each in ("store_damaged", "lock_silent") if each in troubles), None)
