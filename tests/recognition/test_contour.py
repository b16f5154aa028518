from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from support.rendered import frame, recognizer, template
from veingate.evaluation.image_set import list_images
from veingate.recognition.palm.contour import trace_hand
from veingate.simulation.hands import render_palm
from veingate.simulation.rendering.palm import View
from veingate.simulation.rendering.thermal import Scene, render_thermal

UPRIGHT = View((160, 160), 52)


def by_contour():
    return recognizer("palm", locator="contour")


@settings(max_examples=12)
@given(st.floats(0, 6.3), st.booleans(), st.integers(0, 2))
def test_valleys_are_found_at_any_rotation_on_either_hand(angle, left, identity):
    picture, truth = render_palm(
        identity, 0, (320, 320), replace(UPRIGHT, angle=angle, mirrored=left)
    )
    hand = trace_hand(picture)
    assert np.linalg.norm(hand.valleys - truth[:4], axis=1)[1:].max() < 0.12 * UPRIGHT.span_px
    assert hand.side == ("left" if left else "right")


def test_fingers_may_be_cut_off_by_the_frame():
    picture, truth = render_palm(0, 0, (320, 320), replace(UPRIGHT, centre_px=(160, 105)))
    assert picture[0].max() > 3 * picture[0].min()
    assert np.abs(trace_hand(picture).valleys - truth[:4])[1:].max() < 0.12 * UPRIGHT.span_px


def test_templates_work_under_either_locator():
    probe = by_contour().extract(frame("palm", 0, 1))
    assert by_contour().compare(probe, template("palm", 0, 0)) > 6
    assert by_contour().compare(probe, template("palm", 2, 0)) < 3


def test_the_papers_square_lies_on_the_palm_where_the_usual_crop_does():
    hand = trace_hand(frame("palm", 0, 0))
    centres = [
        view @ (55.5, 55.5, 1)
        for view in (hand.view_between_edges(112), hand.view(1.43, 0.79, 112))
    ]
    assert np.linalg.norm(centres[0] - centres[1]) < 0.2 * hand.span


def test_a_fist_is_no_hand():
    warmth = render_thermal(0, 0, (192, 256), Scene(spread=0, reach=0.2))
    assert trace_hand(((warmth - warmth.min()) / np.ptp(warmth) * 200).astype(np.uint8)) is None


@settings(max_examples=40)
@given(arrays(np.uint8, st.tuples(st.integers(1, 40), st.integers(1, 40))), st.integers(1, 9))
def test_no_other_picture_is_a_hand_or_an_error(blocks, size):
    assert by_contour().look(np.kron(blocks, np.ones((size, size), np.uint8))).reason


@pytest.mark.parametrize(("name", "least"), [("palm-casia-940", 0.98), ("palm-freepose", 0.85)])
def test_real_hands_are_found(data, name, least):
    paths = list_images(data / name)[::2]
    assert np.mean([by_contour().look(path).reason is None for path in paths]) >= least


def test_real_fists_are_refused(data):
    reasons = [by_contour().look(path).reason for path in (data / "not-a-palm").rglob("*.*")]
    assert len(reasons) == 20 and all(reasons)
