"""Searches one warm body for hands, cutting away whatever touches them."""

from dataclasses import dataclass, replace

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.thermal.curves import Points
from veingate.recognition.thermal.fingers import find_fingers, find_tips
from veingate.recognition.thermal.landmarks import SIDES, hand_contour
from veingate.recognition.thermal.silhouette import Body, Silhouette

# Ever thicker necks are cut until the digits are free. A finger is about 0.4 palm radii wide.
_NECKS = (0.1, 0.17, 0.24, 0.3, 0.36)
_THUMB_NECK = 0.24  # Thicker cuts can take off fingertips, and the thumb is not worth that.
_DIGIT_WIDTH = (0.24, 0.7)
_FREE_SWELLING = 1.25  # A digit that widens more towards its tip may be joined to something.
_FREE_DETOUR = 1.2  # So may a finger whose side is so much longer than a straight line.
_MOST_FLAW = 1.6  # A ring or a swollen knuckle stays under this.
_WIDEST_FINGER = 1.45  # Against the mean of the four. Two that touch are wider.


@dataclass(frozen=True)
class Found:
    radius: float
    digits: int = 0  # Things like a digit, whether or not they make up a hand.
    cut_off: bool = False
    contours: tuple[Points, ...] = ()  # Of whole hands.


def search(silhouette: Silhouette, body: Body) -> Found:
    found, least_flaw = Found(body.radius), _MOST_FLAW
    for neck in _NECKS:
        ring = silhouette.trace(body, neck * body.radius)
        if ring is None or len(tips := find_tips(ring, body.radius)) < 2:
            break
        rows = find_fingers(ring, tips, body.radius)
        contours = tuple(each for row in rows if (each := hand_contour(ring, row)) is not None)
        flaw = min((_flaw(contour) for contour in contours), default=np.inf)
        if flaw < least_flaw:
            found, least_flaw = replace(found, contours=contours), flaw
        if flaw < 1 or (flaw == 1 and neck >= _THUMB_NECK):
            break
        if neck == _NECKS[0]:
            digits = _digits(silhouette, ring, tips, body.radius)
            cut_off = bool(silhouette.at_border(digits).any())
            found = replace(found, digits=len(digits), cut_off=cut_off)
            if len(digits) < 2 and not contours:
                break
            if not found.contours:  # Something across two fingertips makes a hole of their gap.
                body = silhouette.with_holes(body)
    return found


def rough_widths(contour: Points) -> Floats:
    """For each digit, from just under its tip to near its base."""
    sides = contour[SIDES[:, :, 5:32]]
    return np.asarray(np.abs(sides[:, 0] - sides[:, 1]) + 1e-3)


def _flaw(contour: Points) -> float:
    """Under 1 for five free digits, and 1 if only the thumb is joined to something."""
    widths, sides = rough_widths(contour), contour[SIDES[1:]]
    if widths[1:].mean(1).max() > _WIDEST_FINGER * widths[1:].mean():
        return np.inf
    swelling = (np.maximum.accumulate(widths, 1) / widths).max(1) / _FREE_SWELLING
    detour = np.abs(np.diff(sides)).sum(2) / (np.abs(sides[..., -1] - sides[..., 0]) + 1e-3)

    return float(max(min(swelling[0], 1), swelling[1:].max(), detour.max() / _FREE_DETOUR))


def _digits(silhouette: Silhouette, ring: Points, tips: Floats, radius: float) -> Points:
    """The tips that end something long and straight, with sharp edges."""
    reach = max(round(0.8 * radius), 2)
    sides = ring[(tips[:, None] + np.arange(-reach, reach + 1)) % len(ring)]
    across = np.abs(sides[:, 0] - sides[:, -1])
    narrow = (across > _DIGIT_WIDTH[0] * radius) & (across < _DIGIT_WIDTH[1] * radius)
    straight = np.abs((sides[:, 0] + sides[:, -1]) / 2 - ring[tips]) > 0.75 * reach
    return np.asarray(ring[tips[narrow & straight & (silhouette.edge_width(sides) < across)]])
