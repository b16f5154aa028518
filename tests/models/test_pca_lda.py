import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import owners
from support.owners import finger_crop
from veingate import Recognizer

pytest.importorskip("torch", reason="training needs the extra `train`")

from veingate_models.methods.pca_lda.neighbours import Neighbours
from veingate_models.methods.pca_lda.selection import particle_swarm, select, water_drops


def test_two_pictures_of_twelve_fingers_make_a_door_for_other_people(tmp_path):
    folder = owners.folder_of(tmp_path / "fingers", finger_crop, range(12), takes=2)
    outcome = owners.trained("pca-lda", folder, tmp_path / "model", "--cropped", "--epochs", "20")
    assert 10 <= outcome["features_kept"] <= outcome["features"] == 15
    model = Recognizer("finger", cropped=True, model=tmp_path / "model")
    scores = owners.scores_across_takes(model, finger_crop, range(12, 22))
    assert owners.named_rightly(scores) >= 8
    assert owners.of_strangers(scores).max() < 3


@pytest.mark.parametrize("search", [water_drops, particle_swarm])
def test_selection_finds_the_features_that_tell_fingers_apart(search):
    rng, fingers, telling = np.random.default_rng(0), np.arange(12), np.arange(60) < 15
    samples = rng.normal(size=(12, 60)) * telling + rng.normal(size=(3, 12, 60)) * (
        1.2 - 0.6 * telling
    )
    judge = Neighbours(np.vstack(samples[:2]), np.tile(fingers, 2), samples[2], fingers)
    kept = select(search, judge.fitness, 60, 40, rng)
    assert kept[telling].mean() > 2 * kept[~telling].mean()


@settings(max_examples=30)
@given(st.integers(0, 2**16))
def test_all_subsets_at_once_vote_as_each_would_alone(seed):
    rng = np.random.default_rng(seed)
    known, probes = rng.normal(size=(9, 6)), rng.normal(size=(7, 6))
    labels, truths = rng.integers(3, size=9), rng.integers(3, size=7)
    subsets = (rng.random((4, 6)) < 0.5) | np.eye(4, 6, dtype=bool)

    def named(probe, subset):
        distances = np.linalg.norm((known - probe)[:, subset], axis=1)
        nearest = np.argsort(distances)[:3]
        return np.bincount(labels[nearest], 1 / distances[nearest]).argmax()

    expected = np.array([[named(probe, subset) for probe in probes] for subset in subsets])
    assert (Neighbours(known, labels, probes, truths).right(subsets) == (expected == truths)).all()
