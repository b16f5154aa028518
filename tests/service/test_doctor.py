"""The self-check and live aiming, on simulated devices."""

from types import SimpleNamespace

import pytest

from support.doors import MEMBER
from support.fake_board import EXIT, LEDS, RELAY, hardware_toml
from support.sites import ADMIN, hand, make_site
from veingate.cli.main import run
from veingate.service.checking import aim, aim_advice, doctor
from veingate.service.checking.bench import Bench
from veingate.simulation.devices import SimulatedCamera, SimulatedGpio
from veingate.simulation.rig import SimulatedClock
from veingate.site import log, people
from veingate.site.clock import SystemClock
from veingate.site.settings import SETTINGS_FILE, load_settings


@pytest.fixture
def board(tmp_path):
    site = make_site(tmp_path / "site", clock=SystemClock())
    (site.folder / SETTINGS_FILE).write_text("trust_clock = true\n" + hardware_toml())
    site.settings = load_settings(site.folder)
    clock, edges = SimulatedClock(), []
    gpio = SimulatedGpio(lambda line, high: line == RELAY and edges.append(high))
    camera = SimulatedCamera(clock.monotonic, lambda: gpio.high[LEDS], 4000)

    def sleep(seconds):
        clock.elapsed += seconds

    bench = Bench(lambda: gpio, camera.open, clock.monotonic, sleep)
    yield SimpleNamespace(
        site=site, gpio=gpio, camera=camera, bench=bench, edges=edges, root=tmp_path
    )
    site.close()


def problems(board):
    checks = doctor.examine(board.site.folder, board.site.settings, board.bench, board.root)
    return {check.check: check.problem for check in checks if check.problem}


def write(board, files):
    for name, text in files.items():
        (board.root / name).parent.mkdir(parents=True, exist_ok=True)
        (board.root / name).write_text(text)


def test_a_sound_installation_passes_and_the_relay_never_moves(board):
    assert problems(board) == {}
    assert (any(board.edges), board.gpio.claimed) == (False, set())


SUPPLY = {"sys/class/hwmon/h1/name": "rpi_volt\n", "sys/class/hwmon/h1/in0_lcrit_alarm": "1\n"}
PERSIST = {"sys/module/pinctrl_rp1/parameters/persist_gpio_outputs": "Y\n"}


@pytest.mark.parametrize(
    ("inject", "check", "words"),
    [
        (lambda b: b.camera.faults.add("camera_unplugged"), "camera", "unplugged"),
        (lambda b: b.camera.faults.add("camera_stall"), "camera", "no frames"),
        (lambda b: b.camera.faults.add("camera_freeze"), "camera", "repeats one frame"),
        (lambda b: b.camera.faults.add("leds_dead"), "led_850", "does not answer"),
        (lambda b: b.camera.faults.add("daylight"), "led_850", "Shade"),
        (lambda b: b.gpio.claimed.add(RELAY), "pins", "line 17"),
        (lambda b: b.gpio.high.update({EXIT: False}), "pins", "exit_button"),
        (lambda b: write(b, SUPPLY), "supply", "voltage"),
        (lambda b: write(b, PERSIST), "boot_settings", "strict_gpiod"),
        (lambda b: people.add(b.site, "member-01", by=ADMIN), "backup", "veingate backup"),
        (lambda b: b.site.store.state.set("last_trusted", 4e9), "clock", "not trusted"),
        (
            lambda b: b.site.close() or write(b, {"site/veingate.db": "x" * 9999}),
            "store",
            "restore",
        ),
    ],
)
def test_each_fault_gives_its_own_message(board, inject, check, words):
    inject(board)
    found = problems(board)
    assert list(found) == [check]
    assert words in found[check]


def test_a_nearly_full_disk_is_a_failure(board, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10**6))
    assert list(problems(board)) == ["disk"]


def test_an_unwired_site_fails_and_says_what_to_fill_in(stocked, capsys):
    assert run(["doctor", "--site", str(stocked.folder)]) == 1
    assert "lacks `relay`" in capsys.readouterr().out


def test_a_pulse_is_logged_and_ends_locked(board):
    doctor.pulse(board.site.folder, board.site.settings, board.bench, by=ADMIN)
    assert board.edges == [False, True, False]
    assert [event["event"] for event in log.events(board.site)][-1] == "relay_tested"


def test_live_aiming_sees_stray_infrared_and_leaves_the_leds_off(board):
    board.camera.show([hand(MEMBER, 3)])
    views = aim.views_from_camera(board.site, board.bench)
    assert set(aim_advice.advice(next(views)).values()) == {aim_advice.GOOD}
    board.camera.faults.add("daylight")
    assert "Shade" in aim_advice.advice(next(views))["stray_infrared"]
    views.close()
    assert not board.gpio.high[LEDS]
