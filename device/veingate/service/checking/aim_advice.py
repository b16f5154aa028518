"""Tells an installer, in plain words, how the camera sees a hand. Light to import."""

from veingate.errors import ADVICE
from veingate.service.messages import View
from veingate.service.reasons import explain

GOOD = "good"
# These are tighter than the quality gate, because people will be less careful than the installer.
SMALL = 0.45
CENTRED = 0.4
SHARP = 1.2
DIM, BRIGHT = 0.15, 0.8
STRAY_LIGHT = 0.3
_PLACING = ("too_near", "too_far", "off_centre", "blurred", "too_bright", "too_dark")


def advice(view: View) -> dict[str, str]:
    """For each thing that an installer can change, "good" or what to do about it."""
    stray = GOOD
    if view.stray_light > STRAY_LIGHT:
        stray = f"{view.stray_light:.0%} of the light is not ours. Shade the reader."
    if not view.present:
        return {"hand": ADVICE["no_hand"], "stray_infrared": stray}
    return {
        "hand": GOOD if view.reason in (None, *_PLACING) else explain(str(view.reason)),
        "distance": _distance(view),
        "centring": _centring(view),
        "focus": _focus(view),
        "exposure": _exposure(view),
        "stray_infrared": stray,
    }


def _distance(view: View) -> str:
    if view.reason == "too_near":
        return "Too near. Move the camera back from the hand."
    far = view.reason == "too_far" or view.size < SMALL
    return "Too far. Move the camera towards the hand." if far else GOOD


def _centring(view: View) -> str:
    x, y = view.offset
    if max(abs(x), abs(y)) <= CENTRED and view.reason != "off_centre":
        return GOOD
    side = ("left", "right")[x > 0] if abs(x) > abs(y) else ("top", "bottom")[y > 0]
    return f"The hand is towards the {side} of the picture. Turn the camera that way."


def _focus(view: View) -> str:
    # The gate stops at its first objection, and may not have measured the sharpness.
    soft = view.reason == "blurred" or (view.reason is None and view.sharpness < SHARP)
    return "Blurred. Hold still, then turn the lens or change `lens_position`." if soft else GOOD


def _exposure(view: View) -> str:
    if view.reason == "too_bright" or (view.reason is None and view.level > BRIGHT):
        return "Too bright. Lower `exposure_us` or the LED current."
    if view.reason == "too_dark" or (view.reason is None and view.level < DIM):
        return "Too dark. Raise `exposure_us`, or bring the LEDs nearer."
    return GOOD
