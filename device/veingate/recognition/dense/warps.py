"""Turns and rescales a fine map, for crops that were cut by some other rule than the door's."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from veingate.arrays import Floats, Image
from veingate.recognition.dense.features import FineMap

# Scale, degrees, and a weight that leaves strangers a little less alike than with no warp.
# Each is followed by its inverse, which a comparison made in both directions does not need.
WARPS = {
    "palm": ((0.82, 0, 0.905), (1.22, 0, 1.07), (1, 18, 1.03), (1, -18, 1.03)),
    "finger": (),
}
_LESSONS = 6
_RIM = 4  # Cells, which a warp may leave empty.


class Warp:
    """Moving the cells is not enough, since a cell's values depend on the direction of its lines.

    So a small filter follows, fitted to what the describer makes of warped noise.
    """

    def __init__(
        self,
        describe: Callable[[Image], Image],
        shape: tuple[int, int],
        scale: float,
        degrees: float,
        weight: float,
    ) -> None:
        self.weight = weight
        self._describe, self._shape, self._scale, self._degrees = describe, shape, scale, degrees

    def __call__(self, fine: FineMap) -> FineMap:
        cells = np.rint(self._neighbourhoods(fine.cells) @ self._filter).clip(-63, 63)
        return replace(fine, cells=cells.astype(np.int8))

    @cached_property
    def _filter(self) -> Floats:
        noise = np.random.default_rng(0).normal(128, 60, (_LESSONS, *self._shape))
        crops = [cv2.GaussianBlur(each, (0, 0), 2).astype(np.uint8) for each in noise]
        before = [self._neighbourhoods(self._describe(crop)) for crop in crops]
        after = [self._describe(self._moved(crop, cv2.BORDER_REPLICATE)) for crop in crops]
        known, wanted = (
            np.array(maps, float)[:, _RIM:-_RIM, _RIM:-_RIM].reshape(-1, maps[0].shape[2])
            for maps in (before, after)
        )
        fitted = np.linalg.lstsq(known, wanted, rcond=1e-3)[0]
        gain = np.linalg.norm(wanted) / (np.linalg.norm(known @ fitted) + 1e-9)
        return np.asarray(gain * fitted, np.float32)

    def _neighbourhoods(self, cells: Image) -> Floats:
        moved = self._moved(cells.astype(np.float32), cv2.BORDER_CONSTANT)
        padded = cv2.copyMakeBorder(moved, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
        around = sliding_window_view(padded, (3, 3, cells.shape[2]))
        return around.reshape(*cells.shape[:2], -1)

    def _moved(self, picture: Image, border: int) -> Image:
        rows, columns = picture.shape[:2]
        move = cv2.getRotationMatrix2D(
            ((columns - 1) / 2, (rows - 1) / 2), self._degrees, self._scale
        )
        return cv2.warpAffine(picture, move, (columns, rows), borderMode=border)
