"""Tells whether two pictures are alike because of marks on the window.

A hand seldom lies twice on exactly the same pixels, and a mark always does. So each template keeps
one bit for each spot of the window behind its crop: lighter or darker than its surroundings.
"""

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.warping import Pyramid

SHAPE = (96, 128)
# Whole numbers with equal sums, so that an even grey compares as equal.
_NEIGHBOURHOODS = np.array([5, 10, 5], np.float32), np.full(5, 4, np.float32)
_MARGIN = 0.85  # The part of the crop that counts. Outlines are alike in every picture.
_INWARDS = _MARGIN * np.eye(4) + (1 - _MARGIN) / 4
# Strangers' prints that agree this well have had up to this much added to their likeness.
_AGREEMENT, _ADDED_LIKENESS = (0.08, 0.65), (0.0, 0.41)
_REACH = (6, 12)  # Spots, down and across, within which the hand itself may agree better.
_SAME_PICTURE = 0.8  # Agreement that, with the outline in the same place, is one unmoved hand.
_UNMOVED = 1.0  # Spots.


def spots_per_pixel(frame: Pyramid) -> Floats:
    return np.array([SHAPE[1] / frame.shape[1], SHAPE[0] / frame.shape[0]])


def take_print(frame: Pyramid, box: Floats) -> Image:
    """Packed bits, which are zero beyond the crop's corners `box`, given in spots."""
    wide, high = (1 / spots_per_pixel(frame)).tolist()
    view = np.array([[wide, 0, (wide - 1) / 2], [0, high, (high - 1) / 2]])
    levels = frame.cut(view, SHAPE, cv2.BORDER_REPLICATE).astype(np.float32)
    near, around = (cv2.sepFilter2D(levels, -1, taps, taps) for taps in _NEIGHBOURHOODS)
    return np.packbits((near > around) & _inside(box))


def explained(
    one: Image, one_box: Floats, other: Image, other_box: Floats, peaks: tuple[float, float]
) -> tuple[float, float]:
    """How sure it is that a pair shares marks, from 0 to 1, and the most likeness that they add.

    Marks make the prints agree in place better than at any shift. `peaks` gives that ratio where
    suspicion starts and where it is complete. Boxes are in spots.
    """
    seen = [_inside(one_box), _inside(other_box)]
    both = np.packbits(seen[0] & seen[1])
    common = cv2.norm(both, cv2.NORM_HAMMING)
    in_place = common - 2 * cv2.norm((one ^ other) & both, cv2.NORM_HAMMING)
    agreement = in_place / max(common, 1)
    unmoved = agreement >= _SAME_PICTURE and np.abs(one_box - other_box).max() <= _UNMOVED
    if unmoved or agreement <= _AGREEMENT[0]:
        return 0.0, 0.0
    first, second = (
        (np.unpackbits(bits).reshape(SHAPE).view(np.int8) * 2 - 1) * inside
        for bits, inside in zip((one, other), seen, strict=True)
    )
    (left, top, width, height), (down, across) = cv2.boundingRect(seen[1].view(np.uint8)), _REACH
    around = cv2.copyMakeBorder(first, down, down, across, across, cv2.BORDER_CONSTANT)
    shifted = cv2.matchTemplate(
        around[top : top + height + 2 * down, left : left + width + 2 * across].astype(np.float32),
        second[top : top + height, left : left + width].astype(np.float32),
        cv2.TM_CCORR,
    )
    shifted[_REACH] = 1
    suspicion = np.interp(in_place / shifted.max(), peaks, (0, 1)) ** 2
    return float(suspicion), float(np.interp(agreement, _AGREEMENT, _ADDED_LIKENESS))


def _inside(box: Floats) -> Image:
    mask = np.zeros(SHAPE, np.uint8)
    cv2.fillConvexPoly(mask, np.rint(_INWARDS @ box).astype(np.int32), 1)
    return mask.view(np.bool_)
