"""A thermal door from the outside: enrolling, code then hand, aiming and the self-check."""

import json
from contextlib import ExitStack, closing

import cv2
import numpy as np
import pytest

from support.commands import veingate_fixture  # noqa: F401
from support.doors import SHORT_CODE, Doorway
from support.fake_board import RELAY
from support.senxor import Emulator
from support.sites import ADMIN, enrol, make_site
from veingate.hardware.camera import CameraOptions, open_camera
from veingate.service.checking import doctor
from veingate.service.checking.bench import Bench
from veingate.simulation.devices import SimulatedGpio
from veingate.simulation.rendering.thermal import Scene, render_thermal
from veingate.site import codes
from veingate.site.clock import SystemClock
from veingate.site.settings import SETTINGS_FILE, load_settings

MEMBER, STRANGER, NEWCOMER = 2, 4, 8


@pytest.fixture
def site(tmp_path):
    with closing(make_site(tmp_path / "site", "thermal", clock=SystemClock())) as site:
        enrol(site, "member-01", MEMBER)
        codes.give(site, "member-01", SHORT_CODE, by=ADMIN)
        yield site


@pytest.fixture
def door(site):
    with ExitStack() as stack:
        yield Doorway(stack, site)


@pytest.fixture
def thermal(veingate, monkeypatch):
    monkeypatch.setenv("VEINGATE_SITE", "thermal")
    veingate("init", "--modality", "thermal")
    return veingate


def test_a_hand_opens_only_after_its_own_code(door):
    door.show(render_thermal(MEMBER, 3))
    assert door.told("granted", "hint") == ["hint code_first"]
    door.type(SHORT_CODE)
    door.show(render_thermal(STRANGER, 0))
    assert (door.told("granted"), door.edges) == ([], [])
    door.type(SHORT_CODE)
    door.show(render_thermal(MEMBER, 4, scene=Scene(27, finger_chill=0.5, sleeve=True)))
    assert door.told() == ["granted member-01"]


def test_two_hands_get_advice(door):
    door.type(SHORT_CODE)
    door.show(np.hstack([render_thermal(MEMBER, 3), render_thermal(STRANGER, 3)]))
    assert "hint two_hands" in door.told("hint")
    assert door.edges == []


@pytest.mark.parametrize(
    ("identities", "outcome"),
    [([NEWCOMER] * 3, ["enrolled member-02"]), ([NEWCOMER, NEWCOMER, STRANGER], [])],
)
def test_the_button_enrols_one_hand_and_no_mixture(door, identities, outcome):
    door.authorise("member-02")
    door.press("enroll")
    door.wait(1)
    for take, identity in enumerate(identities):
        door.show(render_thermal(identity, take))
    assert door.told("enrolled") == outcome


def test_the_demo_admits_the_member_alone(veingate):
    events = veingate("demo", "--modality", "thermal", "--json").objects
    decisions = [each["event"] for each in events if each["event"] in ("granted", "denied")]
    assert decisions == ["granted", "denied", "denied"]


def test_real_outlines_in_a_scenario(thermal, data, tmp_path):
    member, stranger = (
        sorted(each.iterdir()) for each in sorted((data / "hand-outlines").iterdir())[:2]
    )
    thermal("people", "add", "member-01", "--code", SHORT_CODE)
    thermal("enroll", "member-01", *member[:3], "--consent")
    steps = [{"at": 14, "end": True}]
    for at, picture in [(1, stranger[0]), (6, member[3])]:
        steps += [{"at": at, "type": SHORT_CODE}, {"at": at + 1, "show": str(picture)}]
        steps += [{"at": at + 3, "show": None}]
    lines = [json.dumps(step) for step in sorted(steps, key=lambda step: step["at"])]
    (tmp_path / "visits.jsonl").write_text("\n".join(lines))
    events = [each["event"] for each in thermal("simulate", "visits.jsonl", "--json").objects]
    assert [each for each in events if each in ("granted", "denied")] == ["denied", "granted"]


def test_aim_judges_thermal_pictures(thermal):
    cv2.imwrite("good.png", render_thermal(MEMBER, 0))
    cv2.imwrite("coarse.png", render_thermal(MEMBER, 0, (24, 32)))
    assert thermal("aim", "good.png", "--json").objects[0]["good"]
    assert "160×120" in thermal("aim", "coarse.png", status=1).out


@pytest.mark.parametrize(("shape", "coarse"), [((62, 80), True), ((120, 160), False)])
def test_doctor_says_when_a_sensor_is_too_coarse(site, tmp_path, shape, coarse):
    noise = np.random.default_rng(0)
    with closing(Emulator(lambda: noise.integers(2940, 2945, shape))) as emulator:
        (site.folder / SETTINGS_FILE).write_text(
            f'[wiring]\nchip = "test"\nrelay = {RELAY}\nrelay_active = "high"\n'
            'lock = "fail_secure_strike"\n'
            f'[camera]\ndriver = "senxor"\ndevice = "{emulator.path}"\n'
        )
        bench = Bench(
            lambda: SimulatedGpio(lambda line, high: None),
            lambda: open_camera("senxor", CameraOptions(emulator.path)),
        )
        checks = doctor.examine(site.folder, load_settings(site.folder), bench, tmp_path)
        (camera,) = (each for each in checks if each.check == "camera")
    assert "too coarse" in camera.problem if coarse else camera.problem is None
