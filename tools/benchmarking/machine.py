"""Names the computer, and reads a board's temperature and throttling."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import cv2


def keep_to_one_core() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    cv2.setNumThreads(1)


def describe() -> str:
    board, processors = Path("/proc/device-tree/model"), Path("/proc/cpuinfo")
    name = platform.processor()
    if board.exists():
        name = board.read_text().strip("\0")
    elif processors.exists() and (
        found := re.search(r"model name\s*: (.+)", processors.read_text())
    ):
        name = found[1]
    return f"{name} ({platform.machine()}, Python {platform.python_version()})"


def heat() -> dict[str, object]:
    """Empty on a computer that has no such sensors."""
    thermal = Path("/sys/class/thermal")
    readings: dict[str, object] = {}
    if temperatures := [t for zone in thermal.glob("thermal_zone*/temp") if (t := _number(zone))]:
        readings["celsius"] = max(temperatures) / 1000
    if shutil.which("vcgencmd"):  # A Raspberry Pi's flags since boot. 0x0 is none.
        flags = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True)
        readings["throttled"] = flags.stdout.strip().removeprefix("throttled=")
    elif brakes := [  # A Jetson slows its clock through a cooling device.
        device / "cur_state"
        for device in thermal.glob("cooling_device*")
        if re.search("cpufreq|throttle", (device / "type").read_text())
    ]:
        readings["throttled"] = any(map(_number, brakes))
    return readings


def _number(path: Path) -> int:
    try:
        return int(path.read_bytes())
    except (OSError, TypeError):  # A Jetson lists zones that are powered down.
        return 0
