"""Keeps the flat field, which learns the marks on the reader's window, across restarts."""

from functools import partial

from veingate.errors import VeingateError
from veingate.recognition.flat_field import FlatField
from veingate.service.clerk import Clerk
from veingate.service.seeing.eye import Glance
from veingate.site.site import Site

SAVE_EVERY = 20  # Presentations.
_NAME = "flat_field"


def stored_flat_field(site: Site) -> FlatField:
    stored = site.store.state.get(_NAME, bytes)
    try:
        return FlatField.load(stored) if stored else FlatField()
    except VeingateError:  # From another release. It is soon learnt again.
        return FlatField()


class Window:
    def __init__(self, site: Site, *, background: bool) -> None:
        self.troubles: dict[str, str] = {}
        self._site = site
        self._clerk = Clerk(background=background)
        self._flat_field = FlatField()
        self._learnt = 0
        self._wants_lesson = False

    def load(self) -> FlatField:
        self._flat_field = stored_flat_field(self._site)
        self._inspect()
        return self._flat_field

    def new_hand(self) -> None:
        self._wants_lesson = True

    def learn(self, glance: Glance) -> None:
        """One frame of each presentation counts. A thermal camera has no such marks."""
        if not (self._wants_lesson and glance.shot.exposure_us):
            return
        self._wants_lesson = False
        self._flat_field.learn(glance.shot.pixels, glance.sighting)
        self._inspect()
        self._learnt += 1
        if self._learnt % SAVE_EVERY == 0 and not self._clerk.troubles:
            self._clerk.submit(partial(self._site.store.state.set, _NAME, bytes(self._flat_field)))

    def step(self, now: float) -> None:
        self._clerk.step(now)

    def close(self) -> None:
        self._clerk.close()

    def _inspect(self) -> None:
        self.troubles = {"dirty_window": ""} if self._flat_field.dirty else {}
