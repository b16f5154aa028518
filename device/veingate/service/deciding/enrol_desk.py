"""Door's side of an enrolment: who authorised it, and when it starts and ends."""

from functools import partial

from msgspec import msgpack

from veingate.access.enrol_flow import PLACEMENTS, EnrolFlow
from veingate.service.clerk import Clerk
from veingate.service.deciding.journal import Journal
from veingate.service.messages import EnrolmentEnded, Placed, Task
from veingate.service.protocol import Enrolment
from veingate.site import authorisation
from veingate.site.authorisation import Authorisation
from veingate.site.sharing import following
from veingate.site.site import Site
from veingate.store.people import Person

BLOCKERS = ("tamper", "storage_failed", "store_damaged")


class EnrolDesk:
    def __init__(self, site: Site, journal: Journal, clerk: Clerk) -> None:
        self.flow = EnrolFlow()
        self.task: Task | None = None
        self._site, self._journal, self._clerk = site, journal, clerk
        self._name = ""
        self._spent: Authorisation | None = None

    @property
    def progress(self) -> Enrolment | None:
        placements = self.flow.placements
        needed = max(PLACEMENTS, placements + 1)
        return Enrolment(self._name, placements, needed) if self.task else None

    def press(self, now: float) -> None:
        refusal = self.start(now)
        if refusal == "not_authorised" and self.flow.phase == "idle":
            self.flow.enter("waiting_for_administrator", now)
            self._journal.record("enrolment_requested")
            self._journal.tell("hint", reason="administrator_needed")
        elif refusal in BLOCKERS:
            self._journal.record("denied", reason=refusal, method="enrolment")

    def start(self, now: float) -> str | None:
        """Take up the authorisation that waits in the store, or say why not."""
        if refusal := self._blocker() or (self.task and "enrolment_running"):
            return refusal
        waiting = authorisation.pending(self._site)
        if waiting is None or waiting == self._spent:
            return "not_authorised"
        self._spent = waiting  # The store forgets it too, but that write may have to wait.
        self._clerk.submit(partial(self._withdraw, waiting))
        self._begin(waiting, now, new_hand=False)
        return None

    def vouch(self, person: Person, now: float, *, by_hand: bool) -> bool:
        """Whether this person's arrival authorised an enrolment, in place of opening the door."""
        if self.flow.phase != "waiting_for_administrator" or not person.administrator:
            return False
        if following.current(self._site):  # Only the managing site adds people.
            self.cancel("not_authorised", now)
            return True
        name = authorisation.unused_name(self._site)
        given = authorisation.authorise(self._site, name, by=person.name, consent=True)
        self._begin(given, now, new_hand=by_hand)
        return True

    def hear(self, message: Placed | EnrolmentEnded, now: float) -> None:
        if isinstance(message, EnrolmentEnded):  # It counts even if a cancellation crossed it.
            self._journal.tell(
                "denied" if message.reason else "enrolled", message.name, reason=message.reason
            )
            if message.task == self.task:
                self._end(now)
        elif message.task == self.task:
            self.flow.placements = message.placements
            self._journal.tell("hint", reason="place_again")

    def step(self, now: float) -> None:
        if self.flow.phase != "idle" and (reason := self._blocker() or self.flow.lapse(now)):
            self.cancel(reason, now)

    def cancel(self, reason: str, now: float) -> None:
        if self.flow.phase != "idle":
            self._end(now)
            self._journal.record("denied", reason=reason, method="enrolment")

    def _begin(self, given: Authorisation, now: float, *, new_hand: bool) -> None:
        self.flow.enter("enrolling", now)
        self.task = Task("enrol", now, authorisation=msgpack.encode(given), new_hand=new_hand)
        self._name = given.name
        self._journal.record("enrolment_started", by=given.by)
        self._journal.tell("hint", reason="show_hand")

    def _end(self, now: float) -> None:
        self.flow.enter("idle", now)
        self.task, self._name = None, ""

    def _blocker(self) -> str | None:
        return next((reason for reason in BLOCKERS if reason in self._journal.troubles), None)

    def _withdraw(self, spent: Authorisation) -> None:
        with self._site.write():
            if authorisation.pending(self._site) in (spent, None):
                authorisation.withdraw(self._site)
