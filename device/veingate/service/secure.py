"""The stop hook: `python -m veingate.service.secure WIRING.json` switches every output off.

A Pi keeps a line at its level when its owner dies. The supervisor notes the wiring in effect,
because veingate.toml may have been edited since.
"""

import sys
from pathlib import Path

import msgspec

from veingate.hardware.gpio import open_gpio
from veingate.service.pins import Pins
from veingate.site.door_settings import OUTPUTS, WiringSettings


def switch_off(wiring: WiringSettings, outputs: tuple[str, ...] = OUTPUTS) -> None:
    gpio = open_gpio(wiring.gpio, wiring.chip)
    for name in outputs:  # One by one, the relay first, so that a busy LED line cannot stop it.
        Pins(gpio, wiring, (name,)).close()


if __name__ == "__main__":
    note = Path(sys.argv[1])
    if note.exists():  # If not, the door stopped before it drove any line.
        switch_off(msgspec.json.decode(note.read_bytes(), type=WiringSettings))
