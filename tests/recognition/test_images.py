import contextlib
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from support.rendered import frame, recognizer, template
from veingate import Rejected, VeingateError

SAME_PICTURE = {
    "colour": lambda grey: np.dstack([grey] * 3),
    "colour with alpha": lambda grey: cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA),
    "one channel": lambda grey: grey[..., None],
    "16 bits": lambda grey: grey.astype(np.uint16) * 257,
    "12 bits": lambda grey: grey.astype(np.uint16) << 4,
    "10 bits": lambda grey: grey.astype(np.uint16) << 2,
    "16-bit colour": lambda grey: np.dstack([grey.astype(np.uint16) * 257] * 3),
}


@pytest.mark.parametrize("form", SAME_PICTURE)
@pytest.mark.parametrize("suffix", [None, ".png", ".tiff"])
def test_every_form_of_a_picture_gives_the_same_template(form, suffix, tmp_path):
    picture = SAME_PICTURE[form](frame("palm", 0, 0))
    if suffix:
        cv2.imwrite(str(tmp_path / f"hand{suffix}"), picture)
        picture = tmp_path / f"hand{suffix}"
    assert recognizer("palm").extract(picture) == template("palm", 0, 0)


def test_exif_rotation_is_undone(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(frame("palm", 0, 0))).save(tmp_path / "phone.png", exif=exif)
    assert recognizer("palm").extract(str(tmp_path / "phone.png")) == template("palm", 0, 0)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp"])
def test_a_truncated_file_is_named(suffix, tmp_path):
    whole = cv2.imencode(suffix, frame("palm", 0, 0))[1].tobytes()
    (tmp_path / f"cut{suffix}").write_bytes(whole[: len(whole) * 3 // 4])
    with pytest.raises(VeingateError, match=rf"cut\{suffix}.*truncated"):
        recognizer("palm").extract(tmp_path / f"cut{suffix}")


@pytest.mark.parametrize("side", [9_000, 60_000])
def test_an_oversized_file_is_refused_by_its_header(side, tmp_path):
    png = bytearray(cv2.imencode(".png", np.zeros((4, 4), np.uint8))[1])
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "huge.png").write_bytes(png)
    with pytest.raises(VeingateError, match=r"huge\.png.*50,000,000 pixels"):
        recognizer("palm").extract(tmp_path / "huge.png")


def test_what_is_no_picture_is_named(tmp_path):
    (tmp_path / "notes.jpg").write_text("hello")
    for picture, message in [
        (tmp_path / "notes.jpg", "notes.jpg: it is not an image"),
        (tmp_path / "gone.jpg", "gone.jpg: No such file"),
        (tmp_path, "Is a directory"),
        (None, "NoneType"),
        (np.full((64, 64), np.nan), "float64"),
        (np.zeros((0, 5), np.uint8), "shape"),
        (np.zeros((8, 8, 2), np.uint8), "shape"),
    ]:
        with pytest.raises(VeingateError, match=message) as error:
            recognizer("palm").extract(picture)
        assert not isinstance(error.value, Rejected)


@pytest.mark.parametrize("modality", ["palm", "finger"])
@given(arrays(st.sampled_from([np.uint8, np.uint16]), array_shapes(max_dims=4, max_side=24)))
def test_no_small_array_is_a_hand(modality, picture):
    with pytest.raises(VeingateError):
        recognizer(modality).extract(picture)


@given(
    st.sampled_from([".png", ".jpg", ".tiff", ".bmp"]), st.integers(0, 200), st.binary(max_size=6)
)
def test_a_damaged_file_gives_a_message_or_a_refusal(tmp_path, suffix, at, junk):
    content = bytearray(cv2.imencode(suffix, frame("palm", 0, 0)[:40, :40])[1])
    content[at : at + len(junk)] = junk
    (tmp_path / "damaged").write_bytes(content)
    with contextlib.suppress(VeingateError):
        assert recognizer("palm").look(tmp_path / "damaged").reason
