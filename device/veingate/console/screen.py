"""What the kiosk shows. Only these words and a coarse outline ever reach it."""

from veingate.console.notice import notice
from veingate.errors import ADVICE
from veingate.service.messages import View
from veingate.service.protocol import Event, State, Update
from veingate.service.reasons import CAMERA_FAULTS, FAULTS
from veingate.site import authorisation
from veingate.site.site import Site

Message = dict[str, object]

_ASK = "Please ask an administrator."
# Others can see the screen, so it does not say that somebody is banned.
_REFUSALS = {
    "unknown_hand": ("Not recognised", "Try again, or use your code."),
    "ambiguous_hand": ("Not recognised", "Try again, or use your code."),
    "unknown_code": ("Wrong code", "Check it and try again."),
    "no_hand_shown": ("No hand was shown", "Type your code again, then show your hand."),
    "too_many_attempts": ("Too many attempts", "Wait a few minutes, or use the other way in."),
    "request_late": ("Please try again", "The door was too slow to answer."),
    "expired": ("No entry", "Your membership has ended."),
    "not_started": ("No entry", "Your membership has not begun."),
    "outside_hours": ("No entry", "This is outside your hours."),
    "holiday": ("No entry", "We are closed for a holiday."),
    "fire": ("No entry", "The fire alarm is on."),
    "duplicate_hand": ("Not enrolled", _ASK),
    "too_many_hands": ("Not enrolled", _ASK),
    "model_changed": ("Not enrolled", _ASK),
    "inconsistent_samples": ("Not enrolled", "Start again, with the same hand each time."),
    "enrolment_timeout": ("Not enrolled", "The time ran out. Nothing was saved."),
    "enrolment_cancelled": ("Not enrolled", "It was cancelled. Nothing was saved."),
}
_HINTS = {
    "poor_image": "Try again, with your hand open, flat and still.",
    "code_first": "Type your code first.",
    "place_again": "Good. Take your hand away, then show it again.",
}
_CODES_STILL_WORK = {*CAMERA_FAULTS, "no_illumination", "model_unusable"}


def translate(site: Site, update: Update) -> Message | None:
    match update:
        case State():
            return {"type": "standing"} | _standing(site, update)
        case Event():
            return _news(update)
        case View():
            words = ADVICE.get(update.reason or "", "Hold still.")
            return {"type": "hand", "outline": update.outline, "aspect": update.aspect} | (
                {"instruction": words} if update.present else {}
            )


def _standing(site: Site, state: State) -> Message:
    """The screen that stays up until the door's state changes."""
    part = {"finger": "finger", "palm": "palm"}.get(site.modality, "hand")
    troubles = {trouble.reason for trouble in state.troubles}
    if "fire" in troubles:
        return _screen("broken", "Fire alarm", "Do not go in.")
    if state.mode == "out_of_order":
        if troubles & _CODES_STILL_WORK and troubles.isdisjoint({"lock_silent", "store_damaged"}):
            return _screen("codes_only", "Reader out of order", "Use your code or card.")
        return _screen("broken", "Out of order", _ASK)
    if running := state.enrolment:
        line = f"Show your {part}: {running.placements + 1} of {running.needed}."
        steps = {"placements": running.placements, "needed": running.needed}
        return _screen("enrolling", f"Enrolling {running.person}", line) | steps
    if waiting := authorisation.pending(site):
        line = f"Notice, version {waiting.consent.notice}"
        return _screen("consent", f"Hello, {waiting.name}", line) | {"notice": notice(site)}
    match state.mode:
        case "waiting_for_hand":
            return _screen("ready", f"Now show your {part}", "Hold it over the reader.")
        case "waiting_for_administrator":
            return _screen("ready", "Administrator needed", "Show your hand or type your code.")
        case "paused":
            line = "Wait a few minutes." if state.code_first else "Wait, or use your code."
            return _screen("codes_only", "Too many attempts", line)
    if state.code_first:
        return _screen("code_first", "Type your code", f"Then show your {part}.")
    return _screen("ready", f"Show your {part}", "Hold it over the reader.")


def _news(event: Event) -> Message | None:
    """What covers the standing screen for a moment."""
    reason = event.reason or ""
    if event.event == "hint" and reason in _HINTS:
        return {"type": "hint", "instruction": _HINTS[reason]}
    if event.event == "granted":
        shown = _screen("yes", "Welcome", event.person or "Come in.")
    elif event.event == "enrolled":
        shown = _screen("yes", "You are enrolled", f"Thank you, {event.person}.")
    elif event.event == "denied" and event.by is None:
        otherwise = "Out of order" if reason in FAULTS else "No entry"
        shown = _screen("no", *_REFUSALS.get(reason, (otherwise, _ASK)))
    else:
        return None
    return {"type": "decision"} | shown


def _screen(kind: str, title: str, line: str) -> Message:
    return {"kind": kind, "title": title, "line": line}
