"""A Pi camera that sees $FAKE_BOARD/scene.npy while line 22 is high.

Like the real one, it pads rows, applies controls late, rounds exposures and stops without a word.
"""

import os
import time
from concurrent.futures import TimeoutError
from pathlib import Path

import numpy as np

FRAME_SECONDS = 1 / 30
CONTROL_DELAY_FRAMES = 2
PADDING = 32
_random = np.random.default_rng()


def _file(name):
    return Path(os.environ["FAKE_BOARD"], name)


def _leds_on():
    trace = _file("22.trace")
    if not trace.exists():
        return False
    with trace.open("rb") as file:
        file.seek(max(trace.stat().st_size - 2, 0))
        return file.read() == b"1\n"


class CompletedRequest:
    def __init__(self, camera, pixels, exposure):
        self._camera, self._pixels, self._exposure = camera, pixels, exposure
        camera.held += 1

    def make_array(self, name):
        return self._pixels

    def get_metadata(self):
        return {"ExposureTime": self._exposure}

    def release(self):
        self._camera.held -= 1
        self._pixels[:] = 99  # The buffer goes back to the camera.


class Picamera2:
    def __init__(self, camera_num=0, verbose_console=None, tuning=None):
        if _file("camera.unplugged").exists():
            raise RuntimeError("No camera number 0 found")
        self.camera_controls = {"ExposureTime": (), "AnalogueGain": ()}  # No autofocus.
        self.held = 0
        self._jobs = []

    @staticmethod
    def load_tuning_file(tuning_file, dir=None):
        if not tuning_file.endswith("_noir.json"):
            raise RuntimeError("Tuning file not found")
        return {}

    def create_video_configuration(
        self, main=None, *, colour_space=None, buffer_count=6, controls=None, queue=True
    ):
        assert (main["format"], colour_space, queue) == ("YUV420", "full range", False)
        return main["size"], controls

    def configure(self, camera_config="preview"):
        self._size, controls = camera_config
        if not controls.keys() <= self.camera_controls.keys():
            raise RuntimeError("Control is not advertised by libcamera")
        self._exposures = [controls["ExposureTime"]]
        self._noise = _random.integers(3, size=(self._size[1] * 2, self._size[0]), dtype=np.uint8)

    def start(self):
        pass

    def set_controls(self, controls):
        self._exposures = self._exposures[:1] * CONTROL_DELAY_FRAMES + [controls["ExposureTime"]]

    def capture_request(self, wait=None, signal_function=None, flush=None):
        assert wait is False
        assert self.held < 4, "every buffer is held"
        self._jobs.append(flush / 1e9)
        return self._jobs

    def wait(self, job, timeout=None):
        assert len(job) == 1, "jobs have piled up"
        while _file("camera.hang").exists():
            time.sleep(0.05)
        if _file("camera.stall").exists() or _file("camera.unplugged").exists():
            time.sleep(timeout)
            raise TimeoutError
        time.sleep(max(job.pop() - time.monotonic(), 0) + FRAME_SECONDS)
        exposure = self._exposures.pop(0) if len(self._exposures) > 1 else self._exposures[0]
        return CompletedRequest(self, self._frame(exposure), exposure // 10 * 10)

    def cancel_all_and_flush(self):
        self._jobs.clear()

    def stop(self):
        assert not self._jobs, "the real stop() would hang behind the pending job"

    def close(self):
        pass

    def _frame(self, exposure):
        width, height = self._size
        luma = self._noise[_random.integers(height) :][:height]
        if _leds_on():
            try:
                luma = luma + np.minimum(np.load(_file("scene.npy")) * (exposure / 4000), 250)
            except FileNotFoundError:
                luma = luma + 8
        frame = np.full((height * 3 // 2, width + PADDING), 255, np.uint8)
        frame[:height, :width] = luma
        return frame
