import numpy as np
import pytest

from support import owners
from support.rendered import frame, recognizer
from veingate import Recognizer
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.thermal.constants import Constants
from veingate.recognition.thermal.features import WIDTHS
from veingate.recognition.thermal.measurements import measurements
from veingate.recognition.thermal.model import Model

pytest.importorskip("torch", reason="training needs the extra `train`")

from veingate_models.methods.enn.scales import rescaled


def hand(identity, take):
    return frame("thermal", identity, take)


def test_a_refitted_bundle_reads_earlier_templates_and_refuses_strangers(tmp_path):
    folder = owners.folder_of(tmp_path / "hands", hand, range(12), takes=3)
    outcome = owners.trained("enn", folder, tmp_path / "model")
    assert min(outcome[f"rank_1_{name}"] for name in ("paper_enn", "perceptron", "k_means")) > 0.2
    model, others = Recognizer("thermal", model=tmp_path / "model"), range(12, 32, 2)
    scores = owners.scores_across_takes(model, hand, others)
    assert owners.named_rightly(scores) >= 9 and owners.of_strangers(scores).max() < 2.5

    gallery = model.gallery(false_accept=0.01)
    gallery.add("member-01", [recognizer("thermal").extract(hand(12, take)) for take in (0, 2, 3)])
    passed = [each for each in others if gallery.verify("member-01", model.extract(hand(each, 1)))]
    assert passed == [12]


def test_the_scales_learn_what_this_camera_cannot_measure():
    """Each picture thickens every finger by its own amount, as a drifting focus would."""
    rng, shipped = np.random.default_rng(0), Constants.of(Bundle.open(shipped_path("thermal")))

    def drifted(identity, take):
        row = measurements([recognizer("thermal").extract(hand(identity, take)).features]).copy()
        row[:, WIDTHS] += rng.normal(0, 1.0)
        return row.tobytes()

    hands = [[drifted(identity, take) for take in range(3)] for identity in range(12)]

    def spread(constants):
        model = Model(constants)
        return np.mean([model.inputs(each).std(0).mean() for each in hands[8:]])

    assert spread(rescaled(shipped, hands[:8])) < 0.7 * spread(shipped)
