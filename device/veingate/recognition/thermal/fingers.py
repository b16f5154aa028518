"""Picks out the four fingers on an outline that may also hold an arm, a sleeve or other things."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.thermal.curves import Points, around

# Lengths are in radii of the largest circle inside the outline.
_TIP_REACH = 0.65  # How far along the outline a tip's two sides are compared.
_WIDEST_TIP = 0.72
_VALLEY_SPACING = (0.2, 0.95)
_FINGER_LENGTH = (0.7, 3.0)
_MOST_UNEVEN = 1.8  # Between the two valley spacings, or the longest and the shortest finger.


@dataclass(frozen=True)
class Fingers:
    """Positions along the outline, rising. They run on past its end rather than wrap."""

    tips: Floats  # Four.
    valleys: Floats  # The three between them.


def find_tips(ring: Points, radius: float) -> Floats:
    """Where the outline turns back on itself around something as narrow as a finger."""
    reach = max(round(_TIP_REACH * radius), 2)
    behind, ahead = around(ring, reach)
    convex = ((ring - behind).conj() * (ahead - ring)).imag > 0
    pointed = convex & (np.abs(ahead - behind) < _WIDEST_TIP * radius)
    start = int(np.argmin(pointed))
    changes = np.flatnonzero(np.diff(np.roll(pointed, -start), append=False))
    height = np.roll(np.abs(2 * ring - behind - ahead), -start)
    runs = [(a + 1, b + 1) for a, b in changes.reshape(-1, 2) if b - a > reach / 4]
    return np.sort([(start + a + height[a:b].argmax()) % len(ring) for a, b in runs]).astype(int)


def find_fingers(ring: Points, tips: Floats, radius: float) -> list[Fingers]:
    """One entry for each hand: four tips in a row, over three valleys that lie close together."""
    if len(tips) < 4:
        return []
    twice = np.concatenate([ring, ring])
    tips = np.concatenate([tips, tips[:3] + len(ring)])
    valleys = np.array([_valley(twice, a, b) for a, b in pairwise(tips)])
    rows = [Fingers(tips[i : i + 4], valleys[i : i + 3]) for i in range(len(tips) - 3)]
    hands: list[Fingers] = []
    taken: set[int] = set()
    # A row that starts at the thumb has its valleys further apart than the true one.
    for row in sorted(rows, key=lambda row: abs(twice[row.valleys[2]] - twice[row.valleys[0]])):
        own = set((row.tips % len(ring)).tolist())
        if not own & taken and _plausible(twice[row.tips], twice[row.valleys], radius):
            hands.append(row)
            taken |= own
    return hands


def _valley(ring: Points, tip: int, next_tip: int) -> int:
    between = ring[tip : next_tip + 1]
    return int(tip + np.argmax(np.abs(between - between[0]) + np.abs(between - between[-1])))


def _plausible(tips: Points, valleys: Points, radius: float) -> bool:
    spacings = np.abs(np.diff(valleys)) / radius
    bases = (valleys[[0, 0, 1, 2]] + valleys[[0, 1, 2, 2]]) / 2
    lengths = np.abs(tips - bases) / radius
    return all(
        least < values.min() and values.max() < min(most, _MOST_UNEVEN * values.min())
        for values, (least, most) in ((spacings, _VALLEY_SPACING), (lengths, _FINGER_LENGTH))
    )
