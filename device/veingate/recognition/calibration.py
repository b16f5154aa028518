"""What a score means, and the score that a door needs."""

import math
from bisect import bisect_left
from itertools import pairwise

import msgspec

from veingate.errors import VeingateError


class Calibration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Maps a matcher's evidence to a score s: one stranger's sample in 10^s does as well."""

    evidence: tuple[float, ...]  # Rising.
    scores: tuple[float, ...]  # For each of those. The last stretch runs on beyond them.
    measured_to: float  # The highest score that enough strangers' pairs were counted for.
    trusted_to: float  # The highest score that the curve may be extrapolated to.

    def __post_init__(self) -> None:
        for curve in (self.evidence, self.scores):
            rises = all(low < high for low, high in pairwise(curve))
            if not rises or len(curve) != len(self.scores) or len(curve) < 2:
                raise ValueError("the calibration must rise through two or more points")

    def score(self, evidence: float) -> float:
        return max(0.0, _along(self.evidence, self.scores, evidence))

    def evidence_for(self, score: float) -> float:
        return _along(self.scores, self.evidence, score)


def _along(xs: tuple[float, ...], ys: tuple[float, ...], x: float) -> float:
    high = min(max(bisect_left(xs, x), 1), len(xs) - 1)
    low = high - 1
    return ys[low] + (ys[high] - ys[low]) / (xs[high] - xs[low]) * (x - xs[low])


def threshold(false_accept: float, comparisons: int) -> float:
    """The score at which `comparisons` tries let a stranger in with chance `false_accept`."""
    if not (isinstance(false_accept, int | float) and 0 < false_accept <= 1):
        raise VeingateError(
            f"false_accept is the chance that a stranger gets in, above 0 and at most 1, "
            f"such as 0.0001. It cannot be {false_accept!r}."
        )
    return 0.0 if false_accept == 1 else math.log10(max(comparisons, 1) / false_accept)
