"""An enrolment at the door, as the console, the kiosk and the API all follow it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from veingate.console.context import Context
from veingate.errors import VeingateError
from veingate.service.client import DoorRefused, DoorUnavailable
from veingate.service.deciding.enrol_desk import BLOCKERS
from veingate.site import authorisation
from veingate.site.site import Site

KIOSK = "kiosk"


@dataclass(frozen=True)
class Progress:
    stage: Literal["none", "waiting", "placing", "enrolled", "failed"]
    person: str | None = None
    placements: int = 0
    needed: int = 0
    reason: str | None = None


def authorise(context: Context, name: str, *, by: str, consent: bool, guardian: str | None) -> None:
    """The person then agrees on the kiosk or presses the button. With neither, it starts now."""
    site = context.site
    if not consent:
        raise VeingateError(f"{name} must read the notice and agree first. Then confirm it here.")
    allowed = authorisation.authorise(site, name, by=by, consent=True, guardian=guardian or None)
    state = context.door.state()
    if state.enrolment:
        raise DoorRefused("enrolment_running")
    if blocker := next((each for each in state.troubles if each.reason in BLOCKERS), None):
        raise DoorRefused(blocker.reason)
    authorisation.offer(site, allowed)
    if KIOSK not in context.streams and site.settings.wiring.enroll_button is None:
        context.door.start_enrolment()


def cancel(context: Context, *, by: str | None) -> None:
    site = context.site
    state = context.door_state()
    with site.write():
        if authorisation.pending(site) or (state and state.enrolment):
            authorisation.withdraw(site)
            site.record("enrolment_withdrawn", by=by)
    with suppress(DoorUnavailable):
        context.door.cancel_enrolment()


def progress(context: Context) -> Progress:
    """Of the enrolment that was authorised last."""
    waiting = authorisation.pending(context.site)
    state = context.door_state()
    if state and (running := state.enrolment):
        return Progress("placing", running.person, running.placements, running.needed)
    return Progress("waiting", waiting.name) if waiting else _outcome(context.site)


def _outcome(site: Site) -> Progress:
    audit = site.store.audit
    began = next(audit.entries(event="enrolment_authorised", last=1), None)
    if began is None:
        return Progress("none")
    reason = "authorisation_lapsed"
    for entry in audit.entries(after_id=began.id, before=began.at + 600):
        if entry.event == "enrolled":
            return Progress("enrolled", entry.person)
        if entry.event == "enrolment_started":
            reason = "enrolment_interrupted"
        elif entry.event == "enrolment_withdrawn":
            return Progress("failed", began.person, reason="enrolment_cancelled")
        elif entry.event == "enrolment_refused" or entry.details.get("method") == "enrolment":
            return Progress("failed", began.person, reason=entry.details["reason"])
    return Progress("failed", began.person, reason=reason)
