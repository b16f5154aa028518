"""USB video cameras, through OpenCV."""

import os
import time

import cv2

from veingate.hardware.camera import CameraOptions, Frame
from veingate.hardware.device import DeviceError

MANUAL_EXPOSURE = 1
EXPOSURE_UNIT_US = 100
# A frame is stamped as it arrives, up to one frame after its exposure ended.
READOUT_SECONDS = 1 / 30
# UVC does not say which frame first has a new exposure.
SETTLE_SECONDS = 0.15
MOST_STALE_FRAMES = 12


class UvcCamera:
    patience_seconds = 1  # By default, a stalled camera blocks a read for 10 s.

    def __init__(self, options: CameraOptions) -> None:
        os.environ["OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT"] = str(self.patience_seconds)
        self._device = str(options.device)
        self._capture = cv2.VideoCapture(self._device, cv2.CAP_V4L2)
        if not self._capture.isOpened():
            raise DeviceError(
                f"Cannot open the camera {self._device}. Plug it in, check `device` under "
                "[camera] against /dev/v4l/by-id, and add this user to the video group."
            )
        self._configure(options)

    def _configure(self, options: CameraOptions) -> None:
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, options.width)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, options.height)
        if not self._capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE):
            self.close()
            raise DeviceError(
                f"The camera {self._device} has no manual exposure, which subtracting daylight "
                "needs. Use another camera."
            )
        self.set_exposure(options.exposure_us)

    def read(self, after: float) -> Frame | None:
        earliest = max(after, self._settled_at) + self._exposure_us / 1e6 + READOUT_SECONDS
        try:
            # Queued frames may show the previous person. Skipping them costs no decoding.
            for _ in range(MOST_STALE_FRAMES):
                if not self._capture.grab():
                    raise self._lost()
                if self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 >= earliest:
                    return self._decode()
        except cv2.error as error:
            raise self._lost() from error
        return None

    def set_exposure(self, microseconds: int) -> None:
        self._capture.set(cv2.CAP_PROP_EXPOSURE, max(1, round(microseconds / EXPOSURE_UNIT_US)))
        # Drivers clamp silently, so believe only what reads back.
        self._exposure_us = round(self._capture.get(cv2.CAP_PROP_EXPOSURE) * EXPOSURE_UNIT_US)
        self._settled_at = time.monotonic() + SETTLE_SECONDS

    def close(self) -> None:
        self._capture.release()

    def _decode(self) -> Frame:
        decoded, pixels = self._capture.retrieve()
        if not decoded:
            raise self._lost()
        grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if pixels.ndim == 3 else pixels
        return Frame(grey, self._exposure_us)

    def _lost(self) -> DeviceError:
        return DeviceError(f"The camera {self._device} stopped sending frames. Check its cable.")
