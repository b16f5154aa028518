"""Cuts the hand off at the wrist, and finds its five tips and seven valleys.

The result is a contour with a fixed layout. It runs from the wrist round the thumb to the little
finger and back, in stretches of `STRETCH` points, each starting at a landmark.
"""

from itertools import pairwise

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.thermal.curves import Points
from veingate.recognition.thermal.fingers import Fingers

STRETCH = 40
# For each digit from the thumb on: where its first side starts, its tip, and where it ends.
DIGITS = STRETCH * np.array([[1, 2, 3], [4, 5, 6], [6, 7, 8], [8, 9, 10], [10, 11, 12]])
TIPS = DIGITS[:, 1]
# By digit, by side, and from the tip to the valley.
SIDES = np.stack([TIPS[:, None] + way * np.arange(STRETCH + 1) for way in (-1, 1)], 1)

# Lengths are in spans, from the index finger's valley to the little finger's.
_WRIST_DEPTHS = np.linspace(2.0, 3.4, 15)  # Below the valleys.
_LOWEST_CUT = 0.92  # Of the depth in view. Lower, it would only cut a corner off.
_LEAST_THUMB = 0.2  # How far it must stand out.
_PLAIN_THUMB = 0.6
_VALLEY_FLOOR = 0.04  # A valley lies in the middle of what is this near to its deepest point.


def hand_contour(ring: Points, fingers: Fingers) -> Points | None:
    """None if no thumb stands out. `ring` has a point every pixel."""
    tips, valleys = ring[fingers.tips % len(ring)], ring[fingers.valleys % len(ring)]
    span, up = abs(valleys[2] - valleys[0]), tips[1:3].mean() - valleys[1]
    # Spans below the middle valley, and sideways from it.
    upright = (valleys[1] - ring) * up.conjugate() / (abs(up) * span)
    start = int(np.abs(upright - 2 * _WRIST_DEPTHS[-1]).argmin())  # Open the ring far down the arm.
    curve, upright = np.roll(ring, -start), np.roll(upright, -start)
    tips = (fingers.tips - start) % len(ring)
    if tips[0] > tips[3]:
        return None
    if _thumb_evidence(upright[tips[3] :]) > _thumb_evidence(upright[tips[0] :: -1]):
        curve, upright, tips = curve[::-1], upright[::-1], len(curve) - 1 - tips[::-1]
    first, last = _wrist_cut(upright, tips)
    curve, tips = curve[first : last + 1], tips - first

    from_wrist = np.abs(curve - (curve[0] + curve[-1]) / 2)
    rise = _rise(from_wrist[tips[0] :: -1])
    if rise.max() < _LEAST_THUMB * span:
        return None
    thumb = tips[0] - int(rise.argmax())
    web = thumb + int(from_wrist[thumb : tips[0]].argmin())
    index, middle, ring_finger, little = tips
    one, two, three = (_valley(curve, a, b, span) for a, b in pairwise(tips))
    knots = [
        *(0, _opposite(curve, thumb, web, 0), thumb, web),
        *(_opposite(curve, index, one, web), index, one, middle, two, ring_finger, three),
        *(little, _opposite(curve, little, three, len(curve) - 1), len(curve) - 1),
    ]
    steps = np.arange((len(knots) - 1) * STRETCH + 1) / STRETCH
    places = np.interp(steps, np.arange(len(knots)), knots)
    return np.asarray(np.interp(places, np.arange(len(curve)), curve))


def hand_length(contour: Points) -> float:
    return float(abs(contour[TIPS[2]] - (contour[0] + contour[-1]) / 2))


def is_clockwise(contour: Points) -> bool:
    """True for a left palm facing the camera: fingers up, its thumb is on the picture's left."""
    return bool((contour.conj() * np.roll(contour, -1)).imag.sum() > 0)


def _rise(distances: Floats) -> Floats:
    return np.asarray(distances - np.minimum.accumulate(distances))


def _thumb_evidence(side: Points) -> float:
    """From an outer fingertip down: that tip is high, and something stands out by the palm."""
    by_palm = side[np.maximum.accumulate(side.real) < _WRIST_DEPTHS[0]]
    rise = _rise(np.abs(by_palm - _WRIST_DEPTHS.mean())).max(initial=0)
    return float(min(rise, _PLAIN_THUMB) - side[0].real / 3)


def _wrist_cut(upright: Points, tips: Floats) -> tuple[int, int]:
    """The ends of the narrowest cut below the palm, or the lowest if the wrist is out of view."""
    depth = upright.real
    sides = [np.maximum.accumulate(side) for side in (depth[tips[0] :: -1], depth[tips[3] :])]
    levels = np.minimum(_WRIST_DEPTHS, _LOWEST_CUT * min(side[-1] for side in sides))
    firsts = tips[0] - np.searchsorted(sides[0], levels)
    lasts = tips[3] + np.searchsorted(sides[1], levels)
    narrowest = np.abs(upright[firsts] - upright[lasts]).argmin()
    return int(firsts[narrowest]), int(lasts[narrowest])


def _valley(curve: Points, tip: int, next_tip: int, span: float) -> float:
    """The very deepest point of a flat web would jump from one corner to the other."""
    between = curve[tip : next_tip + 1]
    depth = (np.abs(between - between[0]) + np.abs(between - between[-1])) / 2
    weights = np.maximum(depth - depth.max() + _VALLEY_FLOOR * span, 0)
    return float(tip + weights @ np.arange(len(between)) / weights.sum())


def _opposite(curve: Points, tip: int, valley: float, limit: int) -> int:
    """The point-increase rule: across the digit from a valley, and as far from the tip."""
    side = np.arange(tip, limit, 1 if limit > tip else -1)
    beyond = np.abs(curve[side] - curve[tip]) >= abs(curve[round(valley)] - curve[tip])
    return int(side[beyond.argmax()]) if beyond.any() else limit
