import numpy as np
import pytest

from veingate.evaluation import metrics
from veingate.evaluation.pairs import Pairs


def test_the_equal_error_rate_of_two_bells_is_the_known_one():
    rng = np.random.default_rng(0)
    rate = metrics.equal_error_rate(rng.normal(2, 1, 50_000), rng.normal(0, 1, 50_000))
    assert rate == pytest.approx(0.1587, abs=0.004)


def test_refused_pictures_count_as_errors():
    genuine, strangers = np.array([-np.inf, *[9.0] * 99]), np.linspace(0, 1, 1000)
    assert metrics.equal_error_rate(genuine, strangers) == pytest.approx(0.01, abs=0.001)
    assert metrics.equal_error_rate(genuine[1:], strangers) == 0
    assert metrics.misses_at(genuine, strangers, 1e-3) == 1


def test_misses_admit_exactly_the_allowed_strangers():
    strangers = np.arange(1000.0)
    assert metrics.misses_at(np.array([989.0, 989.5, 2000]), strangers, 1e-2) == 1


@pytest.mark.parametrize(("errors", "expected"), [(0, 2.996), (1, 4.744), (10, 16.962)])
def test_the_upper_bound_matches_the_poisson_table(errors, expected):
    assert metrics.upper_bound(errors, 1000) == pytest.approx(expected / 1000, rel=1e-3)


def test_the_interval_is_wider_when_one_person_has_all_the_errors():
    rng = np.random.default_rng(0)
    genuine = np.r_[np.full(20, -9.0), np.full(380, 9.0)]
    strangers, people = rng.normal(size=5000), rng.integers(0, 20, (5000, 2))
    bunched, spread = (
        metrics.equal_error_interval(Pairs(genuine, strangers, owners, people))
        for owners in (np.arange(400) // 20, np.arange(400) % 20)
    )
    assert bunched[0] < spread[0] <= 0.0502 and 0.0498 <= spread[1] < bunched[1]
