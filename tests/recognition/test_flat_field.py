import numpy as np
import pytest

from support.rendered import frame, recognizer
from veingate import VeingateError
from veingate.evaluation.spoiling import SHARED_FAULTS
from veingate.recognition.flat_field import FlatField


def scratched(picture):
    return SHARED_FAULTS["12 wide scratches"](None, picture.astype(np.float32)).astype(np.uint8)


def learnt(pictures):
    field = FlatField()
    for picture in pictures:
        field.learn(picture, recognizer("palm").look(picture))
    return field


@pytest.fixture(scope="module")
def visits():
    return [frame("palm", hand, take) for hand in range(6) for take in range(6)]


@pytest.fixture(scope="module")
def dirty_field(visits):
    return learnt(map(scratched, visits))


def test_marks_are_reported_and_divided_out(dirty_field):
    clean = frame("palm", 7, 0)
    palm = np.s_[250:330, 280:360]

    def error(picture):
        return np.std(np.log(picture[palm] / clean[palm]))

    for field in (dirty_field, FlatField.load(bytes(dirty_field))):
        assert field.dirty
        assert error(field.correct(scratched(clean))) < 0.6 * error(scratched(clean))


def test_a_cleaned_window_is_not_marked_again(dirty_field):
    assert np.array_equal(dirty_field.correct(frame("palm", 7, 0)), frame("palm", 7, 0))


def test_a_clean_window_is_not_dirty(visits):
    assert not learnt(visits).dirty


def test_one_hand_seen_often_is_not_taken_for_a_mark():
    picture = frame("palm", 0, 0)
    assert np.array_equal(learnt([picture] * 40).correct(picture), picture)


def test_a_damaged_field_is_named():
    with pytest.raises(VeingateError, match="flat field is damaged"):
        FlatField.load(bytes(FlatField())[:40])
