"""The ways in, and who is kept out."""

from datetime import date, datetime, timedelta

import cv2
import numpy as np
import pytest

from support.doors import MEMBER, OTHER_MEMBER, SHORT_CODE, STRANGER
from support.sites import ADMIN, LONG_CODE, enrol, hand
from veingate.access.presentation import TRIES
from veingate.site import groups, people
from veingate.site.door_settings import WiringSettings
from veingate.site.members import Members

NEXT_YEAR = date.today().year + 1


def test_a_member_releases_the_relay_for_five_seconds_and_the_log_agrees(door):
    shown_at = door.now
    door.present(MEMBER, then_wait=6)
    (on, _), (off, _) = door.edges
    assert on - shown_at < 0.5  # Virtual time.
    assert off - on == pytest.approx(5, abs=0.04)
    kinds = "granted", "unlocked", "locked"
    assert door.told(*kinds) == ["granted member-01", "unlocked grant", "locked"]
    assert tuple(event["event"] for event in door.logged(*kinds)) == kinds


def test_a_hand_that_stays_gets_one_decision_and_a_bounded_search(door, monkeypatch):
    searches, identify = [], Members.identify
    monkeypatch.setattr(Members, "identify", lambda *given: searches.append(1) or identify(*given))
    door.present(STRANGER, seconds=12)
    assert (door.told(), len(searches), door.edges) == (["denied unknown_hand"], TRIES, [])
    door.present(MEMBER, seconds=12)
    assert door.told() == ["granted member-01"]


def test_a_stranger_who_leaves_early_is_still_denied(door):
    door.present(STRANGER, seconds=0.4)
    assert door.told() == ["denied unknown_hand"]


def test_a_short_gap_does_not_start_another_presentation(door):
    door.present(STRANGER, then_wait=0.25)
    door.present(STRANGER)
    assert door.told() == ["denied unknown_hand"]


