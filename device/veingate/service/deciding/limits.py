"""The attempt limiters of the two ways in, kept in the store so that a restart resets neither."""

from contextlib import suppress
from functools import partial

from veingate.access.attempts import AttemptLimiter
from veingate.service.clerk import Clerk
from veingate.site.site import Site
from veingate.store.files import StoreError

Counts = dict[str, tuple[int, bool]]


class Limits:
    def __init__(self, site: Site, clerk: Clerk, now: float) -> None:
        self._site, self._clerk = site, clerk
        stored: Counts = {}
        with suppress(StoreError):  # Upkeep reports it, and a damaged store admits nobody.
            stored = site.store.state.get("attempts", Counts) or {}
        self.hands = AttemptLimiter(now, *stored.get("hands", (0, False)))
        self.codes = AttemptLimiter(now, *stored.get("codes", (0, False)))
        self._saved = self._counts()

    @property
    def troubles(self) -> dict[str, str]:
        return {f"{way}_paused": "" for way, (_, paused) in self._saved.items() if paused}

    def step(self, now: float) -> None:
        self.hands.step(now)
        self.codes.step(now)
        if (counts := self._counts()) != self._saved:
            self._saved = counts
            self._clerk.submit(partial(self._site.store.state.set, "attempts", counts))

    def _counts(self) -> Counts:
        return {
            "hands": (self.hands.failures, self.hands.paused),
            "codes": (self.codes.failures, self.codes.paused),
        }
