"""Cuts rotated and scaled views out of a frame."""

import math

import cv2
import numpy as np

from veingate.arrays import Floats, Image


def square(centre: Floats, down: Floats, side_px: int) -> Floats:
    """The affine map to the frame from a square whose top-to-bottom edge is the vector `down`."""
    axes = np.array([[down[1], down[0]], [-down[0], down[1]]]) / side_px
    return np.column_stack([axes, centre - axes.sum(1) * (side_px - 1) / 2])


def corners(view: Floats, shape: tuple[int, int]) -> Floats:
    """Where a view's corners lie in the frame, clockwise from its top left."""
    bottom, right = shape[0] - 1, shape[1] - 1
    own = np.array([[0, 0, 1], [right, 0, 1], [right, bottom, 1], [0, bottom, 1]], float)
    return np.asarray(own @ view.T, np.float32)


class Pyramid:
    """An 8-bit frame and its halvings, which all of its views share."""

    def __init__(self, frame: Image) -> None:
        self.shape: tuple[int, ...] = frame.shape
        self._levels = [frame]

    def cut(self, view: Floats, shape: tuple[int, int], border: int = 0) -> Image:
        """Sample a view without aliasing. `border` is OpenCV's rule for beyond the frame."""
        (a, b, x), (c, d, y) = view.tolist()
        step, level = min(math.hypot(a, c), math.hypot(b, d)), 0
        while step > 1.9 * 2**level and min(self.shape) >> level > 1:
            level += 1
        shift = (2**level - 1) / 2
        scaled = np.array([[a, b, x - shift], [c, d, y - shift]]) / 2**level
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self._level(level), scaled, shape[::-1], None, flags, border)

    def _level(self, level: int) -> Image:
        while len(self._levels) <= level:
            last = self._levels[-1]
            # Halving has a fast path that no other ratio has.
            even = last[: last.shape[0] & ~1, : last.shape[1] & ~1]
            self._levels.append(cv2.resize(even, None, None, 0.5, 0.5, cv2.INTER_AREA))
        return self._levels[level]
