"""The settings, the units and the examples that an installer copies."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.fake_board import hardware_toml
from veingate.errors import VeingateError
from veingate.service import reasons
from veingate.service.launch import check_complete
from veingate.site.door_settings import CameraSettings, DoorSettings, WiringSettings
from veingate.site.settings import parse_settings

ROOT = Path(__file__).parents[2]
GOOD = hardware_toml()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("unlock_seconds = 1", "false_accept = 0.5", "smaller is stricter"),
        ("unlock_seconds = 1", "false_accept = 10000", "smaller is stricter"),
        ("unlock_seconds = 1", "false_accept = 0", "false_accept"),
        ("unlock_seconds = 1", "false_accept = nan", "false_accept"),
        ("unlock_seconds = 1", "unlock_seconds = 3600", "unlock_seconds"),
        ("unlock_seconds = 1", "unlock_seconds = nan", "unlock_seconds"),
        ("unlock_seconds = 1", "threshold = 3", "`threshold`"),
        ('relay_active = "high"', "", "`relay_active` is missing"),
        ('lock = "fail_secure_strike"', "", "`lock` is missing"),
        ("fail_secure_strike", "magnetic", "independent_release"),
        ("light = 24", "light = 17", "`relay` and `light` share line 17"),
        ("light = 24", "door_contact = 16", "exit_always_sensed"),
        ('gpio = "RPi.GPIO"', "", "`chip` is missing"),
        ("picamera2", "uvc", "needs `device`"),
    ],
)
def test_a_bad_setting_is_refused_by_name(old, new, message):
    assert old in GOOD
    with pytest.raises(VeingateError, match=message):
        parse_settings(GOOD.replace(old, new).encode(), Path("veingate.toml"))


@pytest.mark.parametrize("board", ["pi4", "pi5", "jetson"])
def test_each_example_is_complete_and_its_outputs_are_off_at_boot(board):
    folder = ROOT / "firmware_config" / board
    settings = parse_settings((folder / "veingate.toml").read_bytes(), folder)
    check_complete(settings, folder)
    if board != "jetson":
        assert f"gpio={settings.wiring.relay}=op,dl\n" in (folder / "config.txt").read_text()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("unit", sorted((ROOT / "systemd").glob("*.service")), ids=lambda p: p.name)
def test_a_unit_is_valid_and_scores_at_most_two(unit, tmp_path):
    copy = tmp_path / unit.name  # `verify` wants the programs to exist.
    copy.write_text(re.sub(r"/opt/veingate/bin/\w+", shutil.which("true"), unit.read_text()))
    for check in (
        ["verify", "--recursive-errors=no"],
        ["security", "--offline=true", "--threshold=20"],
    ):
        result = subprocess.run(["systemd-analyze", *check, copy], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr


def test_every_reason_code_and_setting_is_documented():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    names = [*reasons.HINTS, *reasons.DENIALS, *reasons.ALARMS, *reasons.FAULTS, *reasons.WARNINGS]
    for table in (DoorSettings, CameraSettings, WiringSettings):
        names += table.__struct_fields__
    assert [name for name in names if f"`{name}`" not in manual] == []
