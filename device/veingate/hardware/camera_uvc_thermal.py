"""Thermal cameras that are USB video devices. Their raw frames are temperatures, not pictures."""

import cv2
import numpy as np

from veingate.hardware.camera import CameraOptions, Frame
from veingate.hardware.camera_uvc import UvcCamera
from veingate.hardware.device import DeviceError


class _RawCamera(UvcCamera):
    patience_seconds = 2  # These cameras pause to calibrate against their shutter.
    fourcc: bytes
    columns: int
    rows: tuple[int, ...]  # Of the modes that it knows. It asks for the first.
    temperatures: slice  # The rows that hold them.

    def set_exposure(self, microseconds: int) -> None:
        """A thermal sensor has none."""

    def _configure(self, options: CameraOptions) -> None:
        self._exposure_us, self._settled_at = 0, 0.0
        self._capture.set(cv2.CAP_PROP_FOURCC, int.from_bytes(self.fourcc, "little"))
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, self.columns)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self.rows[0])
        self._capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)

    def _decode(self) -> Frame:
        decoded, raw = self._capture.retrieve()
        if not decoded:
            raise self._lost()
        # OpenCV's releases shape a raw frame differently, but its bytes are the same.
        if raw.nbytes not in [2 * rows * self.columns for rows in self.rows]:
            raise DeviceError(
                f"The camera {self._device} sends frames of {raw.nbytes} bytes, which this driver "
                "does not know. Check `driver` and `device` under [camera]."
            )
        words = np.frombuffer(raw.tobytes(), "<u2").reshape(-1, self.columns)
        return Frame(words[self.temperatures], 0)


class LeptonCamera(_RawCamera):
    """A FLIR Lepton 3 or 3.5 on a PureThermal board. One mode adds two rows of telemetry."""

    fourcc, columns, rows, temperatures = b"Y16 ", 160, (120, 122), slice(120)


class InfirayCamera(_RawCamera):
    """An InfiRay or Topdon TC001. The top half of its frame is only a preview."""

    fourcc, columns, rows, temperatures = b"YUYV", 256, (384,), slice(192, None)
