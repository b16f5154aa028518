"""Enrolment at the door."""

import cv2
import pytest

from support.doors import MEMBER, NEWCOMER, OTHER_MEMBER, STRANGER
from support.sites import ADMIN, LONG_CODE, hand
from veingate.site import people

TAKES = range(3)


def place(door, identity=NEWCOMER):
    door.show(*(hand(identity, take) for take in TAKES), seconds=4)


def names(door):
    return [person.name for person in door.site.store.people.search()]


@pytest.fixture
def enrolling(door):
    door.authorise("member-03")
    door.press("enroll")
    return door


def test_a_moving_hand_enrols_and_enters_at_once(enrolling):
    place(enrolling)
    assert enrolling.edges == []
    enrolling.present(NEWCOMER)
    assert enrolling.told() == ["enrolled member-03", "granted member-03"]
    assert enrolling.site.person("member-03").consent is not None


def test_three_separate_placements_enrol_with_a_prompt_for_each(enrolling):
    for take in TAKES:
        enrolling.present(NEWCOMER, take, seconds=1, then_wait=0.3)
    assert enrolling.told("hint", "enrolled") == [
        "hint show_hand",
        "hint place_again",
        "hint place_again",
        "enrolled member-03",
    ]


def test_one_still_hand_is_one_placement(enrolling):
    enrolling.show(hand(NEWCOMER, 0) // 3, seconds=3, then_wait=45)
    assert enrolling.told("hint", "denied") == [
        "hint show_hand",
        "hint place_again",
        "denied enrolment_timeout",
    ]


def test_the_button_alone_lets_no_new_hand_in(door):
    for _ in range(3):
        door.press("enroll")
        place(door)
        door.rig.set_line("enroll_button", True)
        door.rig.restart()
        door.rig.set_line("enroll_button", False)
        door.wait(0.2)
    assert door.told() == ["denied unknown_hand"] * 3
    assert len(door.logged("enrolment_requested")) == 3
    assert door.edges == []


def test_an_authorisation_is_spent_by_one_press(enrolling):
    enrolling.rig.restart()
    enrolling.press("enroll")
    place(enrolling)
    assert enrolling.told() == ["denied unknown_hand"]


def test_an_authorisation_lapses(door):
    door.authorise("member-03")
    door.wait(121)
    door.press("enroll")
    place(door)
    assert door.told() == ["denied unknown_hand"]


def test_an_authorisation_without_the_button_enrols_no_passer_by(door):
    door.authorise("member-03")
    place(door)
    assert door.told() == ["denied unknown_hand"]


def test_an_administrators_hand_authorises_and_is_not_itself_enrolled(door):
    door.press("enroll")
    door.show(*(hand(OTHER_MEMBER, take) for take in (3, 4, 5)), seconds=3)
    place(door)
    assert (door.told(), door.edges) == (["enrolled newcomer-01"], [])
    assert door.logged("enrolled")[-1]["by"] == ADMIN


def test_an_administrators_code_authorises(door):
    people.change(door.site, "member-02", by=ADMIN, administrator=True)
    door.press("enroll")
    door.type(LONG_CODE)
    place(door)
    assert door.told() == ["enrolled newcomer-01"]


def test_an_ordinary_member_enters_and_authorises_nothing(door):
    door.press("enroll")
    door.present(MEMBER)
    place(door)
    door.wait(15)
    assert door.told() == ["granted member-01", "denied unknown_hand", "denied not_authorised"]


def test_a_hand_that_is_someone_elses_is_refused(enrolling):
    place(enrolling, MEMBER)
    assert (enrolling.told(), enrolling.edges) == (["denied member-03 duplicate_hand"], [])
    assert "member-03" not in names(enrolling)


@pytest.mark.parametrize("identities", [(NEWCOMER, STRANGER, NEWCOMER), (10, 12, 14, 16, 18, 20)])
def test_different_hands_leave_nothing(enrolling, identities):
    enrolling.show(*(hand(each, n % 3) for n, each in enumerate(identities)), seconds=4)
    assert enrolling.told() == ["denied member-03 inconsistent_samples"]
    assert "member-03" not in names(enrolling)


def test_blurred_placements_get_advice_and_leave_nothing(enrolling):
    blurred = [cv2.GaussianBlur(hand(NEWCOMER, take), (0, 0), 7) for take in TAKES]
    enrolling.show(*blurred, seconds=3, then_wait=45)
    assert enrolling.told("hint", "denied")[1:] == ["hint blurred", "denied enrolment_timeout"]
    assert "member-03" not in names(enrolling)


@pytest.mark.parametrize("placements", [1, 2])
def test_a_power_cut_part_way_leaves_nothing(enrolling, placements):
    for take in range(placements):
        enrolling.present(NEWCOMER, take)
    enrolling.rig.restart()
    place(enrolling)
    assert enrolling.told() == ["denied unknown_hand"]


def test_tamper_stops_and_blocks_enrolment_and_unlocks_nothing(enrolling):
    enrolling.rig.set_contact("tamper", True)
    enrolling.wait(0.2)
    enrolling.authorise("member-03")
    enrolling.press("enroll")
    place(enrolling)
    assert enrolling.told("alarm", "denied", "enrolled", "unlocked") == [
        "alarm tamper",
        "denied tamper",
        "denied tamper",
        "denied unknown_hand",
    ]


def test_no_picture_reaches_the_disk(enrolling):
    before = {path.name for path in enrolling.site.folder.rglob("*")}
    place(enrolling)
    enrolling.present(STRANGER)
    files = list(enrolling.site.folder.rglob("*"))
    assert {path.name for path in files} == before
    assert all(path.stat().st_mode & 0o077 == 0 for path in files)
