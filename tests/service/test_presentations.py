import cv2
import numpy as np
import pytest

from support.doors import MEMBER, STRANGER
from support.sites import hand
from veingate.access.presentation import TRIES
from veingate.evaluation.presentations import MANNERS, film, present
from veingate.simulation.hands import render_palm
from veingate.simulation.rendering.anatomy import Pose
from veingate.simulation.rendering.palm import View
from veingate.site.members import Members


def tilted(identity):
    return render_palm(identity, 3, view=View((320, 290), 85, tilt=(0.8, 0)))[0]


@pytest.mark.parametrize("manner", MANNERS)
def test_a_moving_member_gets_in_and_a_moving_stranger_does_not(door, manner):
    rng = np.random.default_rng(0)
    films = [film(rng, hand(identity, 3), MANNERS[manner]) for identity in (STRANGER, MEMBER)]
    assert [present(door.rig, door.events, each).granted_to for each in films] == [
        None,
        "member-01",
    ]


def test_a_tilted_hand_gets_a_hint_and_more_time_but_no_more_tries(door, monkeypatch):
    searched_at = []

    def identify(members, sample, real=Members.identify):
        searched_at.append(door.now)
        return real(members, sample)

    monkeypatch.setattr(Members, "identify", identify)
    door.show(tilted(STRANGER), seconds=6)
    assert door.told("hint", "denied") == ["hint tilted", "denied unknown_hand"]
    assert len(searched_at) == TRIES
    assert np.diff(searched_at).min() > 0.9


def test_a_fist_gets_a_hint_and_leaves_the_door_ready(door):
    fist = render_palm(MEMBER, 3, pose=Pose.random(np.random.default_rng(0), 0, 0.15))[0]
    door.present(STRANGER, then_wait=0)
    door.show(fist, seconds=3, then_wait=0)
    door.present(MEMBER)
    assert door.told("hint", "denied", "granted") == [
        "denied unknown_hand",
        "hint fingers_closed",
        "granted member-01",
    ]


def test_a_frame_from_before_a_break_is_never_searched_after_it(door):
    blurred = cv2.GaussianBlur(hand(STRANGER, 3), (0, 0), 7)
    soft = cv2.GaussianBlur(hand(STRANGER, 3), (0, 0), 1.5)  # The member's frame would beat it.
    door.rig.camera.show([soft])
    while not (door.rig.capture._presentation and door.rig.capture._presentation.tries):
        door.wait(1 / 30)
    door.show(hand(MEMBER, 3), seconds=0.15, then_wait=0)
    door.show(blurred, seconds=3, then_wait=0)
    door.show(soft, seconds=3)
    assert door.told() == ["denied unknown_hand"]
