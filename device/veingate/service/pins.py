"""Gives the lines of [wiring] their meaning."""

from veingate.hardware.gpio import Gpio, Input, Output
from veingate.site.door_settings import WiringSettings

# A part claims only its own outputs, and the supervisor switches them off when it dies.
OUTPUTS_OF = {"lock": ("relay",), "door": ("light", "buzzer"), "capture": ("led_850", "led_940")}
# Buttons close to ground. The other inputs are closed when all is well, so a cut wire shows.
BUTTONS = ("enroll_button", "exit_button")


class Pins:
    """Some of a door's lines, by name. One that is not wired does nothing and reads as None."""

    def __init__(
        self,
        gpio: Gpio,
        wiring: WiringSettings,
        outputs: tuple[str, ...] = (),
        inputs: tuple[str, ...] = (),
    ) -> None:
        lines = wiring.lines
        self._outputs: dict[str, Output] = {}
        self._inputs: dict[str, Input] = {}
        self._levels = dict.fromkeys(outputs, False)
        try:
            for name in filter(lines.__contains__, outputs):
                active_low = name == "relay" and wiring.relay_active == "low"
                self._outputs[name] = gpio.output(lines[name], active_low=active_low)
            for name in filter(lines.__contains__, inputs):
                self._inputs[name] = gpio.input(lines[name])
        except BaseException:
            self.close()
            raise

    def set(self, name: str, on: bool) -> None:
        if on != self._levels[name] and name in self._outputs:
            self._outputs[name].set(on)
            self._levels[name] = on

    def set_all(self, on: bool) -> None:
        for name in self._outputs:
            self.set(name, on)

    def read(self, name: str) -> bool | None:
        """Whether the button is pressed, or the loop open."""
        line = self._inputs.get(name)
        return None if line is None else line.is_closed() == (name in BUTTONS)

    def close(self) -> None:
        while self._outputs:
            self._outputs.popitem()[1].close()
        while self._inputs:
            self._inputs.popitem()[1].close()
