"""A SenXor camera on a pseudo-terminal. It shares no code with the driver."""

import os
import pty
import random
import re
import select
import threading
import tty

import numpy as np

LAYOUTS = {(62, 80): (160, 160), (120, 160): (960, 320)}  # Reserved and header bytes.


def message(command, payload=b""):
    body = f"{len(payload) + 8:04X}{command}".encode() + payload
    return b"   #" + body + f"{sum(body) & 0xFFFF:04X}".encode()


def frame_message(pixels, header=True):
    reserved, header_bytes = LAYOUTS[pixels.shape]
    return message("GFRA", bytes(reserved + header * header_bytes) + pixels.astype("<u2").tobytes())


class Emulator:
    """Streams `scene()` in pieces of any size. `spoil` may change each frame's bytes."""

    def __init__(self, scene, streaming=False):
        self.scene, self.spoil = scene, lambda sent: sent
        self.registers = {0xB1: 2 * streaming, 0x31: 1, 0xD0: 1}
        self.has_sensor = self.answers = True
        self._master, self._slave = pty.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        self.path = os.ttyname(self._slave)
        self._unplugged = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        """Pulls the plug."""
        self._unplugged.set()
        self._thread.join()

    def _serve(self):
        rng, heard, unsent = random.Random(0), b"", b""
        while not self._unplugged.is_set():
            writers = [self._master] if unsent else []
            readable, writable, _ = select.select([self._master], writers, [], 0.02)
            if readable:
                heard += os.read(self._master, 256)
                while asked := re.search(rb"   #000CWREG([0-9A-F]{2})([0-9A-F]{2})XXXX", heard):
                    heard = heard[asked.end() :]
                    self.registers[int(asked[1], 16)] = int(asked[2], 16)
                    unsent += message("WREG" if self.has_sensor else "SERR") * self.answers
            elif writable:
                piece = unsent[: rng.choice([1, 3, 7, 500, 4000, 4000])]
                unsent = unsent[os.write(self._master, piece) :]
            elif not unsent and self.registers[0xB1] & 2:
                unsent = self.spoil(frame_message(np.asarray(self.scene())))
        os.close(self._master)
        os.close(self._slave)
