"""Every reason code that a door gives, in words. The codes are stable; the words are not."""

from typing import Literal

from veingate.access import rights
from veingate.errors import ADVICE

Kind = Literal["alarm", "fault", "warning"]

HINTS = {
    **ADVICE,
    "poor_image": "No picture was good enough. Hold your hand open, flat and still.",
    "code_first": "Type your code first.",
    "show_hand": "Now show your hand.",
    "place_again": "Take your hand away, then show it again.",
    "administrator_needed": "An administrator must show their hand or type their code.",
}
DENIALS = {
    **rights.REASONS,
    "unknown_hand": "This hand is not enrolled.",
    "ambiguous_hand": "This hand is too like two people's. Try again, or use a code.",
    "list_stale": "This door has been cut off from its managing site for too long.",
    "unknown_code": "Nobody has this code.",
    "no_hand_shown": "This code needs a hand as well, and none was shown.",
    "too_many_attempts": "Too many attempts have failed. Wait, or use the other way in.",
    "not_authorised": "No administrator has authorised an enrolment. Run `veingate enroll`.",
    "duplicate_hand": "This hand is already enrolled for someone else.",
    "inconsistent_samples": "The placements did not match. Use the same hand each time.",
    "too_many_hands": "This person has too many enrolments. Remove some first.",
    "model_changed": "The site's model changed during the enrolment. Start again.",
    "enrolment_timeout": "The enrolment was not finished in time. Start again.",
    "enrolment_cancelled": "The enrolment was cancelled.",
    "enrolment_running": "An enrolment is already under way.",
    "remote_unlock_off": "Remote unlock is off. Set `remote_unlock = true` under [door].",
    "request_late": "The request reached the door too late, and was ignored.",
    "request_repeated": "This request has been carried out already, and was ignored.",
    "bad_request": "The door did not understand the request. Run the same version of both.",
}
ALARMS = {
    "fire": "The fire loop is open. The door keeps its fire state until the panel resets.",
    "forced_open": "The door opened without a release. Check the door and the lock.",
    "held_open": "The door has been open too long. Close it.",
    "tamper": "The enclosure is open, and enrolment is blocked. Close it.",
    "hands_paused": "Many unknown hands were shown. Hands are paused; codes still work.",
    "codes_paused": "Many wrong codes were typed. Codes are paused.",
}
CAMERA_FAULTS = {
    "camera_missing": "The camera cannot be opened. Check its cable and [camera].",
    "camera_stalled": "The camera sends no frames. If it does not recover, check its cable.",
    "camera_frozen": "The camera repeats one frame. If it does not recover, check its supply.",
}
# With one of these, a hand cannot open the door.
OUT_OF_ORDER = {
    **CAMERA_FAULTS,
    "no_illumination": "The picture does not answer to the LEDs. Check their supply and wiring.",
    "lock_silent": "The process that holds the relay does not answer. See the service's journal.",
    "model_unusable": "The model cannot run as [recognition] asks. Run `veingate doctor`.",
    "store_damaged": "The store is damaged, so nobody is let in. Run `veingate restore FILE`.",
}
FAULTS = {
    **OUT_OF_ORDER,
    "glare": "Daylight is flooding the camera. Shade the reader.",
    "dirty_window": "The reader's window is marked. Clean it.",
    "exit_stuck": "The exit button is stuck on, and is ignored until it is freed.",
    "keypad_missing": "The keypad cannot be read. Check its cable and [wiring].",
    "storage_failed": "The disk is full or read-only. Members enter; the log waits in memory.",
    "store_busy": "Another command kept the store busy. Try again.",
    "settings_invalid": "veingate.toml has a mistake. The door runs on, but could not start again.",
    "lock_restarted": "The Lock process crashed or hung, and was replaced.",
    "door_restarted": "The Door process crashed or hung, and was replaced.",
    "capture_restarted": "The Capture process crashed or hung, and was replaced.",
}
WARNINGS = {
    "settings_changed": "veingate.toml has changed. Restart the door to apply it.",
    "heartbeat_failed": "The heartbeat did not reach its monitor. Check `heartbeat_url`.",
    "upkeep_failed": "Retention or the scheduled backup failed. Run `veingate upkeep`.",
}
_WORDS = HINTS | DENIALS | ALARMS | FAULTS | WARNINGS


def explain(reason: str) -> str:
    return _WORDS.get(reason, reason.replace("_", " "))


def kind_of(trouble: str) -> Kind:
    return "alarm" if trouble in ALARMS else "fault" if trouble in FAULTS else "warning"
