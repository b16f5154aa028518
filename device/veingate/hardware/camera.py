"""The camera Protocol, and the table of its drivers."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Each driver is a class that takes CameraOptions and raises DeviceError if it cannot open.
DRIVERS = {
    "picamera2": "veingate.hardware.camera_pi:PiCamera",
    "uvc": "veingate.hardware.camera_uvc:UvcCamera",
    "senxor": "veingate.hardware.camera_senxor:SenxorCamera",
    "lepton": "veingate.hardware.camera_uvc_thermal:LeptonCamera",
    "infiray": "veingate.hardware.camera_uvc_thermal:InfirayCamera",
}


class CameraOptions(NamedTuple):
    device: str | None = None
    width: int = 640
    height: int = 480
    exposure_us: int = 4000
    tuning: str | None = None
    lens_position: float | None = None


class Frame(NamedTuple):
    pixels: "NDArray[Any]"  # Grey: uint8, or uint16 from a thermal sensor.
    exposure_us: int  # What the sensor really used. 0 if it has no exposure.


class Camera(Protocol):
    def read(self, after: float) -> Frame | None:
        """A new frame whose exposure began after that monotonic time.

        Returns None, within about a second, if there is none yet. Raises DeviceError if the
        camera is gone.
        """

    def set_exposure(self, microseconds: int) -> None:
        """Ask for an exposure. Later frames say whether they have it."""

    def close(self) -> None:
        """Give up the device."""


def open_camera(driver: str, options: CameraOptions) -> Camera:
    opener: Callable[[CameraOptions], Camera] = resolve_name(DRIVERS[driver])
    return opener(options)
