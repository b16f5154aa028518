"""A USB keypad, or a card reader that types the card's number, read as a Linux input device."""

import fcntl
import os
import struct
from typing import Protocol

from veingate.hardware.device import DeviceError

# From linux/input.h and linux/input-event-codes.h.
INPUT_EVENT = struct.Struct("llHHi")
EVIOCGRAB = 0x40044590
EV_KEY, PRESSED = 1, 1
KEYS = {
    **dict(zip(range(2, 12), "1234567890", strict=True)),
    **dict(zip((82, 79, 80, 81, 75, 76, 77, 71, 72, 73), "0123456789", strict=True)),
    **dict(zip((30, 48, 46, 32, 18, 33), "ABCDEF", strict=True)),
    **dict.fromkeys((28, 96), "\n"),  # Both Enter keys.
    **dict.fromkeys((1, 55), "\x1b"),  # Escape and *.
    14: "\b",
}


class Keypad(Protocol):
    def read(self) -> str:
        """The keys pressed since the last call. Never waits; raises DeviceError if unplugged."""

    def close(self) -> None:
        """Give up the device."""


class UsbKeypad:
    """Opens the device on first use, and again after it has been unplugged."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor: int | None = None

    def read(self) -> str:
        try:
            if self._descriptor is None:
                self._descriptor = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
                # Without the grab, anyone at the door could type into the login prompt.
                fcntl.ioctl(self._descriptor, EVIOCGRAB, 1)
            events = os.read(self._descriptor, INPUT_EVENT.size * 256)
        except BlockingIOError:
            return ""
        except OSError as error:
            self.close()
            raise DeviceError(
                f"Cannot read the keypad {self._path}: {error.strerror}. "
                "Plug it in, and check `keypad` under [wiring] against /dev/input/by-id."
            ) from error
        return "".join(
            KEYS.get(code, "")
            for _, _, kind, code, value in INPUT_EVENT.iter_unpack(events)
            if (kind, value) == (EV_KEY, PRESSED)
        )

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
