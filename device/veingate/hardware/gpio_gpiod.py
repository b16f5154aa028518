"""GPIO through the kernel's character device, on any board."""

from pathlib import Path
from typing import Any

from veingate.hardware.device import DeviceError, driver_library

DEVICES = Path("/dev")


class GpiodGpio:
    def __init__(self, label: str) -> None:
        self._gpiod = driver_library("gpiod", "Run `pip install 'gpiod>=2.1'`.")
        self._path = self._find(label)

    def output(self, line: int, *, active_low: bool = False) -> "GpiodOutput":
        kinds = self._gpiod.line
        request = self._claim(
            line,
            direction=kinds.Direction.OUTPUT,
            active_low=active_low,
            output_value=kinds.Value.INACTIVE,
        )
        return GpiodOutput(request, line, kinds.Value)

    def input(self, line: int) -> "GpiodInput":
        kinds = self._gpiod.line
        request = self._claim(
            line, direction=kinds.Direction.INPUT, bias=kinds.Bias.PULL_UP, active_low=True
        )
        return GpiodInput(request, line, kinds.Value)

    def _find(self, label: str) -> str:
        """Kernel updates renumber the chips, so only the label identifies one."""
        paths = {}
        for path in map(str, sorted(DEVICES.glob("gpiochip*"))):
            try:
                if self._gpiod.is_gpiochip_device(path):
                    with self._gpiod.Chip(path) as chip:
                        paths[chip.get_info().label] = path
            except OSError as error:
                raise DeviceError(
                    f"Cannot open {path}: {error.strerror}. Add this user to the gpio group."
                ) from error
        if label not in paths:
            raise DeviceError(
                f"No GPIO chip is labelled {label!r}; found {', '.join(paths) or 'none'}. "
                "Correct `chip` under [wiring]."
            )
        return paths[label]

    def _claim(self, line: int, **settings: Any) -> Any:
        config = {line: self._gpiod.LineSettings(**settings)}
        try:
            return self._gpiod.request_lines(self._path, config=config, consumer="veingate")
        except (OSError, ValueError) as error:
            raise DeviceError(
                f"Cannot claim GPIO line {line}: {error}. "
                "Check the number under [wiring], and stop whatever `gpioinfo` says holds it."
            ) from error


class GpiodOutput:
    def __init__(self, request: Any, line: int, values: Any) -> None:
        self._request, self._line, self._values = request, line, values

    def set(self, on: bool) -> None:
        self._request.set_value(self._line, self._values.ACTIVE if on else self._values.INACTIVE)

    def close(self) -> None:
        self.set(False)
        self._request.release()


class GpiodInput:
    def __init__(self, request: Any, line: int, values: Any) -> None:
        self._request, self._line, self._values = request, line, values

    def is_closed(self) -> bool:
        return bool(self._request.get_value(self._line) == self._values.ACTIVE)

    def close(self) -> None:
        self._request.release()
