"""Doubles for the door's devices."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from veingate.arrays import Image
from veingate.hardware.camera import Frame
from veingate.hardware.device import DeviceError

FRAME_SECONDS = 1 / 30
CYCLE_SECONDS = 0.5
HOOD_LEVEL = 8  # What the LEDs light up in an empty scene.
NOISE_MEAN = 2


class SimulatedGpio:
    """Lines that keep their level when their owner goes, as a Pi's do."""

    def __init__(self, on_edge: Callable[[int, bool], None] = lambda line, high: None) -> None:
        self.high: dict[int, bool] = {}
        self.claimed: set[int] = set()
        self.on_edge = on_edge

    def output(self, line: int, *, active_low: bool = False) -> "SimulatedLine":
        output = SimulatedLine(self, line, active_low)
        output.set(False)
        return output

    def input(self, line: int) -> "SimulatedLine":
        self.high.setdefault(line, True)
        return SimulatedLine(self, line, None)


class SimulatedLine:
    def __init__(self, gpio: SimulatedGpio, line: int, active_low: bool | None) -> None:
        if line in gpio.claimed:
            raise DeviceError(f"Cannot claim GPIO line {line}: it is busy.")
        gpio.claimed.add(line)
        self._gpio, self._line, self._active_low = gpio, line, active_low

    def set(self, on: bool) -> None:
        high = on != self._active_low
        if self._gpio.high.get(self._line) != high:
            self._gpio.high[self._line] = high
            self._gpio.on_edge(self._line, high)

    def is_closed(self) -> bool:
        return not self._gpio.high[self._line]

    def close(self) -> None:
        if self._active_low is not None:
            self.set(False)
        self._gpio.claimed.discard(self._line)


class SimulatedKeypad:
    def __init__(self) -> None:
        self.pending = ""

    def read(self) -> str:
        keys, self.pending = self.pending, ""
        return keys

    def close(self) -> None:
        self.pending = ""


class SimulatedCamera:
    """Shows pictures as they are at the usual exposure, with fresh noise in every frame."""

    def __init__(
        self, monotonic: Callable[[], float], leds_on: Callable[[], bool] | None, exposure_us: int
    ) -> None:
        """Without `leds_on` it is a thermal camera, with no lighting or exposure."""
        self.faults: set[str] = set()
        self.pictures: list[Image] = []
        self._monotonic, self._leds_on = monotonic, leds_on
        self._usual_us = self._exposure_us = exposure_us if leds_on else 0
        self._shown_at = 0.0
        self._empty: Image = np.full((480, 640) if leds_on else (120, 160), HOOD_LEVEL, np.uint8)
        self._exposed: dict[tuple[int, bool, bool, int], Image] = {}
        self._last: Frame | None = None
        self._random = np.random.default_rng(0)

    def open(self) -> "SimulatedCamera":
        if "camera_unplugged" in self.faults:
            raise DeviceError("The simulated camera is unplugged.")
        self._exposure_us = self._usual_us
        return self

    def show(self, pictures: list[Image]) -> None:
        """No picture is an empty scene; several take turns."""
        if self._leds_on:
            pictures = [
                picture if picture.dtype == np.uint8 else (picture // 257).astype(np.uint8)
                for picture in pictures
            ]
        if pictures:
            last = pictures[-1]
            self._empty = np.full_like(last, HOOD_LEVEL if self._leds_on else last.min())
        self.pictures, self._shown_at = pictures, self._monotonic()
        self._exposed.clear()

    def read(self, after: float) -> Frame | None:
        if "camera_unplugged" in self.faults:
            raise DeviceError("The simulated camera is unplugged.")
        if "camera_stall" in self.faults:
            return None
        if self._last is None or "camera_freeze" not in self.faults:
            scene = self._scene()
            noise = _noise(scene.size.bit_length(), scene.dtype.name)
            start = self._random.integers(noise.size - scene.size)
            pixels = cv2.add(scene, noise[start : start + scene.size].reshape(scene.shape))
            self._last = Frame(pixels, self._exposure_us)
        return self._last

    def set_exposure(self, microseconds: int) -> None:
        self._exposure_us = microseconds if self._leds_on else 0

    def close(self) -> None:
        self._exposed.clear()

    def _scene(self) -> Image:
        pictures = self.pictures or [self._empty]
        turn = int((self._monotonic() - self._shown_at) / CYCLE_SECONDS) % len(pictures)
        if self._leds_on is None:
            return pictures[turn]
        lit = self._leds_on() and "leds_dead" not in self.faults
        key = turn, lit, "daylight" in self.faults, self._exposure_us
        if key not in self._exposed:
            if len(self._exposed) >= 32:
                self._exposed.clear()
            gain = self._exposure_us / self._usual_us
            self._exposed[key] = _expose(pictures[turn], lit, "daylight" in self.faults, gain)
        return self._exposed[key]


def _expose(picture: Image, lit: bool, daylight: bool, gain: float) -> Image:
    """The picture under this light, less the mean of the noise that will be added."""
    if not (lit or daylight):
        return np.zeros_like(picture)
    levels = np.arange(256) * gain * (lit + 0.3 * daylight) - NOISE_MEAN
    if lit:
        levels[255] = 255  # What a picture has clipped, no shorter exposure brings back.
    exposed = cv2.LUT(picture, np.clip(levels.round(), 0, 255).astype(np.uint8))
    if daylight:
        haze = np.clip(np.linspace(70, 130, picture.shape[1]) * gain, 0, 255).astype(np.uint8)
        exposed = cv2.add(exposed, np.tile(haze, (picture.shape[0], 1)))
    return exposed


@cache
def _noise(bits: int, dtype: str) -> Image:
    """A long run of noise with a deviation of one level. A frame takes a random stretch of it."""
    flips = np.random.default_rng(bits).integers(16, size=2 << bits, dtype=np.uint8)
    return np.array([pattern.bit_count() for pattern in range(16)], dtype)[flips]
