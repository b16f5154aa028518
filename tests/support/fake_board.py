"""The test's side of the stand-in libraries in board/: a folder of pins and a camera's scene."""

import sys
from pathlib import Path

import numpy as np

LIBRARIES = Path(__file__).with_name("board")
MODULES = ("RPi", "RPi.GPIO", "picamera2", "libcamera")
RELAY, LEDS, LIGHT, BUZZER, ENROL, EXIT, FIRE = 17, 22, 24, 25, 5, 6, 26


def hardware_toml(relay_active="high", unlock_seconds=1):
    return f"""
        [door]
        unlock_seconds = {unlock_seconds}
        [camera]
        driver = "picamera2"
        [wiring]
        gpio = "RPi.GPIO"
        relay = {RELAY}
        relay_active = "{relay_active}"
        lock = "fail_secure_strike"
        led_850 = {LEDS}
        light = {LIGHT}
        buzzer = {BUZZER}
        enroll_button = {ENROL}
        exit_button = {EXIT}
    """


class FakeBoard:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.environment = {"FAKE_BOARD": str(folder), "PYTHONPATH": str(LIBRARIES)}

    def install(self, monkeypatch):
        """Make this process use the stand-ins."""
        monkeypatch.setenv("FAKE_BOARD", str(self.folder))
        monkeypatch.syspath_prepend(LIBRARIES)
        for name in MODULES:
            monkeypatch.setitem(sys.modules, name, None)  # So that the stand-in is removed after.
            del sys.modules[name]
        return self

    def set(self, name, on=True):
        if on:
            (self.folder / name).touch()
        else:
            (self.folder / name).unlink(missing_ok=True)

    def trace(self, line):
        """Every (monotonic time, level) that was written to the line."""
        path = self.folder / f"{line}.trace"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [(float(at), level == "1") for at, level in map(str.split, lines)]

    def is_high(self, line):
        return any(high for _, high in self.trace(line)[-1:])

    def show(self, frame):
        if frame is None:
            self.set("scene.npy", False)
        else:
            np.save(self.folder / "next.npy", frame)
            (self.folder / "next.npy").replace(self.folder / "scene.npy")
