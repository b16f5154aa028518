"""Hands as people really hold them: matched, or told what to do, and never taken for another."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from support.rendered import frame, recognizer, template
from veingate.recognition.burst import Burst
from veingate.simulation.hands import render_palm
from veingate.simulation.rendering.anatomy import Pose
from veingate.simulation.rendering.palm import View

HANDS = range(6)


@pytest.fixture(scope="module")
def gallery():
    gallery = recognizer("palm").gallery()
    for hand in HANDS:
        gallery.add(str(hand), [template("palm", hand, take) for take in range(3)])
    return gallery


def outcome(gallery, hand, *, centre=(320, 290), tilt=(0, 0), back=False, **posing):
    view = View(centre, 85, 0.3, np.radians(tilt), mirrored=(hand % 2 == 1) != back)
    pose = Pose.random(np.random.default_rng(hand), **{"spread": 0.8} | posing)
    seen = recognizer("palm").look(render_palm(hand, 5, view=view, pose=pose, back=back)[0])
    match = None if seen.reason else gallery.identify(recognizer("palm").describe(seen))
    assert match is None or match.label == str(hand)
    return "matched" if match else seen.reason or seen.doubt


@pytest.mark.parametrize("tilt", [(40, 0), (-40, 0), (0, 40), (0, -40), (28, 28), (-28, 28)])
def test_a_palm_tilted_by_forty_degrees_matches(gallery, tilt):
    assert [outcome(gallery, hand, tilt=tilt) for hand in HANDS].count("matched") >= 5


@pytest.mark.parametrize("tilt", [(65, 0), (0, -65), (45, 45)])
def test_a_steeper_palm_matches_or_is_called_tilted(gallery, tilt):
    assert {outcome(gallery, hand, tilt=tilt) for hand in HANDS} <= {"matched", "tilted"}


@pytest.mark.parametrize("centre", [(320, 50), (320, 465), (35, 290), (605, 290)])
def test_a_palm_at_the_frame_s_edge_matches_or_is_sent_to_the_middle(gallery, centre):
    assert {outcome(gallery, hand, centre=centre) for hand in HANDS} <= {"matched", "off_centre"}


def test_fingers_held_together_match(gallery):
    assert {outcome(gallery, hand, spread=0) for hand in HANDS} == {"matched"}


def test_a_fist_is_asked_to_open(gallery):
    assert {outcome(gallery, hand, spread=0, reach=0.15) for hand in HANDS} == {"fingers_closed"}


def test_the_back_of_a_hand_opens_nothing(gallery):
    outcomes = [outcome(gallery, hand, back=True) for hand in HANDS]
    assert "matched" not in outcomes
    assert outcomes.count("back_of_hand") >= 3


@pytest.mark.parametrize(("degrees", "scale"), [(22, 1), (-22, 1), (0, 0.78), (0, 1.25)])
def test_a_crop_cut_by_another_rule_matches(gallery, degrees, scale):
    cropped = recognizer("palm", cropped=True)
    move = cv2.getRotationMatrix2D((63.5, 63.5), degrees, scale)
    for hand in HANDS:
        crop = recognizer("palm").look(frame("palm", hand, 3)).crop
        probe = cropped.extract(cv2.warpAffine(crop, move, crop.shape, borderMode=1))
        enrolled = template("palm", hand, 0)
        assert gallery.identify(probe).label == str(hand)
        assert cropped.compare(probe, enrolled) == cropped.compare(enrolled, probe) > 5
        assert cropped.compare(probe, template("palm", hand + 1, 0)) < 3


@pytest.mark.parametrize("hand", [0, 1])
def test_a_followed_hand_is_found_where_a_fresh_look_finds_it(hand):
    look, first = recognizer("palm").look, frame("palm", hand, 0)
    for second in (np.roll(first, (9, -12), (0, 1)), np.rot90(first, 2)):
        assert np.abs(look(second, look(first)).landmarks - look(second).landmarks)[1:].max() < 3
    assert look(first * 0, look(first)).reason == "no_hand"


def test_a_burst_averages_the_noise_out_of_one_pose_and_leaves_out_others():
    clean, rng, burst = (
        recognizer("palm").look(frame("palm", 0, 0)),
        np.random.default_rng(0),
        Burst(),
    )
    burst.add(replace(clean, crop=clean.crop * 0, doubt="tilted", box=clean.box + 20, sharpness=9))
    for _ in range(4):
        burst.add(replace(clean, crop=np.rint(rng.normal(clean.crop, 4)).astype(np.uint8)))
    assert np.std(burst.take().crop - clean.crop.astype(float)) < 2.2
