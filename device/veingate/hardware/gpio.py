"""GPIO lines. Callers speak of on and closed; voltages stay in the drivers."""

from typing import Protocol

from veingate.hardware.device import DeviceError


class Output(Protocol):
    def set(self, on: bool) -> None:
        """Switch the load. Repeating a call is harmless."""

    def close(self) -> None:
        """Switch the load off and give up the line."""


class Input(Protocol):
    def is_closed(self) -> bool:
        """Whether the switch connects the line to ground."""

    def close(self) -> None:
        """Give up the line."""


class Gpio(Protocol):
    def output(self, line: int, *, active_low: bool = False) -> Output:
        """Claim a line, which is off from the first instant."""

    def input(self, line: int) -> Input:
        """Claim a line with its pull-up on."""


def open_gpio(library: str, chip: str | None) -> Gpio:
    if library != "gpiod":
        from veingate.hardware.gpio_rpi import RpiGpio

        return RpiGpio(library)
    if chip is None:
        raise DeviceError("Set `chip` under [wiring] to the label that `gpiodetect` shows.")
    from veingate.hardware.gpio_gpiod import GpiodGpio

    return GpiodGpio(chip)
