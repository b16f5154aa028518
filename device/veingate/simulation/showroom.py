"""A throw-away door in real time, with rendered people who come to it when asked."""

import queue
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from veingate.errors import VeingateError
from veingate.service.protocol import Enrolment, Event
from veingate.simulation.demo import BY, CODE, MEMBER, NAME, STRANGER
from veingate.simulation.hands import render_hand
from veingate.simulation.live import LiveDoor, live_door
from veingate.site import authorisation, codes, enrolment, logins
from veingate.site.creation import create_site
from veingate.site.members import Members
from veingate.site.site import Site

ADMINISTRATOR = "admin-01"
SHOWN_SECONDS, AWAY_SECONDS = 1.5, 0.7


class Showroom:
    """Whoever the door is enrolling holds up a hand that it has never seen."""

    def __init__(self, site: Site, live: LiveDoor) -> None:
        self.site, self._live = site, live
        self.password = secrets.token_urlsafe(12)
        logins.add_administrator(site, ADMINISTRATOR, self.password, by=BY)
        self._hands = {NAME: MEMBER}
        self._new_hands, self._takes = count(STRANGER + 1), count(3)
        self._coming: queue.Queue[str] = queue.Queue(maxsize=1)
        self._reader = threading.Lock()  # Held while a visitor stands at the door.
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def names(self) -> list[str]:
        """Those whose hands are enrolled, or were."""
        return list(self._hands)

    def present(self, name: str) -> None:
        """Any other name is a stranger."""
        with suppress(queue.Full):
            self._coming.put_nowait(name)

    def invite(self) -> None:
        """Waits for the last visitor to leave, whose hand would count as the first placement."""
        with self._reader:
            name = authorisation.unused_name(self.site)
            allowed = authorisation.authorise(self.site, name, by=ADMINISTRATOR, consent=True)
            authorisation.offer(self.site, allowed)

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closed.is_set():
            if running := self._enrolment():
                self._enrol(running.person)
            with suppress(queue.Empty), self._reader:
                self._arrive(self._coming.get_nowait())
            self._closed.wait(0.05)

    def _arrive(self, name: str) -> None:
        if self.site.code_first:
            with self._live.acting() as rig:
                rig.type(self._code(name))
        self._show(self._hands.get(name, STRANGER))

    def _enrol(self, name: str) -> None:
        identity, before = next(self._new_hands), self.site.store.hands.all()
        while self._enrolment() and not self._closed.is_set():
            self._show(identity)
        if self.site.store.hands.all() != before:
            self._hands[name] = identity
            if self.site.code_first:
                with suppress(VeingateError):  # A visitor may have given that code away.
                    codes.give(self.site, name, self._code(name), by=BY)

    def _code(self, name: str) -> str:
        """A stranger has overheard the first member's."""
        return str(int(CODE) + self._hands.get(name, MEMBER) - MEMBER)

    def _show(self, identity: int) -> None:
        frame = render_hand(self.site.modality, identity, next(self._takes))
        for frames, seconds in (([frame], SHOWN_SECONDS), ([], AWAY_SECONDS)):
            with self._live.acting() as rig:
                rig.camera.show(frames)
            self._closed.wait(seconds)

    def _enrolment(self) -> Enrolment | None:
        with self._live.acting() as rig:
            return rig.door.state().enrolment


@contextmanager
def open_showroom(modality: str, listener: Callable[[Event], None]) -> Iterator[Showroom]:
    with (
        TemporaryDirectory(prefix="veingate-") as folder,
        closing(create_site(Path(folder), by=BY, modality=modality)) as site,
    ):
        members = Members(site)
        samples = [members.describe(render_hand(modality, MEMBER, take)) for take in range(3)]
        enrolment.enrol(members, authorisation.authorise(site, NAME, by=BY, consent=True), samples)
        if site.code_first:
            codes.give(site, NAME, CODE, by=BY)
        with live_door(site, listener) as live, closing(Showroom(site, live)) as showroom:
            yield showroom
