import numpy as np
import pytest

from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.vector.index import closeness
from veingate_models.trainer.hands import Hand, split
from veingate_models.trainer.strangers import Trial, cautious_calibration


def pictures(rng, hands, length):
    vectors = (
        rng.normal(size=(hands, 1, length)) + rng.normal(0, 0.4, (hands, 3, length))
    ).reshape(-1, length)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("length", [2, 3, 8, 128])
def test_four_hands_make_no_promise_that_a_crowd_breaks(length):
    rng = np.random.default_rng(length)
    crowd = closeness(pictures(rng, 200, length), pictures(rng, 200, length), 1)
    same = np.kron(np.eye(4), np.ones((3, 3))) > 0
    for _ in range(20):
        kept, learned = pictures(rng, 4, length), pictures(rng, 4, length)
        among = closeness(kept, kept, 1)
        fitted = cautious_calibration(
            Trial(among[same], among[~same], closeness(kept, learned, 1).ravel(), 4)
        )
        assert fitted.measured_to < 1
        for score in (2, 3, 4):
            assert np.mean(crowd >= fitted.evidence_for(score)) <= 10**-score


def test_a_model_that_sees_all_hands_alike_admits_nobody():
    alike = closeness(np.ones((9, 1)), np.ones((9, 1)), 1).ravel()
    assert cautious_calibration(Trial(alike, alike, alike, 4)).score(alike[0]) < 0.01


@pytest.mark.parametrize(("people", "each"), [(8, 1), (4, 2), (9, 6), (2, 5), (1, 8), (50, 2)])
def test_whole_people_are_kept_back_where_there_are_enough(people, each):
    hands = [Hand(f"{person}_{hand}", [], []) for person in range(people) for hand in range(each)]
    for seed in range(10):
        learning, kept = ({hand.name for hand in part} for part in split(hands, seed))
        assert len(learning) >= len(kept) >= 4
        assert learning ^ kept == {hand.name for hand in hands}
        shared = {name.split("_")[0] for name in learning} & {name.split("_")[0] for name in kept}
        assert not shared or people == 1


def test_tuning_can_only_make_the_shipped_calibration_stricter():
    pytest.importorskip("torch", reason="training needs the extra `train`")
    from veingate_models.methods.dense.recalibration import recalibrated

    shipped, rng = Bundle.open(shipped_path("palm")).calibration, np.random.default_rng(0)
    for middle, spread in rng.uniform((0.1, 0.002), (0.3, 0.04), (20, 2)):
        before, after = (
            Trial(None, *rng.normal(*each, (2, 500)), 8) for each in ((0.2, 0.01), (middle, spread))
        )
        fitted = recalibrated(shipped, before, after)
        assert all(np.greater_equal(fitted.evidence, shipped.evidence))
        assert np.mean(rng.normal(middle, spread, 100_000) >= fitted.evidence_for(4)) <= 1e-3
