"""The raw layouts of the USB thermal cameras."""

import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from veingate.hardware.camera import CameraOptions, open_camera
from veingate.hardware.device import DeviceError
from veingate.simulation.rendering.thermal import render_thermal

OPTIONS = CameraOptions("/dev/v4l/by-id/test")
LEPTON, INFIRAY = render_thermal(2, 0), render_thermal(2, 0, (192, 256))
BOTH_HALVES = np.vstack([INFIRAY // 7, INFIRAY]).view(np.uint8)


class RawCapture:
    """Has stale frames queued, and gives a coloured preview unless it is asked for raw frames."""

    def __init__(self, raw):
        self.raw, self.values, self.stale, self.plugged = raw, {}, 4, True

    def isOpened(self):
        return True

    def set(self, name, value):
        self.values[name] = value

    def get(self, name):
        return 0 if self.stale > 0 else 1000 * (time.monotonic() + 0.1)

    def grab(self):
        self.stale -= 1
        return self.plugged

    def retrieve(self):
        if self.values.get(cv2.CAP_PROP_CONVERT_RGB) != 0:
            return True, np.zeros((120, 160, 3), np.uint8)
        return True, self.raw * (self.stale <= 0)

    def release(self):
        pass


@pytest.fixture
def plug_in(monkeypatch):
    def plug(raw):
        capture = RawCapture(raw)
        monkeypatch.setattr(cv2, "VideoCapture", lambda path, api: capture)
        return capture

    return plug


@pytest.mark.parametrize(
    ("driver", "fourcc", "raw", "expected"),
    [
        ("lepton", "Y16 ", LEPTON, LEPTON),
        ("lepton", "Y16 ", np.vstack([LEPTON, LEPTON[:2] * 0]), LEPTON),
        ("infiray", "YUYV", BOTH_HALVES.reshape(384, 256, 2), INFIRAY),
        ("infiray", "YUYV", BOTH_HALVES.reshape(1, -1), INFIRAY),
    ],
)
def test_fresh_temperatures_come_out_of_each_layout(plug_in, driver, fourcc, raw, expected):
    capture = plug_in(raw)
    with closing(open_camera(driver, OPTIONS)) as camera:
        camera.set_exposure(4000)
        frame = camera.read(time.monotonic())
    assert capture.values[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter_fourcc(*fourcc)
    assert (frame.pixels.dtype, frame.exposure_us) == (np.uint16, 0)
    assert np.array_equal(frame.pixels, expected)


@pytest.mark.parametrize("driver", ["lepton", "infiray"])
def test_another_kind_of_camera_or_a_pulled_plug_is_a_device_error(plug_in, driver):
    capture = plug_in(np.zeros((480, 640, 2), np.uint8))
    with closing(open_camera(driver, OPTIONS)) as camera:
        with pytest.raises(DeviceError, match="`driver`"):
            camera.read(time.monotonic())
        capture.plugged = False
        with pytest.raises(DeviceError, match="cable"):
            camera.read(time.monotonic())
