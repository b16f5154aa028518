"""Cameras, light and storage that go wrong."""

from contextlib import ExitStack, closing

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from support.doors import MEMBER, NEWCOMER, SHORT_CODE, STRANGER, Doorway, stocked_site
from support.sites import LONG_CODE, hand
from veingate.service.links import MemoryLink
from veingate.service.lock import Lock
from veingate.service.messages import Release
from veingate.simulation.devices import SimulatedGpio


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("camera_stall", "camera_stalled"),
        ("camera_freeze", "camera_frozen"),
        ("camera_unplugged", "camera_missing"),
        ("leds_dead", "no_illumination"),
    ],
)
def test_a_dead_camera_is_one_fault_leaves_the_other_ways_open_and_recovers(door, fault, reason):
    door.rig.set_fault(fault, True)
    door.present(MEMBER, then_wait=60)
    assert door.told("fault", "recovered", "granted") == [f"fault {reason}"]
    assert door.rig.door.state().mode == "out_of_order"
    door.type(LONG_CODE)
    door.wait(6)
    door.press("exit")
    assert door.told("unlocked") == ["unlocked grant", "unlocked exit"]
    door.rig.set_fault(fault, False)
    door.wait(3)
    door.present(MEMBER)
    assert door.told("fault", "recovered", "granted") == [
        f"recovered {reason}",
        "granted member-01",
    ]


@pytest.mark.parametrize("frames", range(2))
def test_a_members_frozen_picture_never_opens_again(door, frames):
    door.rig.camera.show([hand(MEMBER, 3)])
    door.wait(1 + frames / 30)  # Freeze on a lit frame, and on a dark one.
    door.rig.set_fault("camera_freeze", True)
    door.rig.camera.show([])
    door.wait(10)
    door.rig.restart()
    door.wait(10)
    assert door.told() == ["granted member-01"]


@pytest.mark.parametrize("frames", range(8))
def test_a_picture_that_shines_by_itself_never_opens(door, frames):
    door.wait(frames / 30)
    door.rig.camera._leds_on = lambda: True  # As a screen would look.
    door.present(MEMBER, seconds=2 + frames / 30)
    assert (door.told(), door.edges) == ([], [])


def test_sunlight_alone_is_no_attempt_and_becomes_a_fault_if_it_lasts(door):
    door.rig.set_fault("daylight", True)
    door.wait(5)
    assert door.events == []
    door.wait(60)
    door.rig.set_fault("daylight", False)
    door.wait(2)
    assert [each.event for each in door.events] == ["fault", "recovered"]
    assert door.troubles() == ["fault glare", "recovered glare"]


def test_daylight_is_subtracted(door):
    door.rig.set_fault("daylight", True)
    door.present(MEMBER)
    door.present(STRANGER, seconds=2)
    assert door.told() == ["granted member-01", "denied unknown_hand"]


