"""Capture: the camera, the LEDs and the models. It answers once a hand, and grants nothing."""

from collections.abc import Callable
from functools import partial

from veingate.access.presentation import TRIES, Presentation
from veingate.hardware.camera import Camera
from veingate.hardware.gpio import Gpio
from veingate.recognition.burst import Burst
from veingate.recognition.sighting import Sighting
from veingate.service import messages
from veingate.service.damage import damage_to_the_store
from veingate.service.links import Link
from veingate.service.messages import REPORT_SECONDS, Task
from veingate.service.pins import OUTPUTS_OF, Pins
from veingate.service.seeing.enrol_session import EnrolSession
from veingate.service.seeing.eye import Eye, Glance
from veingate.service.seeing.views import view_of
from veingate.service.seeing.window import Window
from veingate.site.door_settings import WiringSettings
from veingate.site.members import Answer, Members
from veingate.site.site import Site
from veingate.store.files import StoreError


class Capture:
    def __init__(
        self,
        site: Site,
        gpio: Gpio,
        wiring: WiringSettings,
        open_camera: Callable[[], Camera],
        door: Link,
        monotonic: Callable[[], float],
        *,
        background: bool,
    ) -> None:
        self._site, self._door, self._monotonic = site, door, monotonic
        self._pins = Pins(gpio, wiring, OUTPUTS_OF["capture"])
        self._window = Window(site, background=background)
        self._new_eye = partial(
            Eye, open_camera, self._pins.set_all, site.settings.camera.exposure_us, monotonic
        )
        self.eye: Eye | None = None
        self._members: Members | None = None
        self._store_troubles: dict[str, str] = {}
        self._task: Task | None = None
        self._watched = False
        self._presentation: Presentation | None = None
        self._glimpse: Presentation | None = None  # Paces the hints for a fist or half a hand.
        self._burst = Burst()
        self._reason: str | None = None  # Why the presentation's latest search failed.
        self._session: EnrolSession | None = None
        self._reported: dict[str, str] | None = None
        self._report_at = float("-inf")

    def step(self, now: float) -> None:
        for message in self._door.receive():
            if isinstance(message, messages.Orders):
                self._obey(message)
        due = now >= self._report_at
        try:
            if due:
                self._report_at = now + REPORT_SECONDS
                self._refresh()
            if self._members is not None and self.eye:
                self._watch(self._members, self.eye, now)
        except StoreError as error:
            self._store_troubles = {error.reason: str(error)}
            self._pins.set_all(False)
            self._close_eye()
        troubles = self.eye.troubles | self._window.troubles if self.eye else self._store_troubles
        # Say nothing until the camera has shown whether it works.
        known = self._reported is not None or troubles or (self.eye and self.eye.feed.live)
        if known and (due or troubles != self._reported):
            self._reported = troubles
            self._door.send(messages.CaptureStatus(troubles))
        self._window.step(now)

    def close(self) -> None:
        self._pins.close()
        self._window.close()
        self._close_eye()

    def _close_eye(self) -> None:
        eye, self.eye = self.eye, None
        if eye:
            eye.feed.close()

    def _refresh(self) -> None:
        """Load new hands now, so that the next search need not."""
        with damage_to_the_store():
            if self._members is None:
                self._members = Members(self._site, tries=TRIES)
            self._members.refresh()
        self.eye = self.eye or self._new_eye(self._members.recognizer, self._window.load())

    def _obey(self, orders: messages.Orders) -> None:
        task, self._watched = orders.task, orders.watched
        if task == self._task:
            return
        self._give_up()
        if task.mode in ("verify", "enrol") and not task.new_hand:
            self._presentation = None  # A hand that is already waiting counts as a new one.
        self._task = task
        self._session = EnrolSession(task) if task.mode == "enrol" else None

    def _watch(self, members: Members, eye: Eye, now: float) -> None:
        presentation = self._presentation
        if eye.recognizer is not members.recognizer:
            eye.recognizer = members.recognizer
            self._burst.clear()
        undecided = presentation is not None and not presentation.decided
        glance = eye.step(now, attentive=undecided)
        if glance is not None and glance.reason is not None:
            self._burst.clear()
        if glance is not None and self._watched:
            self._door.send(view_of(glance))
        if glance is not None and glance.sighting.present:
            if presentation is None:
                presentation = self._presentation = Presentation(now)
                self._burst.clear()
                self._window.new_hand()
            presentation.see(now)
            if self._task is not None and not presentation.decided:
                self._consider(members, self._task, presentation, glance, now)
            return
        if glance is not None:
            self._coax(glance.sighting, now)
        if glance is not None and self._session:
            self._session.placements.hand_left()
        # Only a picture of the empty scene, or a fault, ends it: a slow camera must not.
        if presentation and (glance or eye.feed.troubles) and presentation.is_over(now):
            if undecided and presentation.hinted and not (presentation.tries or self._session):
                self._door.send(messages.Hint("poor_image"))
            self._give_up()
            self._presentation = None

    def _coax(self, sighting: Sighting, now: float) -> None:
        """A glimpse starts no presentation: clutter that passed for one would never end it."""
        if self._glimpse and self._glimpse.is_over(now):
            self._glimpse = None
        if sighting.glimpsed and sighting.reason and not self._presentation:
            self._glimpse = self._glimpse or Presentation(now)
            self._glimpse.see(now)
            self._hint(self._glimpse, sighting.reason, now)

    def _hint(self, presentation: Presentation, reason: str, now: float) -> None:
        if presentation.should_hint(reason, now):
            self._door.send(messages.Hint(reason))

    def _consider(
        self, members: Members, task: Task, presentation: Presentation, glance: Glance, now: float
    ) -> None:
        if task.mode == "refuse":
            presentation.decided = True
            self._answer(task, Answer())
        elif glance.reason is not None:
            self._hint(presentation, glance.reason, now)
        elif task.mode == "enrol":
            if self._session and (news := self._session.offer(members, glance, now)):
                self._door.send(news)
                if isinstance(news, messages.EnrolmentEnded):
                    presentation.decided, self._session = True, None
        else:
            self._burst.add(glance.sighting)
            doubt = self._burst.best.doubt
            if presentation.may_try(now, doubtful=doubt is not None):
                self._search(members, task, presentation, glance, now)
            elif doubt:
                self._hint(presentation, doubt, now)

    def _search(
        self, members: Members, task: Task, presentation: Presentation, glance: Glance, now: float
    ) -> None:
        sample = members.describe(glance.shot.pixels, self._burst.take())
        if task.person_id is None:
            answer = members.identify(sample)
        else:
            answer = members.verify(task.person_id, sample, task.guess_chance)
        presentation.tried(answer.person_id is not None, now)
        self._reason = answer.reason
        if presentation.decided:
            self._answer(task, answer)
        self._window.learn(glance)

    def _give_up(self) -> None:
        """A hand that was searched for is denied, even if it did not stay for all its tries."""
        presentation = self._presentation
        if self._task and presentation and presentation.tries and not presentation.decided:
            presentation.decided = True
            self._answer(self._task, Answer(reason=self._reason))

    def _answer(self, task: Task, answer: Answer) -> None:
        self._door.send(
            messages.Verdict(
                self._monotonic(), task, answer.person_id, answer.hand_id, answer.reason
            )
        )
