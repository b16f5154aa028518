import numpy as np
import pytest

from veingate import VeingateError
from veingate_models.calibration import fit_calibration


def test_scores_keep_their_promise_for_the_worst_camera():
    rng = np.random.default_rng(0)
    fitted = fit_calibration([rng.exponential(1, 200_000), rng.exponential(0.5, 200_000)])
    for score in (1, 2, 3, 4, 6):
        assert fitted.score(score * np.log(10)) == pytest.approx(score, rel=0.06)
    assert fitted.measured_to == 4.1


def test_too_few_strangers_are_refused():
    with pytest.raises(VeingateError, match="too few"):
        fit_calibration([np.arange(100.0)])
