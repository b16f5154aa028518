"""Frames from a camera that may stall, freeze or vanish, and the recovery from each."""

from collections.abc import Callable

import numpy as np

from veingate.hardware.camera import Camera, Frame
from veingate.hardware.device import DeviceError

PATIENCE_SECONDS = 2.0  # Longer than a thermal camera's pause to calibrate its shutter.
RETRY_SECONDS = 2.0
REOPENINGS_BEFORE_RESTART = 10


class Feed:
    def __init__(self, open_camera: Callable[[], Camera]) -> None:
        self.troubles: dict[str, str] = {}
        self.repeated = True  # Whether the latest frame may be a copy of the one before.
        self.live = False  # Whether the latest read showed that the camera works.
        self._open_camera = open_camera
        self._camera: Camera | None = None
        self._retry_at = float("-inf")
        self._reopenings = 0
        self._waiting_since: float | None = None
        self._sample: bytes | None = None
        self._exposure_us: int | None = None

    @property
    def hopeless(self) -> bool:
        """Reopening has not helped. A new process also gives the camera's library a new start."""
        return self._reopenings >= REOPENINGS_BEFORE_RESTART

    def read(self, after: float, now: float) -> Frame | None:
        if now < self._retry_at:
            return None
        if self._waiting_since is None:
            self._waiting_since = now
        try:
            if self._camera is None:
                self._camera, self._exposure_us = self._open_camera(), None
                self._waiting_since = None
                return None
            frame = self._camera.read(after)
        except DeviceError as error:
            self._give_up("camera_missing", now, str(error))
            return None
        self.live = frame is not None and self._is_live(frame)
        if self.live:
            self.troubles, self._waiting_since, self._reopenings = {}, None, 0
        elif now - self._waiting_since >= PATIENCE_SECONDS:
            self._give_up("camera_stalled" if frame is None else "camera_frozen", now)
        return frame

    def set_exposure(self, microseconds: int) -> None:
        if self._camera is not None and microseconds != self._exposure_us:
            self._camera.set_exposure(microseconds)
            self._exposure_us = microseconds

    def close(self) -> None:
        camera, self._camera = self._camera, None
        if camera is not None:
            camera.close()

    def _is_live(self, frame: Frame) -> bool:
        """A live sensor never gives the same picture twice, unless that picture is blank."""
        pixels = np.ascontiguousarray(frame.pixels[::13, ::13])
        previous, self._sample = self._sample, pixels.tobytes()
        self.repeated = previous in (None, self._sample)
        return not self.repeated or bool(pixels.min() == pixels.max())

    def _give_up(self, reason: str, now: float, detail: str = "") -> None:
        self.troubles = self.troubles or {reason: detail}
        self._retry_at, self._waiting_since = now + RETRY_SECONDS, None
        self._reopenings += 1
        self.close()
