"""Codes and errors, in words for a volunteer."""

import re
from datetime import date
from typing import Any

from markupsafe import Markup, escape

from veingate.errors import VeingateError
from veingate.service.client import DoorUnavailable
from veingate.service.reasons import explain
from veingate.store.files import StoreError

MODES = {
    "ready": "Ready",
    "waiting_for_hand": "Waiting for a hand",
    "waiting_for_administrator": "Waiting for an administrator",
    "enrolling": "Enrolling",
    "paused": "Paused after too many attempts",
    "out_of_order": "Out of order",
}
ENROL_AGAIN = {
    "often_refused": "Often refused, then let in at the next try",
    "older_model": "Enrolled with an older model",
    "other_camera": "Enrolled with another camera",
}
_EVENTS = {"granted": "Entered", "denied": "Refused", "started": "Door started"}
_REASONS = {
    "authorisation_lapsed": "Nobody started it within 2 minutes.",
    "enrolment_interrupted": "The door stopped before it was finished.",
}
_UNSHOWN = {"at", "time", "event", "person", "person_id", "by", "entry", "reason"}
_UNSHOWN |= {"login", "samples", "replaced", "scheduled"}  # `veingate log` has these.
_METHODS = {"hand": "with a hand", "code": "with a code", "code_and_hand": "with code and hand"}


def label(code: str) -> str:
    return _EVENTS.get(code) or code.replace("_", " ").capitalize()


def why(reason: str) -> str:
    return _REASONS.get(reason) or explain(reason)


def plain(error: VeingateError) -> str:
    """The message without its advice for the command line, unless only that can help."""
    if isinstance(error, StoreError):
        return str(error)
    if isinstance(error, DoorUnavailable):
        return "The door service does not answer. The overview says how to start it."
    first, *rest = re.split(r"(?<=\.) ", str(error))
    return " ".join([first, *(each for each in rest if not re.search(r"`veingate | --\w", each))])


def with_code(text: str) -> Markup:
    """Escape the text, and set what is between backquotes as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def particulars(event: dict[str, Any]) -> str:
    """What a log entry holds beyond its time, kind and names."""
    said = [label(event["reason"])] if event.get("reason") else []
    for key, value in event.items():
        if key == "method":
            said.append(_METHODS.get(value) or str(value))
        elif key not in _UNSHOWN:
            said.append(f"{key.replace('_', ' ')}: {_value(value)}")
    return " · ".join(said)


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def counted(number: int, one: str, several: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)
