"""Logs dropped messages, at a rate that a flood cannot raise."""

import logging
from collections import Counter

from veingate.site.site import Site

GAP_SECONDS = 60


class DropLog:
    """The first of a kind is logged at once. More of it are counted, and logged once a minute."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._waiting: Counter[tuple[str, str]] = Counter()
        self._quiet_until: dict[tuple[str, str], float] = {}

    def add(self, message: str, reason: str) -> None:
        self._waiting[message, reason] += 1

    def step(self, now: float) -> None:
        for kind in [kind for kind in self._waiting if now >= self._quiet_until.get(kind, now)]:
            (message, reason), count = kind, self._waiting.pop(kind)
            self._quiet_until[kind] = now + GAP_SECONDS
            logging.getLogger(__name__).warning("Dropped %d %s message: %s", count, message, reason)
            self._site.record("message_dropped", reason=reason, message=message, count=count)
