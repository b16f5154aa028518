"""Takes each picture as dark, lit, dark, and keeps only what our own LEDs added.

That removes daylight. It also leaves nothing of a frozen frame or of a screen's own glow.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from veingate.arrays import Image
from veingate.hardware.camera import Frame
from veingate.service.seeing.feed import Feed

THUMBNAIL = (32, 24)
DARK_LEVEL = 5  # Below this grey level, subtracting the dark frames would only add their noise.

Thumbnail = NDArray[np.float32]


class Shot(NamedTuple):
    pixels: Image
    exposure_us: int
    answer: Thumbnail  # The light of our LEDs, or the heat of the scene.
    ambient: Thumbnail  # All other light.


def thumbnail(pixels: Image) -> Thumbnail:
    """Averages 16 pixels a cell, and reads no others."""
    samples = cv2.resize(pixels, (128, 96), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(samples, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)


class Strobe:
    def __init__(
        self, feed: Feed, set_leds: Callable[[bool], None] | None, monotonic: Callable[[], float]
    ) -> None:
        """Without `set_leds`, as on a thermal door, every live frame is a shot."""
        self._feed, self._set_leds, self._monotonic = feed, set_leds, monotonic
        self._on = False
        self._switched_at = monotonic()
        self._before: tuple[Frame, Thumbnail] | None = None
        self._lit: Frame | None = None

    def step(self, now: float) -> Shot | None:
        """Read at most one frame, and return the shot if that completes one."""
        if self._set_leds is None:
            return self._unlit(now)
        self._switch(self._before is not None and self._lit is None)
        frame = self._feed.read(self._switched_at, now)
        if frame is None and self._feed.troubles:
            self._before = self._lit = None
            self._switch(False)
        elif frame is not None and self._on:
            self._lit = frame
            self._switch(False)
        elif frame is not None:
            shot = self._complete(frame)
            return None if self._feed.troubles else shot
        return None

    def _unlit(self, now: float) -> Shot | None:
        frame = self._feed.read(now, now)
        if frame is None or self._feed.repeated:
            return None
        small = thumbnail(frame.pixels)
        return Shot(frame.pixels, 0, small, np.zeros_like(small))

    def _complete(self, after: Frame) -> Shot | None:
        earlier, lit = self._before, self._lit
        self._before, self._lit = (after, thumbnail(after.pixels)), None
        if earlier is None or lit is None:
            return None
        before = earlier[0]
        if len({(frame.pixels.shape, frame.exposure_us) for frame in (before, lit, after)}) > 1:
            return None
        ambient = np.maximum(earlier[1], self._before[1])
        pixels = lit.pixels
        answer = np.maximum(thumbnail(pixels) - ambient, 0)
        if ambient.max() > DARK_LEVEL:
            pixels = cv2.subtract(pixels, cv2.max(before.pixels, after.pixels))
        return Shot(pixels, lit.exposure_us, answer, ambient)

    def _switch(self, on: bool) -> None:
        if on != self._on and self._set_leds is not None:
            self._set_leds(on)
            self._on, self._switched_at = on, self._monotonic()
