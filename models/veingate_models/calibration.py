"""Fits the curve from a matcher's evidence to a score, on strangers' pairs."""

import math
from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats
from veingate.errors import VeingateError
from veingate.recognition.calibration import Calibration

_SCORES = np.array([0.001, 0.05, 0.3, 1, 2, 3, 4, 5, 6])
_LEAST_COUNT = 15  # Strangers that must reach a score for it to count as measured.
_EXTRAPOLATION = 4  # Scores beyond the measured one.


def fit_calibration(collections: Sequence[Floats], margin: float = 0.0) -> Calibration:
    """Each array is one camera's evidence. At each score the camera with the most alike strangers
    decides, and `margin` lowers the scores further for cameras not yet seen."""
    measured = [math.log10(max(len(each), 1) / _LEAST_COUNT) for each in collections]
    if min(measured) < 1.5:
        fewest = min(map(len, collections))
        raise VeingateError(f"{fewest} stranger pairs are too few to calibrate. Add more hands.")
    asked = _SCORES + margin * np.minimum(_SCORES, 1)
    curves = [_curve(each, top, asked) for each, top in zip(collections, measured, strict=True)]
    measured_to = math.floor(max(measured) * 10) / 10
    evidence = tuple(np.round(np.max(curves, 0), 5).tolist())
    return Calibration(evidence, tuple(_SCORES.tolist()), measured_to, measured_to + _EXTRAPOLATION)


def _curve(strangers: Floats, measured_to: float, scores: Floats) -> Floats:
    """Beyond the counts the tail runs straight on, which overstates a bell-shaped one."""
    start = max(measured_to - 1.5, 0.5)
    low, high = np.quantile(strangers, 1 - 10 ** -np.array([start, measured_to]))
    beyond = np.maximum(scores - measured_to, 0) * (high - low) / (measured_to - start)
    return np.asarray(np.quantile(strangers, 1 - 10 ** -np.minimum(scores, measured_to)) + beyond)
