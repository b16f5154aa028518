"""Learns the marks on a camera's window, and divides them out of later frames.

A mark looks the same on every hand, so it makes strangers alike. Hands move and marks do not:
what stays at one pixel while many hands pass is a mark.
"""

import io
import zipfile

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.errors import VeingateError
from veingate.recognition.images import eight_bit
from veingate.recognition.sighting import Sighting

_WIDTH = 320  # The field's, whatever the frame's.
_MEMORY = 60  # Placements. Older ones fade, so that a cleaned window is forgotten.
_LEAST_PLACEMENTS = 16
_LEAST_MOVE = 0.05  # Of the crop's width. A hand seen twice in one place would pass for a mark.
_CERTAINTY = 4.0  # Standard errors from nothing.
_LEAST_DEPTH = 0.01  # The part of the light that a mark must take to matter.
_DIRTY_DEPTH = 0.04
_DIRTY_AREA = 0.02  # Of the area where hands are seen.


class FlatField:
    _boxes: Floats  # Of the latest placements.
    _count: Floats  # For each pixel: how many placements covered it, and their statistics.
    _mean: Floats
    _variance: Floats

    def __init__(self) -> None:
        self._reset((0, 0))

    @property
    def dirty(self) -> bool:
        """The marks are deep and wide enough that somebody should clean the window."""
        deep = np.count_nonzero(np.abs(self._marks) > _DIRTY_DEPTH)
        return bool(deep > _DIRTY_AREA * np.count_nonzero(self._count >= _LEAST_PLACEMENTS))

    def learn(self, frame: Image, sighting: Sighting) -> None:
        """Take one uncorrected frame of a presentation."""
        if sighting.reason is not None or not len(sighting.box):
            return
        if frame.shape != self._frame_shape:
            self._reset(frame.shape)
        box = sighting.box
        moves = np.abs(self._boxes - box).max((1, 2))
        if (moves < _LEAST_MOVE * np.hypot(*(box[1] - box[0]))).any():
            return
        self._boxes = np.concatenate([self._boxes[-_MEMORY:], box[None]])

        covered = np.zeros(self._count.shape, np.float32)
        cv2.fillConvexPoly(covered, np.round(box * _WIDTH / frame.shape[1]).astype(np.int32), 1)
        self._count = np.minimum(self._count + covered, _MEMORY)
        weight = covered / np.maximum(self._count, 1)
        surprise = self._detail(frame) - self._mean
        self._mean += weight * surprise
        self._variance = (1 - weight) * (self._variance + weight * surprise**2)
        self._find_marks()

    def correct(self, frame: Image) -> Image:
        if frame.shape != self._frame_shape or self._energy == 0:
            return frame
        # The window may have been cleaned since, and correcting then would draw the marks anew.
        presence = float(np.vdot(self._detail(frame), self._marks)) / self._energy
        if presence < 0.5:
            return frame
        gain = cv2.resize(np.exp(-min(presence, 1.0) * self._marks), frame.shape[::-1])
        return cv2.multiply(eight_bit(frame), gain, dtype=cv2.CV_8U)

    def __bytes__(self) -> bytes:
        """Keeps the marks and their statistics alone: elsewhere the mean is a blur of hands."""
        stored, marked = io.BytesIO(), self._marks != 0
        layers = np.stack([self._count, self._mean * marked, self._variance * marked])
        np.savez_compressed(stored, frame_shape=self._frame_shape, boxes=self._boxes, layers=layers)
        return stored.getvalue()

    @classmethod
    def load(cls, stored: bytes) -> "FlatField":
        field = cls()
        try:
            with np.load(io.BytesIO(stored)) as saved:
                field._frame_shape = tuple(saved["frame_shape"].tolist())
                field._boxes = saved["boxes"]
                field._count, field._mean, field._variance = saved["layers"]
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise VeingateError(f"The camera's flat field is damaged: {error}.") from None
        field._find_marks()
        return field

    def _reset(self, frame_shape: tuple[int, ...]) -> None:
        self._frame_shape = frame_shape
        rows = max(1, round(_WIDTH * frame_shape[0] / max(frame_shape[1], 1)))
        self._count, self._mean, self._variance = np.zeros((3, rows, _WIDTH), np.float32)
        self._boxes = np.empty((0, 4, 2), np.float32)
        self._find_marks()

    def _detail(self, frame: Image) -> Floats:
        small = cv2.resize(eight_bit(frame), self._count.shape[::-1], interpolation=cv2.INTER_AREA)
        levels = cv2.log(small.astype(np.float32) + 4)
        detail = levels - cv2.blur(levels, (17, 17))
        detail -= cv2.blur(detail, (17, 17))  # One pass would leave the dome that all hands have.
        return np.asarray(np.clip(detail, -0.7, 0.7))

    def _find_marks(self) -> None:
        error = np.sqrt(self._variance / np.maximum(self._count, 1))
        sure = np.abs(self._mean) > np.maximum(_CERTAINTY * error, _LEAST_DEPTH)
        seen = self._count >= _LEAST_PLACEMENTS
        self._marks = self._mean * (sure & seen)
        # A few chance specks are better left: correcting them would put them on every hand.
        if np.vdot(self._marks, self._marks) < _LEAST_DEPTH**2 * max(int(seen.sum()), 1000):
            self._marks[:] = 0
        self._energy = float(np.vdot(self._marks, self._marks))
