"""mobilefacenet, unet-eca and dense, briefly and narrow, on rendered hands."""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from support.owners import folder_of
from support.rendered import crop, frame
from veingate import Recognizer
from veingate.evaluation.metrics import equal_error_rate
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.dense.describer import network_input
from veingate.recognition.network import Network
from veingate.recognition.sighting import Sighting

torch = pytest.importorskip("torch", reason="training needs the extra `train`")

from veingate_models.embedding import learning  # noqa: E402
from veingate_models.embedding.losses import arcface, focal, hard_triplet  # noqa: E402
from veingate_models.methods import dense, mobilefacenet, unet_eca  # noqa: E402
from veingate_models.methods.dense.weights import describer_from  # noqa: E402

HANDS, TAKES = range(8), 3
WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
from veingate import Recognizer
recognizer = Recognizer(model="model")
gallery = recognizer.gallery(false_accept=1)
gallery.add("new", [recognizer.extract(sys.argv[1])])
assert gallery.identify(recognizer.extract(sys.argv[1])).label == "new"
"""


def evidence_on_newcomers(modality, precision=None):
    recognizer = Recognizer(modality, cropped=True, model="model", precision=precision)
    templates = [
        recognizer.extract(crop(modality, hand, take)) for hand in range(8, 13) for take in (0, 1)
    ]
    table, same = recognizer.evidence(templates, templates), np.kron(np.eye(5), np.ones((2, 2))) > 0
    assert recognizer.bundle.calibration.score(table[~same].max()) < 4
    return table[np.triu(same, 1)], table[np.triu(~same)]


@pytest.fixture
def losses(monkeypatch):
    """Those of every step, for each network in turn."""
    from veingate_models.training import Learner

    seen, step = {}, Learner.step

    def recording(self, *arguments):
        seen.setdefault(self, []).append(step(self, *arguments))
        return seen[self][-1]

    monkeypatch.setattr(Learner, "step", recording)
    return seen.values()


@pytest.mark.parametrize(
    ("module", "cropped"),
    [(mobilefacenet, False), (unet_eca, True)],
    ids=["mobilefacenet", "unet-eca"],
)
def test_a_network_learns_and_runs_a_door(module, cropped, veingate, losses, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "METHOD", replace(module.METHOD, fit=partial(module.fit, width=8)))
    monkeypatch.setattr(learning, "_MOST_WHITENING_BATCHES", 6)
    hands = folder_of(tmp_path / "hands", partial(crop if cropped else frame, "palm"), HANDS, TAKES)
    veingate(
        "train",
        module.METHOD.name,
        hands,
        "--out",
        "model",
        "--epochs",
        120,
        *["--cropped"] * cropped,
    )
    for each in losses:
        assert np.mean(each[-5:]) < 0.9 * np.mean(each[:5])
    small, exact = evidence_on_newcomers("palm"), evidence_on_newcomers("palm", "float32")
    assert small[0].mean() > small[1].mean()  # Five genuine pairs are too few for an error rate.
    # Eight channels round coarsely. docs/methods.md measures this at the real widths.
    assert np.corrcoef(np.concatenate(small), np.concatenate(exact))[0, 1] > 0.9

    picture = folder_of(tmp_path / "new", partial(frame, "palm"), [8], 1) / "hand-8/0.png"
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, picture], check=True)
    veingate("model", "use", "model")


def banded(identity, take):
    """From a camera whose rows flicker, which the shipped describer has never met."""
    plain = crop("finger", identity, take)
    bands = np.random.default_rng([identity, take]).normal(1, 0.025, (len(plain), 1))
    return np.clip(plain * bands, 0, 255).astype(np.uint8)


def tuned(veingate, folder, modality, epochs):
    arguments = "--modality", modality, "--cropped", "--out", "model", "--epochs", epochs, "--json"
    (result,) = veingate("train", "dense", folder, *arguments).objects
    assert result["eer"] <= result["shipped_eer"]
    assert result["kind"] != Bundle.open(shipped_path(modality)).kind
    assert equal_error_rate(*evidence_on_newcomers(modality)) == 0
    return result["share_of_tuning_kept"]


def test_dense_learns_a_strange_camera_and_keeps_what_it_knew(veingate, tmp_path):
    assert tuned(veingate, folder_of(tmp_path / "hands", banded, HANDS, TAKES), "finger", 200) > 0


def test_dense_discards_a_training_that_goes_wrong(veingate, tmp_path, monkeypatch):
    monkeypatch.setattr(dense, "_RATE", 0.5)
    hands = folder_of(tmp_path / "hands", partial(crop, "palm"), HANDS, TAKES)
    assert tuned(veingate, hands, "palm", 16) == 0


def test_dense_learns_from_the_owners_pairs(tmp_path):
    from veingate_models.describer.loss import describer_loss
    from veingate_models.methods.dense.lessons import OwnerLessons, aligned_pairs
    from veingate_models.trainer.hands import Hand
    from veingate_models.training import train

    model, rng = (
        Bundle.open(shipped_path("finger")).network("describer", "float32"),
        np.random.default_rng(0),
    )
    network, shipped = describer_from(model), Network(model)
    picture = network_input(crop("finger", 0, 0))[None, None]
    assert learning.outputs(network, picture) == pytest.approx(shipped(picture), abs=1e-3)

    hands = [
        Hand("", [], [Sighting(None, crop=crop("finger", hand, take)) for take in range(TAKES)])
        for hand in HANDS
    ]
    lessons = OwnerLessons(
        [pairs for hand in hands if (pairs := aligned_pairs(shipped, hand, rng))], True
    )
    pictures, *labels = map(torch.from_numpy, lessons(rng))
    before = describer_loss(network(pictures), *labels).item()
    assert before < 4  # Pairs that were laid wrongly over each other would give above 10.
    train(
        network,
        lessons,
        describer_loss,
        steps=25,
        rate=4e-4,
        seed=0,
        checkpoint=tmp_path / "run.pt",
        warm_up=3,
    )
    assert describer_loss(network(pictures), *labels).item() < 0.9 * before


def test_the_networks_have_the_published_sizes():
    with torch.device("meta"):
        networks = mobilefacenet.mobilefacenet(), unet_eca.VeinUNet(), unet_eca.eca_resnet()
    millions = [sum(each.numel() for each in network.parameters()) / 1e6 for network in networks]
    assert millions == pytest.approx([1.0, 2.1, 21.3], abs=0.05)


def test_the_quick_gradient_of_prelu_is_pytorchs_own():
    prelu, maps = mobilefacenet.mobilefacenet(4)[0][2], torch.randn(2, 4, 5, 5, requires_grad=True)
    quick, own = (
        torch.autograd.grad(prelu.train(mode)(maps).sin().sum(), [maps, prelu.weight])
        for mode in (True, False)
    )
    torch.testing.assert_close(quick, own)


def test_the_losses_follow_their_formulas():
    first, angles = torch.tensor([0]), torch.tensor([0.0, 0.5, 0.6, 3.0])
    assert arcface(torch.tensor([[0.2, 0.7]]).cos(), first) == pytest.approx(np.log(2), abs=1e-4)
    assert focal(torch.zeros(1, 2), first) == pytest.approx(np.log(2) / 4)
    farthest, nearest = (
        2 * np.sin(np.array(each) / 2) for each in ([0.5, 0.5, 2.4, 2.4], [0.6, 0.1, 0.1, 2.5])
    )
    found = hard_triplet(torch.stack([angles.cos(), angles.sin()], 1), torch.tensor([0, 0, 1, 1]))
    assert found == pytest.approx(np.mean(0.3 + farthest - nearest), abs=1e-4)
