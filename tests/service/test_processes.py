"""`veingate run` itself: real processes and drivers, on pins that keep their level."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from support.doors import MEMBER, eventually, stocked_site
from support.fake_board import BUZZER, EXIT, LEDS, LIGHT, RELAY, FakeBoard, hardware_toml
from support.sites import LONG_CODE, hand
from veingate.service.client import DoorClient, DoorUnavailable
from veingate.site.settings import SETTINGS_FILE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a door runs on Linux")

UNLOCK_SECONDS = 1
RUN = [sys.executable, "-c", "from veingate.cli.main import main; main()", "run", "--json"]


class Running:
    def __init__(self, folder, relay_active="high"):
        self.folder, self.released_level = folder, relay_active == "high"
        self.site = folder / "site"
        stocked_site(self.site).close()
        (self.site / SETTINGS_FILE).write_text(hardware_toml(relay_active, UNLOCK_SECONDS))
        self.board, self.client = FakeBoard(folder / "board"), DoorClient(self.site)
        self.environment = os.environ | self.board.environment
        self.environment |= {"VEINGATE_SITE": str(self.site), "RUNTIME_DIRECTORY": str(folder)}

    @contextmanager
    def started(self, **environment):
        with (self.folder / "events").open("w") as output:
            self.process = subprocess.Popen(
                RUN, env=self.environment | environment, stdout=output, start_new_session=True
            )
        try:
            yield self
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def pid(self, part):
        pid = self.process.pid
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(FileNotFoundError, ProcessLookupError):
                if Path(f"/proc/{child}/cmdline").read_text().endswith(f"{part}\0"):
                    return int(child)
        return None

    def mode(self):
        with suppress(DoorUnavailable):
            return self.client.state().mode

    def events(self):
        lines = (self.folder / "events").read_text().split("\n")[:-1]
        return [(event["event"], event.get("reason")) for event in map(json.loads, lines)]

    def released(self):
        return self.board.is_high(RELAY) == self.released_level

    def unlock(self):
        eventually(lambda: self.mode() == "ready")
        self.client.type_code(LONG_CODE)
        eventually(self.released)
        return time.monotonic()

    def relocks_in_time(self, unlocked_at):
        eventually(lambda: not self.released())
        trace = self.board.trace(RELAY)
        locked_at = next(at for at, _ in trace if at > unlocked_at)
        return locked_at - unlocked_at <= UNLOCK_SECONDS + 2


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    with Running(tmp_path_factory.mktemp("run")).started() as running:
        eventually(lambda: running.mode() == "ready")
        yield running


def test_a_hand_opens_the_door_through_the_real_drivers(door):
    door.board.show(hand(MEMBER, 3))
    eventually(door.released)
    door.board.show(None)
    eventually(lambda: ("locked", None) in door.events())
    assert ("granted", None) in door.events()


def test_lock_and_the_supervisor_load_neither_numpy_nor_sqlite(door):
    for pid in (door.process.pid, door.pid("lock")):
        loaded = Path(f"/proc/{pid}/maps").read_text()
        assert "numpy" not in loaded
        assert "sqlite" not in loaded


@pytest.mark.parametrize("part", ["lock", "door", "capture"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["kill", "stop"])
def test_the_door_relocks_when_a_part_dies_or_hangs(door, part, number):
    reported = door.events().count(("fault", f"{part}_restarted"))
    pid, unlocked_at = door.pid(part), door.unlock()
    os.kill(pid, number)
    assert door.relocks_in_time(unlocked_at)
    if number == signal.SIGSTOP and part != "lock":
        os.kill(pid, signal.SIGCONT)  # The next test waits out their longer watchdog.
        return
    eventually(lambda: door.events().count(("fault", f"{part}_restarted")) > reported)
    eventually(lambda: door.pid(part) not in (None, pid) and door.mode() == "ready")


def test_a_hung_buzzer_and_camera_delay_no_relock_and_are_replaced(door):
    eventually(lambda: door.mode() == "ready")
    before = len(door.events())
    door.board.set(f"{BUZZER}.hang")
    door.board.set("camera.hang")
    pids = door.pid("door"), door.pid("capture")
    assert door.relocks_in_time(door.unlock())
    door.board.set(f"{EXIT}.closed")
    eventually(door.released)
    door.board.set(f"{EXIT}.closed", False)
    eventually(lambda: not any(Path(f"/proc/{pid}").exists() for pid in pids))
    door.board.set(f"{BUZZER}.hang", False)
    door.board.set("camera.hang", False)
    restarts = {("fault", "door_restarted"), ("fault", "capture_restarted")}
    eventually(lambda: restarts <= set(door.events()[before:]))
    eventually(lambda: door.mode() == "ready")


def test_a_second_door_on_the_site_is_refused(door):
    second = subprocess.run(RUN, env=door.environment, capture_output=True, text=True)
    assert (second.returncode, "already running" in second.stderr) == (2, True)


def test_the_last_good_settings_outlive_a_bad_edit(door):
    (door.site / SETTINGS_FILE).write_text("[wiring]\nrelai = 17")
    os.kill(eventually(lambda: door.pid("door")), signal.SIGKILL)
    eventually(lambda: ("fault", "settings_invalid") in door.events())
    assert door.relocks_in_time(door.unlock())
    assert "relai" in str(door.client.state().troubles)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
def test_ending_the_supervisor_leaves_everything_off(tmp_path, number):
    with (
        closing(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)) as systemd,
        Running(tmp_path, "low").started(NOTIFY_SOCKET=f"@veingate-{os.getpid()}") as door,
    ):
        systemd.bind(f"\0veingate-{os.getpid()}")
        systemd.settimeout(30)
        assert b"READY=1" in iter(lambda: systemd.recv(64), None)
        assert systemd.recv(64) == b"WATCHDOG=1"
        eventually(lambda: door.mode() == "ready")
        assert all(high for _, high in door.board.trace(RELAY))
        unlocked_at = door.unlock()
        door.process.send_signal(number)
        assert door.relocks_in_time(unlocked_at)
        eventually(lambda: door.mode() is None)
        eventually(lambda: not any(map(door.board.is_high, (LEDS, LIGHT, BUZZER))))


def test_the_stop_hook_locks_after_every_process_was_killed(tmp_path):
    with Running(tmp_path).started() as door:
        door.unlock()
    assert door.released()
    (door.site / SETTINGS_FILE).write_text("broken since")
    hook = [sys.executable, "-m", "veingate.service.secure", tmp_path / "wiring.json"]
    subprocess.run(hook, env=door.environment, check=True)
    assert not door.released()


def test_a_missing_camera_is_a_fault_and_codes_still_work(tmp_path):
    door = Running(tmp_path)
    door.board.set("camera.unplugged")
    with door.started():
        eventually(lambda: ("fault", "camera_missing") in door.events())
        door.client.type_code(LONG_CODE)
        eventually(door.released)
        assert door.mode() == "out_of_order"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "lacks `relay`"),
        (hardware_toml().replace('gpio = "RPi.GPIO"', 'chip = "no-such-chip"'), "no-such-chip"),
    ],
    ids=["unwired", "no chip"],
)
def test_missing_hardware_is_an_error_and_never_a_simulation(tmp_path, settings, message):
    (tmp_path / SETTINGS_FILE).write_text(settings)
    result = subprocess.run([*RUN, "--site", tmp_path], capture_output=True, text=True, timeout=30)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
