"""The shipped calibration rests on millions of pairs, so a few hands may only make it stricter."""

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.calibration import Calibration
from veingate_models.trainer.strangers import Trial

_MEDIAN_SCORE = 0.3
_TRUST_LOST = 2  # The shipped curve was measured on the shipped weights.


def recalibrated(shipped: Calibration, before: Trial, after: Trial) -> Calibration:
    """The trials are of the shipped describer and of the new one, on the same pictures."""
    curve, middle = np.array(shipped.evidence), shipped.evidence_for(_MEDIAN_SCORE)
    shifts, stretches = [0.0], [1.0]
    for old, new in zip(_groups(before), _groups(after), strict=True):
        median = float(np.median(new))
        shifts += [median - middle, median - float(np.median(old))]
        stretches.append(float(new.std() / (old.std() + 1e-9)))
        for score in np.arange(1, np.log10(len(new))):
            rise = float(np.quantile(new, 1 - 10**-score)) - middle - max(shifts)
            stretches.append(rise / (shipped.evidence_for(score) - middle))
    evidence = curve + max(shifts) + (max(stretches) - 1) * np.maximum(curve - middle, 0)
    trusted_to = round(shipped.trusted_to - _TRUST_LOST, 1)
    return Calibration(
        tuple(evidence.round(6).tolist()), shipped.scores, after.measured_to, trusted_to
    )


def _groups(trial: Trial) -> tuple[Floats, Floats]:
    return trial.strangers, trial.against_learned
