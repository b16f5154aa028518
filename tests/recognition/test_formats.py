import shutil

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.rendered import recognizer, template
from veingate import Recognizer, VeingateError
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.calibration import Calibration


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(shipped_path("palm"), tmp_path / "bundle")


def rewritten(path, **changes):
    bundle = Bundle.open(path)
    return bundle.rewrite(path, manifest=msgspec.structs.replace(bundle.manifest, **changes))


def test_a_template_survives_storage():
    assert recognizer("palm").load(bytes(template("palm", 0, 0))) == template("palm", 0, 0)


@given(st.integers(0, 20_000), st.integers(1, 255))
def test_a_changed_or_cut_template_is_refused(at, flip):
    stored = bytearray(bytes(template("palm", 0, 0)))
    at %= len(stored)
    with pytest.raises(VeingateError):
        recognizer("palm").load(stored[:at])
    stored[at] ^= flip
    with pytest.raises(VeingateError):
        recognizer("palm").load(stored)


def test_a_template_is_tied_to_the_crop_and_not_to_the_calibration(copy):
    stored = bytes(template("palm", 0, 0))
    rewritten(copy, calibration=Calibration((0, 1), (0, 1), 1, 2))
    assert bytes(Recognizer("palm", model=copy).load(stored)) == stored
    rewritten(copy, crop=msgspec.structs.replace(Bundle.open(copy).manifest.crop, spans=1.1))
    with pytest.raises(VeingateError, match="another model bundle"):
        Recognizer("palm", model=copy).load(stored)


@pytest.mark.parametrize("name", ["bundle.json", "describer.int8.onnx"])
def test_a_damaged_or_missing_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-9])
    with pytest.raises(VeingateError, match=f"{name} is damaged"):
        Bundle.open(copy)
    (copy / name).unlink()
    with pytest.raises(VeingateError, match=f"{name}: No such file"):
        Bundle.open(copy)


def test_a_bundle_cannot_name_files_outside_its_folder(copy):
    manifest = copy / "bundle.json"
    manifest.write_text(manifest.read_text().replace("product.int8", "../product.int8"))
    with pytest.raises(VeingateError, match="damaged"):
        Bundle.open(copy)


def test_a_bundle_of_another_modality_or_a_later_method_is_refused(copy):
    with pytest.raises(VeingateError, match="a palm model, not a finger one"):
        Recognizer("finger", model=copy)
    rewritten(copy, method="telepathy")
    with pytest.raises(VeingateError, match="telepathy"):
        Recognizer("palm", model=copy)


def test_scores_interpolate_run_on_and_stop_at_zero():
    calibration = Calibration((1, 2, 4), (0.5, 2, 3), 3, 6)
    assert [calibration.score(each) for each in (-9, 1.5, 3, 8)] == [0, 1.25, 2.5, 5]
