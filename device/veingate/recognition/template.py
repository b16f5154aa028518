"""A description of one hand, and its stored form."""

import struct
import zlib
from dataclasses import dataclass, field

from veingate.errors import VeingateError

_HEADER = struct.Struct("<4s8sI")  # Format, kind, and a checksum of what follows.
_FORMAT = b"VGT1"


@dataclass(frozen=True)
class Template:
    kind: str  # Of the bundle that made it.
    features: bytes = field(repr=False)  # Only that bundle's matcher can read them.

    def __bytes__(self) -> bytes:
        header = _HEADER.pack(_FORMAT, bytes.fromhex(self.kind), zlib.crc32(self.features))
        return header + self.features

    @classmethod
    def parse(cls, stored: bytes) -> "Template":
        if not isinstance(stored, bytes | bytearray | memoryview):
            raise VeingateError(f"A stored template is bytes, not {type(stored).__name__}.")
        if len(stored) < _HEADER.size or stored[: len(_FORMAT)] != _FORMAT:
            raise VeingateError("These bytes are not a veingate template.")
        _, kind, checksum = _HEADER.unpack_from(stored)
        features = bytes(stored[_HEADER.size :])
        if zlib.crc32(features) != checksum:
            raise VeingateError("The template is damaged or cut off. Enrol the hand again.")
        return cls(kind.hex(), features)
