"""What the locator's network takes and gives."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from veingate.arrays import Floats, Image

STRIDE = 4
# The outer finger valleys are named as they lie when the fingers point up, whichever hand it is.
HEATMAPS = 6
THUMB, LEFT, MIDDLE, RIGHT, CENTRE, FIST = range(HEATMAPS)
TRAITS = 6
THUMB_ON_RIGHT, CLOSED, BACK = range(3)  # Logits. The lean follows them.
LEAN = slice(3, 6)
LEAN_SCALE = 10  # Brings it to the logits' range, since int8 gives them all one step.
PEAK_RADIUS = 2  # Cells around a heatmap's peak that vote on its position.
_NEAR = np.mgrid[-PEAK_RADIUS : PEAK_RADIUS + 1, -PEAK_RADIUS : PEAK_RADIUS + 1].reshape(2, -1)
_BALLOT = np.stack([np.ones(_NEAR.shape[1]), _NEAR[1] + 1j * _NEAR[0]], 1)


class Reading(NamedTuple):
    points: list[complex]  # x + iy, in the picture's pixels.
    confidences: list[float]
    traits: list[float]


def network_input(picture: Image) -> Floats:
    """The square root keeps a lamp in the background from flattening a dim hand."""
    levels: Floats = cv2.sqrt(picture.astype(np.float32))
    mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(levels))
    levels -= mean
    levels *= 1 / (deviation + 0.05)
    return levels


def read(output: Floats) -> Reading:
    """Each heatmap's peak, to a fraction of a cell. `output` is for one square picture."""
    area = (len(output) - TRAITS) // HEATMAPS
    side = math.isqrt(area)
    best = output[:-TRAITS].reshape(HEATMAPS, area).argmax(1).tolist()
    peaks = np.array([at + area * heatmap for heatmap, at in enumerate(best)])
    # At an edge the voters wrap round to the far side, where they are silent.
    near = output[:-TRAITS].take(peaks[:, None] + (_NEAR[0] * side + _NEAR[1]), mode="wrap")
    votes = np.tanh(near / 2) + 1.00001  # Twice the sigmoid, with no overflow.
    points = [
        (complex(at % side, at // side) + pull / total) * STRIDE + (1 + 1j) * (STRIDE - 1) / 2
        for at, (total, pull) in zip(best, (votes @ _BALLOT).tolist(), strict=True)
    ]
    return Reading(points, (votes[:, len(_BALLOT) // 2] / 2).tolist(), output[-TRAITS:].tolist())
