"""The shipped networks under LiteRT: ai-edge-litert, or tflite-runtime on NumPy 1."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest

from support.rendered import frame, recognizer, template
from veingate import Recognizer, VeingateError
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.runtime import Runtime

pytestmark = pytest.mark.skipif(
    not (find_spec("ai_edge_litert") or find_spec("tflite_runtime")), reason="needs LiteRT"
)


@pytest.mark.parametrize(
    ("modality", "role"), [("palm", "hrnet"), ("palm", "describer"), ("finger", "describer")]
)
def test_float_networks_give_the_same_numbers(modality, role):
    bundle = Bundle.open(shipped_path(modality))
    shape = (128, 128) if role == "hrnet" else bundle.manifest.crop.shape
    noise = np.random.default_rng(0).normal(size=(1, 1, *shape)).astype(np.float32)
    onnx, litert = (
        Runtime(library=library).load(bundle, role, "float32")(noise)
        for library in ("onnxruntime", "litert")
    )
    np.testing.assert_allclose(litert, onnx, atol=1e-3)


@pytest.mark.parametrize("precision", ["int8", "float32"])
@pytest.mark.parametrize("modality", ["palm", "finger"])
def test_templates_work_under_either_runtime(modality, precision):
    litert = recognizer(modality, runtime="litert", precision=precision)
    gallery = litert.gallery()
    gallery.add("member-01", [template(modality, 1, take) for take in range(3)])
    member, stranger = (litert.extract(frame(modality, identity, 3)) for identity in (1, 2))
    assert gallery.identify(member).label == "member-01"
    assert gallery.identify(stranger) is None
    assert recognizer(modality).compare(member, template(modality, 1, 3)) > 10


def test_threads_may_share_a_recognizer():
    litert = recognizer("palm", runtime="litert")
    frames = 8 * [frame("palm", 1, 3), frame("palm", 2, 3)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(litert.extract, frames)) == 8 * [*map(litert.extract, frames[:2])]


def test_a_tflite_left_over_from_another_describer_is_refused(tmp_path):
    finger = Bundle.open(shipped_path("finger")).network("describer", "float32")
    Bundle.open(shipped_path("palm")).rewrite(tmp_path, files={"describer.float32.onnx": finger})
    with pytest.raises(VeingateError, match="veingate model convert"):
        Recognizer(model=tmp_path, runtime="litert")


def test_a_missing_package_and_an_unknown_runtime_name_their_remedies(monkeypatch):
    for package in ("ai_edge_litert", "tflite_runtime"):
        monkeypatch.setitem(sys.modules, f"{package}.interpreter", None)
    with pytest.raises(VeingateError, match="extra `litert`"):
        Recognizer(runtime="litert")
    with pytest.raises(VeingateError, match='"onnxruntime" or "litert"'):
        Recognizer(runtime="tensorrt")
