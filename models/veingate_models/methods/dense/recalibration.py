"""The shipped calibration rests on millions of pairs, so a few hands may only make it stricter."""

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.calibration import Calibration
from veingate_models.trainer.strangers import Trial

_MEDIAN_SCORE = 0.3
_DEVIATIONS_AT_TOP = 5.5  # For the curve's last score, 6. A bell curve would need 4.8.
_TRUST_LOST = 2  # The shipped curve was measured on the shipped weights.


def recalibrated(shipped: Calibration, before: Trial, after: Trial) -> Calibration:
    """The trials are of the shipped describer and of the new one, on the same pictures."""
    scores, curve = np.array(shipped.scores), np.array(shipped.evidence)
    rises = np.maximum(curve - shipped.evidence_for(_MEDIAN_SCORE), 0)
    groups = list(zip(_groups(before), _groups(after), strict=True))
    # The tail widens as far as tuning widened the strangers, or as far as this camera needs.
    stretches = [1.0, *(new.std() / (old.std() + 1e-9) for old, new in groups)]
    stretches += [_DEVIATIONS_AT_TOP * new.std() / rises[-1] for _, new in groups]
    curve = curve + (max(stretches) - 1) * rises
    counted = (scores >= _MEDIAN_SCORE) & (scores <= max(1, after.measured_to))
    shifts = [0.0, *(np.median(new) - np.median(old) for old, new in groups)]
    shifts += [(np.quantile(new, 1 - 10**-scores) - curve)[counted].max() for _, new in groups]
    evidence = curve + max(shifts)
    trusted_to = round(shipped.trusted_to - _TRUST_LOST, 1)
    return Calibration(
        tuple(evidence.round(6).tolist()), shipped.scores, after.measured_to, trusted_to
    )


def _groups(trial: Trial) -> tuple[Floats, Floats]:
    return trial.strangers, trial.against_learned
