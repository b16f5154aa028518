"""The figures on real pictures."""

import cv2
import numpy as np
import pytest

from veingate import Recognizer
from veingate.evaluation.metrics import equal_error_rate
from veingate.recognition.images import read_image

recognizer = Recognizer("thermal")


@pytest.mark.parametrize("size", [(800, 600), (160, 120)])
def test_three_outlines_enrol_a_hand(data, size):
    gallery, visits = recognizer.gallery(false_accept=1), []
    hands = sorted((data / "hand-outlines").iterdir())
    for hand in hands:
        frames = (read_image(path) for path in sorted(hand.iterdir()))
        shrunk = (cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames)
        templates = [recognizer.extract(frame) for frame in shrunk]
        gallery.add(hand.name, templates[:3])
        visits += [(hand.name, template) for template in templates[3:]]
    assert all(gallery.identify(template).label == name for name, template in visits)
    scores = np.array([[gallery.verify(hand.name, t).score for hand in hands] for _, t in visits])
    own = np.array([[hand.name == name for hand in hands] for name, _ in visits])
    assert equal_error_rate(scores[own], scores[~own]) <= 0.015
    assert np.mean(scores[~own] >= 2) <= 0.01


@pytest.mark.parametrize("name", ["thermal-unlabelled", "not-a-palm"])
def test_two_small_hands_and_fists_are_refused(data, name):
    reasons = [recognizer.look(path).reason for path in (data / name).iterdir()]
    assert reasons and all(reasons)