def test_pictures_may_differ_in_size_and_depth(door):
    frame = hand(MEMBER, 3)
    for picture in (cv2.resize(frame, (768, 576)) // 2, frame.astype(np.uint16) * 257, frame):
        door.show(picture)
    assert door.told() == ["granted member-01"] * 3


def test_a_poor_picture_gets_advice_and_costs_no_attempt(door):
    for _ in range(6):
        door.show(cv2.GaussianBlur(hand(MEMBER, 3), (0, 0), 7))
    assert door.told("hint", "denied", "alarm") == ["hint blurred", "hint poor_image"] * 6


def test_blank_and_noisy_frames_are_nobody(door):
    noise = np.random.default_rng(0).integers(256, size=(480, 640), dtype=np.uint8)
    for frame in (noise, noise * 0, noise | 255, noise[:1, :1], noise[:3], noise[:40, :30]):
        door.show(frame)
    assert (door.told(), door.edges) == ([], [])


def test_a_revocation_holds_at_once_for_hand_and_code(door):
    door.present(MEMBER, then_wait=5)
    people.revoke(door.site, "member-01", by=ADMIN)
    door.present(MEMBER)
    door.type(SHORT_CODE)
    assert door.told() == ["granted member-01", *["denied member-01 revoked"] * 2]
    assert len(door.edges) == 2


def test_a_revocation_between_match_and_unlock_wins(door, monkeypatch):
    def identify(members, sample, real=Members.identify):
        answer = real(members, sample)
        people.revoke(door.site, "member-01", by=ADMIN)
        return answer

    monkeypatch.setattr(Members, "identify", identify)
    door.present(MEMBER)
    assert (door.told(), door.edges) == (["denied member-01 revoked"], [])


def test_an_expired_member_is_logged_as_expired(door):
    people.change(door.site, "member-01", by=ADMIN, until=date.today() - timedelta(days=2))
    door.present(MEMBER)
    assert [event["reason"] for event in door.logged("denied", "granted")] == ["expired"]
    assert door.edges == []


def test_a_jump_of_the_wall_clock_leaves_the_pulse_alone(door):
    door.type(LONG_CODE)
    door.rig.set_clock(datetime.fromisoformat("1970-01-01T00:00:00+00:00"))
    door.wait(8)
    assert door.edges[1][0] - door.edges[0][0] == pytest.approx(5, abs=0.04)
    door.present(MEMBER)
    assert door.told() == ["granted member-02", "granted member-01"]


def test_someone_who_needs_longer_gets_longer(door):
    people.change(door.site, "member-02", by=ADMIN, extra_time=True)
    door.type(LONG_CODE)
    door.wait(20)
    assert door.edges[1][0] - door.edges[0][0] == pytest.approx(15, abs=0.04)


def test_a_short_code_never_opens_alone(door):
    door.type(SHORT_CODE)
    door.wait(20)
    door.type(SHORT_CODE)
    door.present(OTHER_MEMBER)
    assert door.told() == ["denied no_hand_shown", "denied member-01 unknown_hand"]
    assert door.edges == []


def test_a_code_first_door_needs_both_and_spends_the_code(doorway):
    door = doorway(entry="code_then_hand")
    door.present(MEMBER)
    assert door.told("hint", "granted") == ["hint code_first"]
    door.type(SHORT_CODE)
    door.present(MEMBER)
    door.present(MEMBER)
    door.type(LONG_CODE)
    assert door.told() == ["granted member-01", "granted member-02"]


def test_a_hand_that_is_already_waiting_is_checked_once_the_code_is_in(doorway):
    door = doorway(entry="code_then_hand")
    door.rig.camera.show([hand(MEMBER, 3)])
    door.wait(2)
    door.type(SHORT_CODE)
    door.wait(3)
    assert door.told() == ["granted member-01"]


def test_five_strangers_pause_hands_across_a_restart_but_not_codes(door):
    for _ in range(5):
        door.present(STRANGER)
    assert door.troubles() == ["alarm hands_paused"]
    door.rig.restart()
    door.present(MEMBER)
    door.type(LONG_CODE)
    door.type(SHORT_CODE)
    door.present(MEMBER)
    assert door.told("alarm", "denied", "granted") == [
        "alarm hands_paused",
        "denied too_many_attempts",
        "granted member-02",
        "granted member-01",
    ]
    door.wait(30)
    door.present(MEMBER)
    assert door.told("recovered", "granted") == ["recovered hands_paused", "granted member-01"]


def test_five_wrong_codes_pause_codes_but_not_hands(door):
    door.rig.type("1\n2\n3\n4\n5\n6")
    door.type(LONG_CODE)
    door.present(MEMBER)
    assert door.told() == [
        *["denied unknown_code"] * 5,
        *["denied too_many_attempts"] * 2,
        "granted member-01",
    ]


def test_entries_never_change_a_template(door):
    hands = door.site.store.hands
    before = [hands.templates(each) for each in hands.all()]
    for take in range(3, 6):
        door.present(MEMBER, take)
    assert len(door.told("granted")) == 3
    assert [hands.templates(each) for each in hands.all()] == before


def test_a_hand_enrolled_from_elsewhere_enters_without_a_restart(door):
    enrol(door.site, "member-03", STRANGER)
    door.present(STRANGER)
    assert door.told() == ["granted member-03"]


def test_an_open_house_starts_with_a_keyholder_and_ends_on_time(door):
    groups.save(door.site, "keyholders", by=ADMIN, open_house="mon-sun 18:00-19:00")
    people.change(door.site, "member-02", by=ADMIN, groups=("keyholders",))
    door.rig.set_clock(datetime.fromisoformat(f"{NEXT_YEAR}-01-10T18:59:00+01:00"))
    door.wait(10)
    arrived_at = door.now
    door.type(LONG_CODE)
    door.wait(70)
    (on, _), (off, _) = door.edges
    assert on == pytest.approx(arrived_at, abs=0.1)
    assert 50 <= off - arrived_at <= 53


@pytest.mark.parametrize("level", ["high", "low"])
def test_a_hundred_restarts_never_move_the_relay(doorway, level):
    door = doorway(WiringSettings(chip="c", relay=17, relay_active=level, lock="fail_safe_strike"))
    for _ in range(100):
        door.rig.restart()
    assert door.edges == []
    assert door.rig.gpio.high[17] == (level == "low")


def test_a_power_cut_ends_an_unlock_for_good(door):
    door.type(LONG_CODE)
    door.rig.restart()
    door.wait(6)
    assert door.told("unlocked", "locked") == ["unlocked grant", "locked"]


def test_an_input_that_is_not_wired_does_nothing(doorway):
    door = doorway(WiringSettings(chip="c", light=24))
    door.press("exit")
    door.rig.set_contact("fire", True)
    door.wait(1)
    assert (door.events, door.edges, door.rig.door.state().door_open) == ([], [], None)


def test_fire_releases_the_door_across_a_restart(door):
    door.rig.set_contact("fire", True)
    door.wait(1)
    door.rig.restart()
    door.wait(20)
    assert door.rig.is_on("relay")
    door.rig.set_contact("fire", False)
    door.wait(0.2)
    assert door.troubles() == ["alarm fire", "alarm fire", "recovered fire"]
    assert not door.rig.is_on("relay")


def test_where_fire_locks_the_door_a_member_is_told_why_and_exit_works(doorway):
    door = doorway(fire_state="locked")
    door.rig.set_contact("fire", True)
    door.present(MEMBER)
    door.press("exit")
    assert door.told("denied", "granted", "unlocked") == ["denied member-01 fire", "unlocked exit"]


def test_a_forced_door_sounds_the_buzzer_and_unlocks_nothing(door):
    door.rig.set_contact("door_open", True)
    sounded = [door.wait(0.1) or door.rig.is_on("buzzer") for _ in range(10)]
    door.wait(30)
    assert any(sounded)
    assert (door.troubles(), door.edges) == (["alarm forced_open", "alarm held_open"], [])
