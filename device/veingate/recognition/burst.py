"""Makes one good picture of the many frames that a door sees of a hand."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from veingate.recognition.sighting import Sighting

_MOST_FRAMES = 8
_SAME_POSE = 0.04  # Of the crop's width: how far its corners may move in the frame.
_NEARLY_AS_SHARP = 0.8


class Burst:
    """The latest usable frames, in an unbroken run, so that they all show one hand."""

    def __init__(self) -> None:
        self._sightings: deque[Sighting] = deque(maxlen=_MOST_FRAMES)

    def add(self, sighting: Sighting) -> None:
        self._sightings.append(sighting)

    def clear(self) -> None:
        self._sightings.clear()

    @property
    def best(self) -> Sighting:
        return max(reversed(self._sightings), key=_merit)

    def take(self) -> Sighting:
        """The best frame, averaged with those of the same pose to lessen noise. Starts afresh."""
        best = self.best
        crops = [each.crop for each in self._sightings if _is_twin(each, best)]
        self.clear()
        if len(crops) < 2:
            return best
        return replace(best, crop=np.rint(np.mean(crops, 0, np.float32)).astype(np.uint8))


def _merit(sighting: Sighting) -> tuple[bool, float]:
    return sighting.doubt is None, sighting.sharpness * math.cos(math.radians(sighting.tilt))


def _is_twin(sighting: Sighting, best: Sighting) -> bool:
    """Only vein crops are averaged: a thermal hand is measured by its outline."""
    if best.frame is None or sighting.sharpness < _NEARLY_AS_SHARP * best.sharpness:
        return False
    width = math.dist(best.box[0], best.box[1])
    return bool(np.abs(sighting.box - best.box).max() <= _SAME_POSE * width)
