"""Measures a hand's contour, in pixels: Wang's 34 features, then a finer survey of each finger."""

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.thermal.curves import Points, centre_of_gravity, chord, perimeter
from veingate.recognition.thermal.landmarks import DIGITS, SIDES, STRETCH, TIPS

_STATIONS = np.linspace(0.06, 0.88, 12)  # Where widths are taken, from the tip to the base.
_NEAR_STATIONS = (_STATIONS[:, None] + np.linspace(-0.036, 0.036, 5)).ravel()

PUBLISHED = np.arange(34)
# Twelve widths and twelve sideways bows a finger; each tip to its valleys; finger to finger.
WIDTHS, BOWS, LENGTHS, SPACINGS = np.split(34 + np.arange(48 + 48 + 6 + 9), [48, 96, 102])
COUNT = int(SPACINGS[-1]) + 1
# The thumb moves too freely, and the wrist is often out of view or under a sleeve.
FOUR_FINGERS = np.arange(14, COUNT)

_PALM = np.r_[: DIGITS[0, 0] + 1, DIGITS[0, 2] : DIGITS[1, 0] + 1, DIGITS[1:4, 2], -STRETCH - 1 : 0]


def measure(contour: Points) -> Floats:
    sides = contour[SIDES]
    return np.concatenate([_published(contour, sides), _survey(sides[1:])])


def hand_size(features: Floats) -> Floats:
    """For each row, a length that grows with the hand. It is about that of a palm and a finger."""
    return np.asarray(features[..., LENGTHS].mean(-1) + 4 * features[..., WIDTHS].mean(-1))


def _published(contour: Points, sides: Points) -> Floats:
    """In the order of the paper's Table 1."""
    palm = contour[_PALM]
    gravity = centre_of_gravity(palm)
    bases = sides[:, :, -1].mean(1)
    up = (bases[2] - gravity) / abs(bases[2] - gravity)
    upright = (palm - gravity) / up
    across = np.abs(sides[:, 0] - sides[:, 1])
    digits = [
        np.abs(np.diff(sides)).sum((1, 2)) + across[:, -1],
        np.abs(contour[TIPS] - bases),
        *(across[:, round(STRETCH * thirds / 3)] for thirds in (3, 2, 1)),
    ]
    whole = [perimeter(contour), perimeter(palm), chord(upright * 1j), chord(upright)]
    return np.concatenate([whole, np.abs(bases - gravity), np.transpose(digits).ravel()])


def _survey(sides: Points) -> Floats:
    """Each finger is measured along its own axis, so spreading the fingers changes little."""
    middles = sides.mean(1)
    axes = middles[:, 24:34].mean(1) - middles[:, 6:16].mean(1)
    axes /= np.abs(axes)
    level = (sides - sides[:, :1, :1]) / axes[:, None, None]
    level -= level.real.min((1, 2), keepdims=True)
    reaches = level.real[:, :, -1]
    lengths = reaches.ravel()[1:-1]  # To the true valleys only.
    own = np.array([lengths[0], lengths[1:3].mean(), lengths[3:5].mean(), lengths[5]])
    along = np.maximum.accumulate(level.real, 2)
    edges = np.array(
        [
            [np.interp(_NEAR_STATIONS * own[f], along[f, s], level.imag[f, s]) for s in (0, 1)]
            for f in range(4)
        ]
    )
    edges = edges.reshape(4, 2, len(_STATIONS), -1).mean(3)
    widths = edges[:, 0] - edges[:, 1]
    centres = edges.mean(1) * np.sign(widths.sum())  # The same for either hand.
    # A little way into the palm, where a finger pivots.
    roots = middles[:, 30] + axes * (1.15 * own - level.real[:, :, 30].mean(1))
    valleys = sides[:3, 1, -1]
    spacings = [
        np.diff(roots),
        roots[2:] - roots[:2],
        roots[3:] - roots[0],
        valleys - valleys[[1, 2, 0]],
    ]
    bows = centres - centres.mean(1, keepdims=True)
    return np.concatenate(
        [np.abs(widths).ravel(), bows.ravel(), lengths, np.abs(np.concatenate(spacings))]
    )
