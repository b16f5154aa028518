"""`veingate train`: what every method shares, through a method that is quick to fit."""

import shutil
import sys
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
from msgspec import structs

from support.owners import folder_of
from support.rendered import crop
from veingate import Recognizer
from veingate.recognition.bundle import Bundle, shipped_path

torch = pytest.importorskip("torch", reason="training needs the extra `train`")

from veingate_models.methods import mobilefacenet  # noqa: E402
from veingate_models.trainer.method import Fitted  # noqa: E402
from veingate_models.training import train  # noqa: E402

STEPS = 260
PALM = partial(crop, "palm")


@pytest.fixture
def hands(tmp_path):
    return folder_of(tmp_path / "hands", PALM, range(8), 2)


@pytest.fixture
def batches_drawn(monkeypatch):
    """Swaps the method for one that teaches a single weight. Ctrl-C comes at the count `stop`."""
    drawn = {"count": 0, "stop": None}

    def batches(rng):
        drawn["count"] += 1
        if drawn["count"] == drawn["stop"]:
            raise KeyboardInterrupt
        return [rng.random((2, 1, 2, 2), np.float32)]

    def fit(job):
        checkpoint, shipped = job.workshop / "weight.pt", Bundle.open(shipped_path("palm"))
        train(
            torch.nn.Conv2d(1, 1, 1),
            batches,
            torch.std,
            steps=STEPS,
            rate=0.1,
            seed=0,
            checkpoint=checkpoint,
        )
        files = {name: shipped.file(name) for name in shipped.manifest.sha256}
        return Fitted(structs.replace(job.manifest, method="dense"), files)

    monkeypatch.setattr(
        mobilefacenet, "METHOD", replace(mobilefacenet.METHOD, fit=fit, crops={"palm": None})
    )
    return drawn


def run(veingate, hands, *options, out="model", status=0):
    return veingate(
        "train", "mobilefacenet", hands, "--cropped", "--out", out, *options, status=status
    )


def test_an_interrupted_run_loses_nothing_and_only_the_same_job_resumes(
    veingate, hands, batches_drawn, tmp_path
):
    (result,) = run(veingate, hands, "--json").objects
    assert (result["hands"], result["kept_back"], result["measured_to"]) == (4, 4, 0.7)
    earlier = Bundle.open("model").files()

    batches_drawn.update(count=0, stop=255)
    run(veingate, hands, status=2)
    assert Bundle.open("model").files() == earlier

    batches_drawn.update(count=0, stop=None)
    run(veingate, hands, "--epochs", 3)
    run(veingate, folder_of(tmp_path / "others", PALM, range(1, 9), 2))
    assert batches_drawn["count"] == 2 * STEPS

    batches_drawn["count"] = 0
    assert "resumed at step 250" in run(veingate, hands).err
    assert batches_drawn["count"] == 10
    assert not list(tmp_path.glob("model.*"))
    assert Recognizer(model="model").bundle.kind == result["kind"]


def test_a_damaged_checkpoint_is_named(veingate, hands, batches_drawn, tmp_path):
    batches_drawn["stop"] = 255
    run(veingate, hands, status=2)
    (checkpoint,) = tmp_path.glob("model.*/*.pt")
    for content in (checkpoint.read_bytes()[:500], b"", b"nonsense"):
        checkpoint.write_bytes(content)
        assert f"{checkpoint} is damaged" in run(veingate, hands, status=2).err


def test_mistakes_in_the_pictures_are_named_before_any_training(
    veingate, hands, batches_drawn, tmp_path
):
    def complaint(*options, folder=hands):
        return run(veingate, folder, *options, status=2).err

    assert "not a folder" in complaint(folder="absent")
    assert "--modality palm" in complaint("--modality", "finger")
    picture = hands / "hand-3/1.png"
    picture.write_bytes(picture.read_bytes()[:200])
    assert f"Cannot read {picture}" in complaint()
    cv2.imwrite(str(picture), np.zeros((128, 128), np.uint8))
    assert "Refused: 1 no_hand" in complaint()
    picture.unlink()
    assert "have fewer: hand-3" in complaint()
    shutil.rmtree(picture.parent)
    assert "has 7 folders" in complaint()
    assert not batches_drawn["count"] and not list(tmp_path.glob("model*"))


def test_nothing_but_a_bundle_is_written_over(veingate, hands, batches_drawn, tmp_path):
    def complaint(out):
        return run(veingate, hands, out=out, status=2).err

    bundle = shutil.copytree(shipped_path("palm"), tmp_path / "bundle")
    (bundle / "notes.txt").write_text("mine")
    assert "would overwrite notes.txt" in complaint(bundle)
    assert "would overwrite notes.txt" in complaint(bundle / "notes.txt")
    assert "Cannot write" in complaint(bundle / "notes.txt/model")
    assert "would overwrite hand-0" in complaint(hands)
    assert "shipped" in complaint(shipped_path("palm"))
    (bundle / "bundle.json").write_text("{")
    assert "damaged" in complaint(bundle)
    assert not batches_drawn["count"] and (bundle / "notes.txt").read_text() == "mine"


def test_without_torch_it_says_what_to_install(veingate, hands, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "extra `train`" in run(veingate, hands, status=2).err
