import subprocess
import sys
from itertools import combinations

import cv2
import numpy as np
import pytest

from support.rendered import frame, recognizer, template
from veingate import Recognizer, Rejected, VeingateError
from veingate.evaluation.spoiling import SHARED_FAULTS
from veingate.recognition.drawing import draw
from veingate.simulation.hands import render_palm
from veingate.simulation.rendering.optics import expose
from veingate.simulation.rendering.palm import View

veins = pytest.mark.parametrize("modality", ["palm", "finger"])


@veins
def test_the_same_hand_scores_high_and_others_low(modality):
    compare = recognizer(modality).compare
    for hand in range(6):
        scores = [compare(template(modality, hand, 0), template(modality, n, 1)) for n in range(6)]
        assert scores.pop(hand) > 6
        assert max(scores) < 3


@veins
def test_compare_is_symmetric(modality):
    compare, one = recognizer(modality).compare, template(modality, 0, 0)
    for other in (template(modality, 0, 1), template(modality, 1, 0)):
        assert compare(one, other) == compare(other, one)


@veins
@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_the_camera_may_be_mounted_any_way_round(modality, quarters):
    turned = recognizer(modality).extract(np.rot90(frame(modality, 2, 1), quarters))
    assert recognizer(modality).compare(turned, template(modality, 2, 0)) > 6


@veins
def test_a_mirrored_hand_is_another_hand(modality):
    mirrored = recognizer(modality).extract(frame(modality, 2, 0)[::-1])
    assert recognizer(modality).compare(mirrored, template(modality, 2, 1)) < 3


@veins
def test_a_crop_gives_the_same_kind_of_template(modality):
    crop = recognizer(modality).look(frame(modality, 3, 0)).crop
    cropped = recognizer(modality, cropped=True).extract(crop)
    assert recognizer(modality).compare(cropped, template(modality, 3, 1)) > 6


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_finger_crops_work_upright_or_lying(quarters):
    crop = recognizer("finger").look(frame("finger", 3, 0)).crop
    lying = recognizer("finger", cropped=True).extract(np.rot90(crop, quarters))
    assert recognizer("finger").compare(lying, template("finger", 3, 1)) > 6


@veins
@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_templates_work_under_either_precision(modality, precision):
    other = Recognizer(modality, precision=precision)
    assert other.compare(other.extract(frame(modality, 4, 0)), template(modality, 4, 1)) > 6


@pytest.mark.parametrize("angle", np.radians([0, 50, 130, 200, 290]))
@pytest.mark.parametrize("side", ["left", "right"])
def test_valleys_and_side_are_found_at_any_angle(angle, side):
    view = View((320, 320), 85, angle, (0.2, -0.15), mirrored=side == "left")
    picture, truth = render_palm(5, 0, (640, 640), view)
    sighting = recognizer("palm").look(picture)
    assert sighting.side == side
    assert np.linalg.norm(sighting.landmarks[1:] - truth[1:4], axis=1).max() < 0.06 * 85


@pytest.mark.parametrize(
    ("view", "reason"),
    [
        (View((320, 260), 26), "too_far"),
        (View((320, 440), 220), "too_near"),
        (View((320, 470), 85), "off_centre"),
    ],
)
def test_a_misplaced_palm_is_told_where_to_go(view, reason):
    with pytest.raises(Rejected, match=reason) as refusal:
        recognizer("palm").extract(render_palm(1, 0, view=view)[0])
    assert refusal.value.reason == reason


@veins
@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda picture: cv2.convertScaleAbs(picture, alpha=2.8), "too_bright"),
        (lambda picture: picture // 14, "too_dark"),
    ],
)
def test_bad_exposure_is_named(modality, spoil, reason):
    assert recognizer(modality).look(spoil(frame(modality, 1, 0))).reason == reason


@pytest.mark.parametrize(("modality", "sigma"), [("palm", 4), ("finger", 5)])
def test_blur_is_named(modality, sigma):
    blurred = cv2.GaussianBlur(frame(modality, 1, 0), (0, 0), sigma)
    assert recognizer(modality).look(blurred).reason == "blurred"


def test_a_blurred_crop_is_refused():
    crop = cv2.equalizeHist(recognizer("palm").look(frame("palm", 1, 0)).crop)
    blurred = cv2.GaussianBlur(crop, (0, 0), 5)
    assert recognizer("palm", cropped=True).look(blurred).reason == "blurred"


def test_faint_blurred_crops_that_pass_the_gate_match_no_stranger():
    """Rounding to 8 bits can pass for fine detail in a crop of very low contrast."""
    cropped = recognizer("palm", cropped=True)
    crops = [recognizer("palm").look(frame("palm", hand, 0)).crop for hand in range(8)]
    sightings = [cropped.look(cv2.GaussianBlur(crop, (0, 0), 4)) for crop in crops]
    templates = [cropped.describe(each) for each in sightings if not each.reason]
    assert max(cropped.compare(*pair) for pair in combinations(templates, 2)) < 4


@veins
@pytest.mark.parametrize("cropped", [False, True])
@pytest.mark.parametrize("shape", [(480, 640), (128, 128), (1, 1), (2, 900)])
def test_blank_and_noisy_frames_give_no_template(modality, cropped, shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for picture in (noise, *(np.full(shape, level, np.uint8) for level in (0, 128, 255))):
        with pytest.raises(Rejected):
            recognizer(modality, cropped=cropped).extract(picture)


@pytest.mark.parametrize(("door", "shown"), [("palm", "finger"), ("finger", "palm")])
def test_the_wrong_part_of_the_hand_is_refused(door, shown):
    assert {recognizer(door).look(frame(shown, n, 0)).reason for n in range(6)} == {"no_hand"}


@veins
@pytest.mark.parametrize("fault", SHARED_FAULTS)
def test_a_fault_that_two_pictures_share_admits_no_stranger(modality, fault):
    rng, templates = np.random.default_rng(0), []
    for hand in range(6):
        spoiled = SHARED_FAULTS[fault](rng, frame(modality, hand, 0).astype(np.float32))
        sighting = recognizer(modality).look(expose(rng, spoiled, level=1, noise=0.3))
        templates += [] if sighting.reason else [recognizer(modality).describe(sighting)]
    for enrolled in templates:
        gallery = recognizer(modality).gallery()
        gallery.add("member-01", [enrolled])
        assert [gallery.identify(probe) is not None for probe in templates] == [
            probe is enrolled for probe in templates
        ]


@veins
def test_the_drawing_shows_the_crop_only_when_there_is_one(modality):
    picture, empty = frame(modality, 0, 0), np.zeros((480, 640), np.uint8)
    assert draw(picture, recognizer(modality).look(picture)).shape[1] > 640
    assert draw(empty, recognizer(modality).look(empty)).shape == (480, 640, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"modality": "face"}, "palm, finger, thermal"),
        ({"threads": 0}, "threads"),
        ({"precision": "int4"}, "int4"),
        ({"modality": "thermal", "cropped": True}, "whole hand"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(VeingateError, match=message):
        Recognizer(**arguments)


def test_telemetry_is_off_before_onnxruntime_loads_and_torch_never_loads():
    program = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
class Watch:
    def find_spec(self, name, path, target=None):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.meta_path.insert(0, Watch())
from veingate import Recognizer
Recognizer("palm")
print("torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"1", b"False"]
