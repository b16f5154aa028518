"""Finds the one open hand in a thermal frame, and judges whether it can be measured."""

import cv2
import numpy as np

from veingate.arrays import Image
from veingate.recognition import quality
from veingate.recognition.bundle import Bundle
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import NO_HAND, Sighting
from veingate.recognition.thermal.curves import Points, to_pairs
from veingate.recognition.thermal.landmarks import DIGITS, TIPS, hand_length, is_clockwise
from veingate.recognition.thermal.search import rough_widths, search
from veingate.recognition.thermal.silhouette import Silhouette

_LEAST_DIGITS = 3  # For something to be a hand at all.
_SMALLER_HAND = 0.6  # Anything smaller than this beside a hand is clutter.
_LEAST_FINGER_PX = 3.0  # In the frame.
_LEAST_WORKING_FINGER_PX = 8.0  # In the silhouette.
_LEAST_FRAME_SIDE_PX = 48
_MOST_BLUR = 0.6  # An edge's width, in finger widths.
_MOST_CUT = 0.85  # Of a finger's width, along the frame's edge.
_FINGERS = np.s_[DIGITS[1, 0] : DIGITS[4, 2]]


class ThermalFinder:
    """A sighting's landmarks are the hand's whole contour, laid out as in `landmarks`."""

    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        """It runs no network, so it needs nothing from the bundle."""

    def look(self, frame: Image) -> Sighting:
        return sight(frame)


def sight(frame: Image) -> Sighting:
    silhouette = Silhouette.of(frame)
    if silhouette is None:
        return NO_HAND
    found = [search(silhouette, body) for body in silhouette.bodies()]
    # A radiator shows no digits. If it counted as present, no presentation would ever end.
    hands = [each for each in found if each.contours or each.digits >= _LEAST_DIGITS]
    if not hands:
        return NO_HAND
    if min(frame.shape) < _LEAST_FRAME_SIDE_PX:
        return Sighting("sensor_too_coarse")
    contours = [contour for each in hands for contour in each.contours]
    radii = sorted(each.radius for each in hands)
    if len(contours) > 1 or (len(hands) > 1 and radii[-2] > _SMALLER_HAND * radii[-1]):
        return Sighting("two_hands")
    if not contours:
        return Sighting("off_centre" if hands[0].cut_off else "fingers_closed")
    return _judge(silhouette, contours[0], frame)


def _judge(silhouette: Silhouette, contour: Points, frame: Image) -> Sighting:
    finger = float(rough_widths(contour)[1:].mean())
    sharpness = _MOST_BLUR * finger / float(silhouette.edge_width(contour[None, _FINGERS])[0])
    in_frame = silhouette.to_frame(contour)
    size = hand_length(in_frame) / min(frame.shape)
    reason = None
    if finger / silhouette.zoom < _LEAST_FINGER_PX or finger < _LEAST_WORKING_FINGER_PX:
        reason = "too_far"
    elif _cut_fingers(silhouette, contour) > 1:  # With one, the rest still tell whose it is.
        reason = "too_near" if size > 1 else "off_centre"
    elif sharpness < 1:
        reason = "blurred"
    points = to_pairs(in_frame)
    return Sighting(
        reason,
        level=0.5,  # A thermal camera has no exposure to steer.
        size=size,
        offset=quality.offset_of(points.mean(0), frame.shape),
        sharpness=sharpness,
        side="left" if is_clockwise(contour) else "right",
        landmarks=points,
        box=cv2.boxPoints(cv2.minAreaRect(points)),
    )


def _cut_fingers(silhouette: Silhouette, contour: Points) -> int:
    """How many the frame's edge cuts right across, so that their length is unknown."""
    tips = contour[TIPS[1:]]
    axes = tips - contour[DIGITS[1:, ::2]].mean(1)
    axes /= np.abs(axes)
    widths = np.abs(((contour[TIPS[1:] + 12] - contour[TIPS[1:] - 12]) / axes).imag)
    across = tips[:, None] + np.outer(1j * widths * axes, np.linspace(-1, 1, 41))
    warm_widths = 2 * silhouette.is_warm(across).mean(1)
    return int(np.sum(silhouette.at_border(tips) & (warm_widths > _MOST_CUT)))
