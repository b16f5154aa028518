"""Searches enrolled vectors with one matrix product."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.calibration import Calibration

_KEPT = 5
_LEAST_DISTANCE = 1e-4  # Anything finer is rounding.


def closeness(rows: Floats, columns: Floats, ways_up: int) -> Floats:
    """Minus the logarithm of the cosine distance, for every pair of unit vectors.

    A cosine stops at 1, where a weak model's strangers pile up. This has a tail to extrapolate.
    """
    # A half turn swaps the two halves of a vector.
    turns = range(0, columns.shape[1], columns.shape[1] // ways_up)
    cosines = np.max([rows @ np.roll(columns, turn, 1).T for turn in turns], 0)
    return np.asarray(-np.log10(np.maximum(1 - cosines, _LEAST_DISTANCE)))


class VectorIndex:
    """A row for each sample. The last row fills the place of a removed one."""

    def __init__(
        self, vectors: Callable[[Sequence[bytes]], Floats], ways_up: int, calibration: Calibration
    ) -> None:
        self._vectors, self._ways_up, self._calibration = vectors, ways_up, calibration
        self._matrix: Floats = np.empty((0, 0), np.float32)
        self._labels: list[str] = []  # Of each row in use.
        self._rows: dict[str, set[int]] = {}

    def add(self, label: str, samples: Sequence[bytes]) -> None:
        vectors = self._vectors(samples)
        start, end = len(self._labels), len(self._labels) + len(vectors)
        if not start:
            self._matrix = np.zeros(vectors.shape, np.float32)
        elif end > len(self._matrix):
            self._matrix = np.pad(self._matrix, [(0, end // 2 + len(vectors)), (0, 0)])
        self._matrix[start:end] = vectors
        self._labels += [label] * len(vectors)
        self._rows[label] = set(range(start, end))

    def remove(self, label: str) -> None:
        for row in sorted(self._rows.pop(label), reverse=True):
            moved, last = self._labels.pop(), len(self._labels)
            if row != last:
                self._matrix[row], self._labels[row] = self._matrix[last], moved
                self._rows[moved] ^= {last, row}
            self._matrix[last] = 0  # An erased person leaves nothing behind.

    def score(self, label: str, probe: bytes) -> float:
        return self._score(label, self._vectors([probe]))

    def nearest(self, probe: bytes) -> dict[str, float]:
        vector, used = self._vectors([probe]), self._matrix[: len(self._labels)]
        evidence = closeness(used, vector.astype(np.float32), self._ways_up)[:, 0]
        labels: dict[str, None] = {}
        for row in np.argsort(-evidence):
            labels[self._labels[row]] = None
            if len(labels) == _KEPT:
                break
        return {label: self._score(label, vector) for label in labels}

    def _score(self, label: str, vector: Floats) -> float:
        samples = self._matrix[list(self._rows[label])]
        best = float(closeness(samples, vector, self._ways_up).max())
        # Every sample is one more chance for a stranger.
        return max(0.0, self._calibration.score(best) - math.log10(len(samples)))