def test_marks_on_the_window_become_a_fault_that_survives_a_restart(door):
    window = np.ones((480, 640), np.float32)
    for x in range(200, 460, 30):
        cv2.line(window, (x, 150), (x + 40, 450), 0.8, 3)
    for n in range(40):
        shifted = np.roll(hand(MEMBER, 3 + n % 3), (n // 7 * 9 - 27, n % 7 * 9 - 27), (0, 1))
        door.show((shifted * window).astype(np.uint8), seconds=0.4)
    assert "fault dirty_window" in door.troubles()
    door.rig.restart()
    door.wait(1)
    assert "fault dirty_window" in door.troubles()


def test_exposure_follows_a_dim_hand_and_returns_afterwards(door):
    door.rig.camera.show([hand(MEMBER, 3) // 11])
    door.wait(1.5)
    assert door.rig.camera.read(0).exposure_us > 12_000
    door.rig.camera.show([])
    door.wait(1)
    assert door.rig.camera.read(0).exposure_us == 4000


def test_an_empty_scene_costs_no_model_time_and_little_led_time(door, monkeypatch):
    monkeypatch.setattr(door.rig.capture.eye.recognizer, "look", None)
    flashes = []
    door.rig.gpio.on_edge = lambda line, on: flashes.append(on and line == door.rig.wiring.led_850)
    door.wait(10)
    assert 0 < sum(flashes) <= 60  # Of 300 frames.


def test_a_full_disk_is_a_fault_admits_members_and_loses_no_entry(door):
    door.authorise("member-03")
    door.rig.set_fault("disk_full", True)
    door.present(MEMBER)
    door.present(STRANGER)
    door.press("enroll")
    door.present(NEWCOMER, then_wait=10)
    assert door.logged("granted") == []
    door.rig.set_fault("disk_full", False)
    door.wait(5)
    assert door.told("fault", "recovered", "granted", "denied") == [
        "fault storage_failed",
        "granted member-01",
        "denied unknown_hand",
        "denied storage_failed",
        "denied unknown_hand",
        "recovered storage_failed",
    ]
    assert [entry["late_s"] > 10 for entry in door.logged("granted")] == [True]


def test_a_damaged_store_admits_nobody_is_kept_and_exit_still_works(door):
    db = door.site.store.db
    db.empty_log()
    db.close()
    sound = db.path.read_bytes()
    db.path.write_bytes(damaged := bytes(4096) + sound[4096:])
    door.wait(1.1)
    door.type(LONG_CODE)
    door.present(MEMBER)
    door.press("exit")
    assert door.told("fault", "denied", "granted", "unlocked") == [
        "fault store_damaged",
        "denied store_damaged",
        "unlocked exit",
    ]
    assert db.path.read_bytes() == damaged
    (mended := db.path.with_name("mended")).write_bytes(sound)
    mended.replace(db.path)
    door.wait(5)
    door.present(MEMBER)
    assert door.told("recovered", "granted") == ["recovered store_damaged", "granted member-01"]


def test_nobody_is_told_granted_while_lock_is_silent(door, monkeypatch):
    monkeypatch.setattr(door.rig.lock, "step", lambda now: None)
    door.wait(6)
    door.type(LONG_CODE)
    assert door.told("fault", "denied", "granted") == ["fault lock_silent", "denied lock_silent"]
    assert door.rig.door.state().locked is None


def test_a_silent_capture_is_a_fault(door, monkeypatch):
    monkeypatch.setattr(door.rig.capture, "step", lambda now: None)
    door.wait(6)
    assert door.troubles() == ["fault camera_stalled"]


def test_a_match_that_waited_out_a_hang_opens_nothing(door, monkeypatch):
    with monkeypatch.context() as hung:
        hung.setattr(door.rig.door, "step", lambda now: None)
        door.present(MEMBER, then_wait=3)
    door.wait(1)
    assert (door.told(), door.edges) == (["denied request_late"], [])


def test_lock_ignores_a_request_from_before_its_restart(door):
    ours, theirs = MemoryLink.pair()
    ours.send(Release(0, "grant", 5))
    wiring = replace(door.rig.wiring, fire=None)
    Lock(SimulatedGpio(), wiring, door.site.settings.door, theirs, 2).step(2)
    assert [status.released_by for status in ours.receive()] == [None]


def test_a_frozen_thermal_picture_does_not_stand_in_for_the_hand(tmp_path):
    with closing(stocked_site(tmp_path, modality="thermal")) as site, ExitStack() as stack:
        door = Doorway(stack, site)
        door.rig.camera.show([hand(MEMBER, 3, "thermal")])
        door.type(SHORT_CODE)
        door.wait(1)
        door.rig.set_fault("camera_freeze", True)
        door.rig.camera.show([])
        for _ in range(2):
            door.type(SHORT_CODE)
            door.wait(16)
            door.rig.restart()
        assert door.told() == ["granted member-01", *["denied no_hand_shown"] * 2]
