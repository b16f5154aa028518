"""Meridian SenXor thermal cameras, which are USB serial devices."""

import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from veingate.hardware import senxor_protocol as protocol
from veingate.hardware.camera import CameraOptions, Frame
from veingate.hardware.device import DeviceError

MODE, STOP, STREAM = 0xB1, 0x00, 0x02
UNITS, TENTHS_OF_A_KELVIN = 0x31, 0x00
TEMPORAL_FILTER, OFF = 0xD0, 0x00  # It would smear a moving hand's outline.
PATIENCE_SECONDS = 0.7
_POLL_SECONDS = 0.05
_FRESH_SECONDS = 0.15  # After a longer pause in reading, what has queued up is stale.


class SenxorCamera:
    def __init__(self, options: CameraOptions) -> None:
        self._device = str(options.device)
        self._parser = protocol.Parser()
        self._read_at = float("-inf")
        try:
            self._port = serial.Serial(
                self._device, 115200, timeout=_POLL_SECONDS, write_timeout=1, exclusive=True
            )
        except (OSError, termios.error) as error:
            raise DeviceError(
                f"Cannot open the camera {self._device}. Plug it in, check `device` under "
                "[camera] against /dev/serial/by-id, and add this user to the dialout group."
            ) from error
        try:
            # An earlier process may have left it streaming.
            for setting in (MODE, STOP), (UNITS, TENTHS_OF_A_KELVIN), (TEMPORAL_FILTER, OFF):
                self._write(*setting)
            self._write(MODE, STREAM)
        except DeviceError:
            self._port.close()
            raise

    def read(self, after: float) -> Frame | None:
        with self._plugged_in():
            # Frames carry no time that this computer knows, so stale ones go unread.
            if after - self._read_at > _FRESH_SECONDS:
                self._skip_backlog()
            payload = self._await(b"GFRA")
        self._read_at = time.monotonic()
        return None if payload is None else Frame(protocol.pixels(payload), 0)

    def set_exposure(self, microseconds: int) -> None:
        """A thermal sensor has none."""

    def close(self) -> None:
        with suppress(OSError, termios.error):
            self._port.write(protocol.write_request(MODE, STOP))
        self._port.close()

    def _skip_backlog(self) -> None:
        """The camera may hold one more frame, which flushing the port alone would let by."""
        self._port.reset_input_buffer()
        self._parser = protocol.Parser()
        self._await(b"GFRA")

    def _write(self, register: int, value: int) -> None:
        with self._plugged_in():
            self._port.write(protocol.write_request(register, value))
            if self._await(b"WREG") is None:
                raise DeviceError(
                    f"{self._device} does not answer as a SenXor camera. Check `device` and "
                    "`driver` under [camera]."
                )

    def _await(self, command: bytes) -> bytes | None:
        """The payload of the latest such message, once there is one and nothing more waits."""
        payload, give_up_at = None, time.monotonic() + PATIENCE_SECONDS
        while (payload is None or self._port.in_waiting) and time.monotonic() < give_up_at:
            for message in self._parser.feed(self._port.read(self._port.in_waiting or 1)):
                if message.command == b"SERR":
                    raise DeviceError(f"The camera {self._device} finds no sensor. Reseat it.")
                if message.command == command:
                    payload = message.payload
        return payload

    @contextmanager
    def _plugged_in(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            raise DeviceError(f"The camera {self._device} is gone. Check its cable.") from error
