"""GPIO through the RPi.GPIO API, which rpi-lgpio and Jetson.GPIO also offer. Lines are BCM."""

from typing import Any

from veingate.hardware.device import DeviceError, driver_library


class RpiGpio:
    def __init__(self, library: str) -> None:
        self._gpio = driver_library(library, 'Install it, or set `gpio = "gpiod"` under [wiring].')
        self._gpio.setwarnings(False)

    def output(self, line: int, *, active_low: bool = False) -> "RpiOutput":
        self._claim(line, self._gpio.OUT, initial=int(active_low))
        return RpiOutput(self._gpio, line, active_low)

    def input(self, line: int) -> "RpiInput":
        self._claim(line, self._gpio.IN, pull_up_down=self._gpio.PUD_UP)
        return RpiInput(self._gpio, line)

    def _claim(self, line: int, direction: int, **settings: int) -> None:
        try:
            self._gpio.setmode(self._gpio.BCM)  # Cleaning up the last line forgets the mode.
            self._gpio.setup(line, direction, **settings)
        except Exception as error:  # Each of the three libraries has its own error types.
            raise DeviceError(
                f"Cannot claim GPIO line {line}: {error}. "
                "Check the number under [wiring]. On a Pi 5, use gpiod or rpi-lgpio."
            ) from error


class RpiOutput:
    def __init__(self, gpio: Any, line: int, active_low: bool) -> None:
        self._gpio, self._line, self._active_low = gpio, line, active_low

    def set(self, on: bool) -> None:
        self._gpio.output(self._line, int(on != self._active_low))

    def close(self) -> None:
        self.set(False)
        self._gpio.cleanup(self._line)


class RpiInput:
    def __init__(self, gpio: Any, line: int) -> None:
        self._gpio, self._line = gpio, line

    def is_closed(self) -> bool:
        return not self._gpio.input(self._line)

    def close(self) -> None:
        self._gpio.cleanup(self._line)
