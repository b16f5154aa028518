"""One contract for the near-infrared camera drivers and their double, then each one's quirks."""

import time
from contextlib import closing, suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from support.fake_board import LEDS, FakeBoard
from veingate.hardware.camera import CameraOptions, open_camera
from veingate.hardware.device import DeviceError
from veingate.simulation.devices import SimulatedCamera

OPTIONS = CameraOptions("/dev/v4l/by-id/test", 320, 240)


def flat(level):
    return np.full((240, 320), level, np.uint8)


class FakeVideoCapture:
    """A V4L2 device with four queued frames, the oldest first, and a clamped exposure."""

    def __init__(self):
        self.level, self.plugged, self.manual = 0, True, True
        self.values = {}
        self.queue = [(0, 77)] * 4

    def isOpened(self):
        return self.plugged

    def set(self, name, value):
        self.values[name] = min(value, 100) if name == cv2.CAP_PROP_EXPOSURE else value
        return self.manual or name != cv2.CAP_PROP_AUTO_EXPOSURE

    def get(self, name):
        return self.grabbed[0] * 1000 if name == cv2.CAP_PROP_POS_MSEC else self.values[name]

    def grab(self):
        time.sleep(0.01)
        self.queue.append((time.monotonic(), self.level * self.values[cv2.CAP_PROP_EXPOSURE] // 40))
        self.grabbed = self.queue.pop(0)
        return self.plugged

    def retrieve(self):
        return True, np.dstack([flat(self.grabbed[1])] * 3)

    def release(self):
        pass


@pytest.fixture
def video(monkeypatch):
    device = FakeVideoCapture()
    assert {name for name in vars(FakeVideoCapture) if name[0] != "_"} <= set(dir(cv2.VideoCapture))
    monkeypatch.setattr(cv2, "VideoCapture", lambda path, api: device)
    return device


@pytest.fixture
def board(monkeypatch, tmp_path):
    (tmp_path / f"{LEDS}.trace").write_text("0 1\n")
    return FakeBoard(tmp_path).install(monkeypatch)


@pytest.fixture(params=["picamera2", "uvc", "simulated"])
def scene(request):
    if request.param == "picamera2":
        board = request.getfixturevalue("board")
        return SimpleNamespace(
            open=lambda: open_camera("picamera2", OPTIONS),
            show=lambda level: board.show(flat(level)),
            unplug=lambda: board.set("camera.unplugged"),
        )
    if request.param == "uvc":
        video = request.getfixturevalue("video")
        return SimpleNamespace(
            open=lambda: open_camera("uvc", OPTIONS),
            show=lambda level: setattr(video, "level", level),
            unplug=lambda: setattr(video, "plugged", False),
        )
    camera = SimulatedCamera(time.monotonic, lambda: True, OPTIONS.exposure_us)
    return SimpleNamespace(
        open=camera.open,
        show=lambda level: camera.show([flat(level)]),
        unplug=lambda: camera.faults.add("camera_unplugged"),
    )


def next_frame(camera):
    after = time.monotonic()
    return next(filter(None, (camera.read(after) for _ in range(20))))


def test_a_frame_is_grey_unpadded_and_never_older_than_asked(scene):
    with closing(scene.open()) as camera:
        for level in (40, 120, 60, 100, 20):
            scene.show(level)
            pixels, exposure_us = next_frame(camera)
            assert (pixels.shape, pixels.dtype, exposure_us) == ((240, 320), np.uint8, 4000)
            assert np.abs(pixels.astype(int) - level).max() <= 2


def test_a_frame_says_truly_which_exposure_it_had(scene):
    scene.show(60)
    with closing(scene.open()) as camera:
        camera.set_exposure(8000)
        frames = [next_frame(camera) for _ in range(4)]
    assert frames[-1].exposure_us == 8000
    for pixels, exposure_us in frames:
        assert pixels.mean() == pytest.approx(60 * exposure_us / 4000, abs=2)


def test_an_unplugged_camera_gives_no_frame_and_can_be_closed(scene):
    frames = []
    with closing(scene.open()) as camera, suppress(DeviceError):
        scene.unplug()
        frames += [camera.read(time.monotonic()) for _ in range(2)]
    assert not any(frames)
    with pytest.raises(DeviceError, match="camera"):
        scene.open()


def test_a_pi_camera_without_autofocus_ignores_the_lens_position(board):
    options = OPTIONS._replace(lens_position=6.5, tuning="imx219_noir.json")
    with closing(open_camera("picamera2", options)) as camera:
        assert next_frame(camera).pixels.shape == (240, 320)


def test_a_wrong_tuning_file_names_the_setting(board):
    with pytest.raises(DeviceError, match="`tuning`"):
        open_camera("picamera2", OPTIONS._replace(tuning="nonsense.json"))


def test_a_usb_camera_reports_the_exposure_it_clamped_to(video):
    with closing(open_camera("uvc", OPTIONS)) as camera:
        camera.set_exposure(16_000)
        assert next_frame(camera).exposure_us == 10_000


def test_a_usb_camera_without_manual_exposure_is_refused(video):
    video.manual = False
    with pytest.raises(DeviceError, match="no manual exposure"):
        open_camera("uvc", OPTIONS)


def test_the_real_opencv_refuses_a_missing_device(tmp_path):
    with pytest.raises(DeviceError, match="Cannot open the camera"):
        open_camera("uvc", OPTIONS._replace(device=str(tmp_path / "video0")))
