"""Turns what happens into events, for the listener, the light and buzzer, and the audit trail."""

from collections.abc import Callable, Mapping
from datetime import datetime

from veingate.access.signals import Signals
from veingate.service import reasons
from veingate.service.clerk import Clerk
from veingate.service.protocol import Event, Trouble
from veingate.site.site import Site
from veingate.store.people import Person

LATE_SECONDS = 2
_CUES = {"granted": "granted", "denied": "denied", "enrolled": "enrolled", "hint": "try_again"}
_PROMPTS = ("show_hand", "place_again", "administrator_needed")


class Journal:
    def __init__(
        self,
        site: Site,
        clerk: Clerk,
        monotonic: Callable[[], float],
        listener: Callable[[Event], None],
    ) -> None:
        self.signals = Signals()
        self.troubles: dict[str, Trouble] = {}
        self._site, self._clerk, self._monotonic, self._listener = site, clerk, monotonic, listener
        self._reported: dict[str, Mapping[str, str]] = {}

    def tell(
        self,
        event: str,
        name: str | None = None,
        *,
        reason: str | None = None,
        by: str | None = None,
        detail: str | None = None,
    ) -> None:
        """An event that the audit trail does not need, or has already."""
        now = self._monotonic()
        if reason in _PROMPTS:
            self.signals.play("next", now)
        elif event == "denied" and reason in reasons.FAULTS:
            self.signals.play("unavailable", now)
        elif event in _CUES:
            self.signals.play(_CUES[event], now)
        self._listener(Event(round(now, 3), event, self._time(), name, reason, by, detail or None))

    def record(
        self,
        event: str,
        person: Person | None = None,
        *,
        reason: str | None = None,
        by: str | None = None,
        method: str | None = None,
        detail: str | None = None,
    ) -> None:
        self.tell(event, person.name if person else None, reason=reason, by=by, detail=detail)
        happened_at = self._monotonic()

        def write() -> None:
            late = round(self._monotonic() - happened_at)
            details = {"reason": reason, "method": method, "late_s": late >= LATE_SECONDS and late}
            self._site.record(event, person, by=by, **{k: v for k, v in details.items() if v})

        self._clerk.submit(write)

    def report(self, source: str, troubles: Mapping[str, str]) -> None:
        """All that one source finds wrong now. Each trouble is announced once, as is its end."""
        if troubles == self._reported.get(source, {}):
            return
        self._reported[source] = troubles
        before = self.troubles
        self.troubles = {
            reason: Trouble(reasons.kind_of(reason), reason, detail or reasons.explain(reason))
            for found in self._reported.values()
            for reason, detail in found.items()
        }
        for reason, trouble in before.items():
            if reason not in self.troubles and trouble.kind != "warning":
                self.record("recovered", reason=reason)
        for reason, trouble in self.troubles.items():
            if reason not in before:
                announce = self.tell if trouble.kind == "warning" else self.record
                announce(trouble.kind, reason=reason, detail=trouble.remedy)

    def _time(self) -> str:
        zone = self._site.settings.zone
        return datetime.fromtimestamp(self._site.clock.now(), zone).isoformat(timespec="seconds")
