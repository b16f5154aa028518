"""A door's devices while no door is running, for `doctor` and `aim`."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from veingate.hardware.camera import Camera
from veingate.hardware.gpio import Gpio, open_gpio
from veingate.service.drivers import open_site_camera
from veingate.site.settings import Settings


class Bench(NamedTuple):
    open_gpio: Callable[[], Gpio]
    open_camera: Callable[[], Camera]
    monotonic: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep

    @classmethod
    def real(cls, settings: Settings) -> "Bench":
        return cls(
            partial(open_gpio, settings.wiring.gpio, settings.wiring.chip),
            partial(open_site_camera, settings.camera),
        )
