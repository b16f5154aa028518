"""Raspberry Pi camera modules, through picamera2."""

import concurrent.futures
from typing import Any

from veingate.hardware.camera import CameraOptions, Frame
from veingate.hardware.device import DeviceError, driver_library

INSTALL = "Run `apt install python3-picamera2`, and make the venv with --system-site-packages."
WAIT_SECONDS = 0.5
MANUAL_FOCUS = 0


class PiCamera:
    def __init__(self, options: CameraOptions) -> None:
        picamera = driver_library("picamera2", INSTALL).Picamera2
        libcamera = driver_library("libcamera", INSTALL)
        self._width, self._height = options.width, options.height
        self._job: Any = None
        self._camera: Any = None
        try:
            tuning = picamera.load_tuning_file(options.tuning) if options.tuning else None
            self._camera = picamera(tuning=tuning)
            self._start(options, libcamera)
        except (RuntimeError, IndexError, OSError) as error:
            if self._camera is not None:
                self._camera.close()
            raise DeviceError(
                f"Cannot start the Pi camera: {error}. Reseat the ribbon cable, check `tuning` "
                "under [camera], and see whether `rpicam-hello --list-cameras` finds it."
            ) from error

    def _start(self, options: CameraOptions, libcamera: Any) -> None:
        wanted: dict[str, float] = {"ExposureTime": options.exposure_us, "AnalogueGain": 1.0}
        if options.lens_position is not None:
            wanted |= {"AfMode": MANUAL_FOCUS, "LensPosition": options.lens_position}
        offered = self._camera.camera_controls
        configuration = self._camera.create_video_configuration(
            main={"format": "YUV420", "size": (options.width, options.height)},
            colour_space=libcamera.ColorSpace.Sycc(),  # Full range: black is 0, not 16.
            buffer_count=4,
            queue=False,
            controls={name: value for name, value in wanted.items() if name in offered},
        )
        self._camera.configure(configuration)
        self._camera.start()

    def read(self, after: float) -> Frame | None:
        # A job that timed out stays queued in picamera2, so wait for it and add no second one.
        if self._job is None:
            self._job = self._camera.capture_request(wait=False, flush=int(after * 1e9))
        try:
            request = self._camera.wait(self._job, timeout=WAIT_SECONDS)
        except concurrent.futures.TimeoutError:
            return None
        self._job = None
        try:
            # The luma plane comes first, with padding at the end of each row.
            pixels = request.make_array("main")[: self._height, : self._width].copy()
            return Frame(pixels, int(request.get_metadata()["ExposureTime"]))
        finally:
            request.release()

    def set_exposure(self, microseconds: int) -> None:
        self._camera.set_controls({"ExposureTime": microseconds})

    def close(self) -> None:
        self._camera.cancel_all_and_flush()
        self._camera.stop()
        self._camera.close()
