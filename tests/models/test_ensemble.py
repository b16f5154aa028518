from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from support import owners
from support.owners import finger_crop
from veingate import Recognizer
from veingate.recognition.vector.feature_maps import binary_patterns, gabor

pytest.importorskip("torch", reason="training needs the extra `train`")

from veingate_models.methods.ensemble import schedule, veins

sixes = partial(arrays, float, 6)


def test_one_picture_of_each_finger_makes_a_door_for_other_people(tmp_path, monkeypatch):
    monkeypatch.setattr(veins, "_STEPS", 40)
    folder = owners.folder_of(tmp_path / "fingers", finger_crop, range(12), takes=1)
    outcome = owners.trained("ensemble", folder, tmp_path / "model", "--cropped", "--epochs", "8")
    assert np.count_nonzero(outcome["weights"]) >= 4  # Each names most of its fingers.
    small, exact = (
        owners.scores_across_takes(
            Recognizer("finger", cropped=True, model=tmp_path / "model", precision=each),
            finger_crop,
            range(12, 22),
        )
        for each in (None, "float32")
    )
    assert owners.named_rightly(small) >= 8
    assert owners.of_strangers(small).max() < 3
    assert np.corrcoef(small.ravel(), exact.ravel())[0, 1] >= 0.99


def test_the_maps_see_a_dark_line():
    picture = np.full((32, 32), 150, np.uint8)
    picture[:, 15:18] = 100
    assert gabor(picture)[16].argmax() == 16
    assert [int(code).bit_count() for code in binary_patterns(picture)[16, 13:16]] == [8, 5, 8]


def test_a_network_shares_most_with_the_map_most_like_its_own():
    maps = np.random.default_rng(0).normal(size=(4, 6, 24, 8))
    maps[:, 1], maps[:, 3] = maps[:, 0], 0.5 * maps[:, 0] + 0.87 * maps[:, 3]
    shared = schedule.shared_epochs(maps)[0]
    assert shared[:6] == [1, 1, 1, 1, 3, 3] and len(shared) == 7 and 0 not in shared


@settings(max_examples=50)
@given(sixes(elements=st.floats(0, 1)), sixes(elements=st.floats(1e-6, 20)))
def test_the_slow_learn_longer_and_only_the_able_vote(scores, losses):
    epochs = schedule.adjusted_epochs(4, losses)[np.argsort(losses)]
    assert (np.diff(epochs) >= 0).all() and 1 <= epochs[0] <= 4 <= epochs[-1] <= 8
    weights = schedule.admitted(schedule.reweighted(np.full(6, 1 / 6), scores, losses), scores)
    assert ((weights > 0) == (scores > 0.5)).all()
    assert weights.sum() == pytest.approx(float(weights.any()))
