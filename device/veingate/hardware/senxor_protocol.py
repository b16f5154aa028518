"""The SenXor (MI48) serial protocol: a prefix, a length, a command, a payload and a checksum."""

from typing import NamedTuple

import numpy as np

from veingate.arrays import Image

PREFIX = b"   #"
_FIELD = 4  # The prefix, the length, the command and the checksum each take this many bytes.
# A frame's payload, with and without its header, tells the sensor's rows and columns.
FRAME_SHAPES = {10240: (62, 80), 10080: (62, 80), 39680: (120, 160), 39360: (120, 160)}
_PAYLOADS = {b"GFRA": FRAME_SHAPES.keys(), b"WREG": {0}, b"RREG": {2}, b"SERR": range(17)}
_HEADS = {
    b"%04X%s" % (size + 2 * _FIELD, command): size
    for command, sizes in _PAYLOADS.items()
    for size in sizes
}


class Message(NamedTuple):
    command: bytes
    payload: bytes


def write_request(register: int, value: int) -> bytes:
    return PREFIX + b"000CWREG%02X%02XXXXX" % (register, value)


def checksum(body: bytes | bytearray) -> bytes:
    return b"%04X" % (int(np.frombuffer(body, np.uint8).sum()) % 0x10000)


def pixels(payload: bytes) -> Image:
    """Tenths of a kelvin. They come last, after any header."""
    rows, columns = FRAME_SHAPES[len(payload)]
    return np.frombuffer(payload[-2 * rows * columns :], "<u2").reshape(rows, columns)


class Parser:
    """Takes bytes in any pieces, and gives only whole, undamaged messages."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, received: bytes) -> list[Message]:
        messages: list[Message] = []
        buffer = self._buffer
        buffer += received
        while (start := buffer.find(PREFIX)) >= 0:
            del buffer[:start]
            if len(buffer) < 3 * _FIELD:
                return messages
            size = _HEADS.get(bytes(buffer[_FIELD : 3 * _FIELD]).upper())
            if size is None:
                del buffer[0]
                continue
            end = 3 * _FIELD + size
            # A message that was cut short holds the start of the next. A sum of 16 bits would
            # now and then pass the two as one, and waiting for the rest would delay a reply.
            if self._holds_a_head(end):
                del buffer[0]
            elif len(buffer) < end + _FIELD:
                return messages
            elif checksum(buffer[_FIELD:end]) == buffer[end : end + _FIELD].upper():
                command = bytes(buffer[2 * _FIELD : 3 * _FIELD]).upper()
                messages.append(Message(command, bytes(buffer[3 * _FIELD : end])))
                del buffer[: end + _FIELD]
            else:
                del buffer[0]
        del buffer[: 1 - len(PREFIX)]  # What is left may be the start of a prefix.
        return messages

    def _holds_a_head(self, end: int) -> bool:
        at = 0
        while (at := self._buffer.find(PREFIX, at + 1, end)) >= 0:
            if bytes(self._buffer[at + _FIELD : at + 3 * _FIELD]).upper() in _HEADS:
                return True
        return False
