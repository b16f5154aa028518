"""Chooses the exposure from the hand, not from the background, and judges the lighting."""

import cv2
import numpy as np
from numpy.typing import NDArray

from veingate.service.seeing.strobe import THUMBNAIL, Shot

SHORTEST_US, LONGEST_US = 100, 16_000  # Any longer, and a hand held in the air blurs.
HAND_LEVEL = 0.5
PEAK_LEVEL = 0.85
CLIPPED_LEVEL = 0.97
AMBIENT_LEVEL = 0.3  # Daylight may use this much of the range; the rest is for the hand.
LEAST_ANSWER = 1.5  # Grey levels that the LEDs add to an empty scene, off the reader's own hood.
LASTING_SECONDS = 10


def light_on_hand(shot: Shot, box: NDArray[np.float32]) -> tuple[float, float]:
    """The peak level before daylight was subtracted, and daylight's share of it, both 0 to 1."""
    cells = box / shot.pixels.shape[::-1] * THUMBNAIL
    left, top = np.clip(cells.min(axis=0), 0, np.subtract(THUMBNAIL, 1)).astype(int)
    right, bottom = np.maximum(cells.max(axis=0).astype(int), (left + 1, top + 1))
    ambient = shot.ambient[top:bottom, left:right]
    whole = np.sort(shot.answer[top:bottom, left:right] + ambient, axis=None)
    peak = whole[int(whole.size * 0.8)] / 255
    return float(peak), float(ambient.mean() / max(whole.mean(), 1))


def for_hand(exposure_us: int, level: float, peak: float) -> int:
    if peak >= CLIPPED_LEVEL:
        return _scaled(exposure_us, 0.5)
    return _scaled(exposure_us, min(HAND_LEVEL / max(level, 0.01), PEAK_LEVEL / max(peak, 0.01)))


def for_empty_scene(shot: Shot, usual_us: int) -> int:
    limit = AMBIENT_LEVEL * 255 / max(float(shot.ambient.mean()), 1)
    return usual_us if shot.exposure_us * limit >= usual_us else _scaled(shot.exposure_us, limit)


def _scaled(exposure_us: int, factor: float) -> int:
    """A change costs a shot, so small ones are not made."""
    if 0.75 < factor < 1.4:
        return exposure_us
    return round(min(max(exposure_us * min(factor, 4), SHORTEST_US), LONGEST_US))


def lighting_problem(shot: Shot, usual_us: int) -> str | None:
    if shot.ambient.mean() / 255 * usual_us / shot.exposure_us > AMBIENT_LEVEL:
        return "glare"
    answer = cv2.blur(shot.answer, (3, 3)).max()  # One cell alone is too noisy.
    return "no_illumination" if answer < LEAST_ANSWER else None


class LightingWatch:
    """A passing sunbeam is no fault; a problem that lasts is."""

    def __init__(self) -> None:
        self.fault: str | None = None
        self._problem: str | None = None
        self._since = 0.0

    def note(self, problem: str | None, now: float) -> None:
        if problem != self._problem:
            self._problem, self._since = problem, now
        self.fault = problem if now - self._since >= LASTING_SECONDS else None
