"""From a frame to a hand's contour and lengths, or to the reason why not."""

from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veingate import Recognizer, Rejected
from veingate.errors import ADVICE
from veingate.recognition.thermal import features
from veingate.recognition.thermal.curves import from_pairs
from veingate.recognition.thermal.landmarks import DIGITS, TIPS
from veingate.simulation.rendering.canvas import clouds
from veingate.simulation.rendering.thermal import Scene, render_thermal

recognizer = Recognizer("thermal")
LARGE = (240, 320)
SAME = 3  # A score that a door would accept.


@cache
def enrolled():
    return recognizer.extract(render_thermal(2, 0, LARGE))


def visit(**scene):
    return render_thermal(2, 1, LARGE, Scene(**scene))


def tip(frame, digit):
    return recognizer.look(frame).landmarks[TIPS[digit]].round().astype(int)


def with_blob(frame, centre, radius):
    return cv2.circle(frame.copy(), [int(each) for each in centre], radius, int(frame.max()), -1)


def drawn_hand():
    """Straight fingers 40 px wide, with round tips 200 px above their webs."""
    frame = np.zeros((720, 960), np.uint8)
    cv2.rectangle(frame, (370, 300), (589, 540), 255, -1)
    cv2.rectangle(frame, (410, 540), (549, 719), 255, -1)
    for x, top in [(390, 120), (450, 100), (510, 120), (570, 160)]:
        frame[top + 20 : 300, x - 20 : x + 20] = 255
        cv2.circle(frame, (x, top + 20), 19, 255, -1)
    return cv2.line(frame, (390, 500), (260, 390), 255, 46)


def test_a_drawn_hand_measures_as_it_was_drawn():
    sighting = recognizer.look(drawn_hand())
    contour = from_pairs(sighting.landmarks)
    assert sighting.side == "left"
    assert len(np.unique(DIGITS[:, ::2])) == 7
    assert contour[TIPS[1:]] == pytest.approx(
        [390 + 120j, 450 + 100j, 510 + 120j, 570 + 160j], abs=7
    )
    assert contour[DIGITS[1:4, 2]] == pytest.approx([420 + 300j, 480 + 300j, 540 + 300j], abs=5)
    assert abs(contour[0] - contour[-1]) == pytest.approx(140, abs=3)
    measured = features.measure(contour)
    assert 220 < measured[2] < 245  # Across the palm and the root of the thumb.
    assert measured[20:24] == pytest.approx([200, 60, 40, 40], abs=3)  # The middle finger.
    assert measured[features.WIDTHS].reshape(4, 12)[:, 2:11] == pytest.approx(40, abs=1)


@pytest.mark.parametrize(
    "scene",
    [
        {"finger_chill": 0.7},
        {"sleeve": True},
        {"background_c": 30},
        {"background_c": -10},
        *({"angle": angle} for angle in (1.2, 1.57, 3.14, -2.0)),
    ],
    ids=str,
)
def test_the_scene_does_not_change_whose_hand_it_is(scene):
    assert recognizer.compare(enrolled(), recognizer.extract(visit(**scene))) > SAME


CHANGES = {
    "8 bits": lambda f: cv2.normalize(f, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U),
    "binary": lambda f: np.where(f > f.min() / 2 + f.max() / 2, 255, 0).astype(np.uint8),
    "tenths of a kelvin": lambda f: f // 10,
    "160×120": lambda f: cv2.resize(f, (160, 120), interpolation=cv2.INTER_AREA),
    "further off": lambda f: cv2.copyMakeBorder(f, 40, 40, 50, 50, cv2.BORDER_REPLICATE),
    "no wrist": lambda f: f[:200],
    "a radiator beside it": lambda f: np.hstack([np.full((240, 150), f.max()), f]),
    "a hot drink": lambda f: cv2.circle(f.copy(), (25, 200), 20, 34500, -1),
    "dead pixels": lambda f: np.where(np.random.default_rng(0).random(f.shape) < 1e-4, 0, f),
    "a wire across the tips": lambda f: cv2.line(f.copy(), tip(f, 2), tip(f, 3), int(f.max()), 2),
    "a blob on the thumb": lambda f: with_blob(f, tip(f, 0) + np.array([16, 0]), 20),
    "a blob on a fingertip": lambda f: with_blob(f, tip(f, 4) - np.array([6, 12]), 14),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_picture_does_not_change_whose_hand_it_is(change):
    assert recognizer.compare(enrolled(), recognizer.extract(CHANGES[change](visit()))) > SAME


def test_the_other_hand_is_a_stranger():
    mirrored = visit()[:, ::-1]
    assert (recognizer.look(visit()).side, recognizer.look(mirrored).side) == ("right", "left")
    assert recognizer.compare(enrolled(), recognizer.extract(mirrored)) == 0


def warm_scene(seed, size_px):
    rng = np.random.default_rng(seed)
    return (30500 + 150 * clouds(rng, (120, 160), size_px) + rng.normal(0, 5, (120, 160))).astype(
        "u2"
    )


REFUSALS = {
    "a fist": (lambda: visit(reach=0.2, spread=0.1), "no_hand"),
    "a blank": (lambda: np.full((120, 160), 30000, np.uint16), "no_hand"),
    "a warm wall": (lambda: warm_scene(0, 40), "no_hand"),
    "one pixel": (lambda: np.zeros((1, 1), np.uint8), "no_hand"),
    "two hands": (lambda: np.hstack([visit(), visit()[:, ::-1]]), "two_hands"),
    "two joined hands": (lambda: np.vstack([visit(), visit()[::-1]]), "two_hands"),
    "cut fingers": (lambda: visit()[tip(visit(), 2)[1] + 32 :], "off_centre"),
    "a small hand": (lambda: np.pad(visit(), 260, "minimum"), "too_far"),
    "a smear": (lambda: cv2.GaussianBlur(visit(), (0, 0), 4.5), "blurred"),
    "32×24": (lambda: render_thermal(2, 1, (24, 32)), "sensor_too_coarse"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_what_cannot_be_measured_is_refused_with_a_reason(name):
    frame, reason = REFUSALS[name]
    with pytest.raises(Rejected) as refusal:
        recognizer.extract(frame())
    assert refusal.value.reason == reason


def test_fingers_held_together_are_refused():
    frames = [render_thermal(identity, 0, scene=Scene(spread=0)) for identity in range(12)]
    assert {recognizer.look(frame).reason for frame in frames} <= {"fingers_closed", "no_hand"}


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    size_px=st.integers(1, 40),
    shape=st.tuples(st.integers(1, 300), st.integers(1, 300)),
    binary=st.booleans(),
)
def test_no_random_scene_is_a_hand(seed, size_px, shape, binary):
    frame = cv2.resize(warm_scene(seed, size_px), shape)
    assert (
        recognizer.look((frame > 30500).astype(np.uint8) * 255 if binary else frame).reason
        in ADVICE
    )
