"""Turns and rescales the maps of crops that were cut by some other rule than the door's."""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from veingate.arrays import Floats, Image
from veingate.recognition.dense.describer import describe
from veingate.recognition.dense.features import FineMap
from veingate.recognition.network import Network

# Scale, degrees, and a weight that leaves strangers a little less alike than with no warp.
# Each is followed by its inverse, which a comparison made in both directions does not need.
WARPS = {
    "palm": ((0.82, 0, 0.905), (1.22, 0, 1.07), (1, 18, 1.03), (1, -18, 1.03)),
    "finger": (),
}
_LESSONS = 12
_RIM = 8  # The part of a map's side that a warp may leave empty is one in so many.


class Warp:
    """Moving the cells is not enough, since a cell's values depend on the direction of its lines.

    So a small filter follows, fitted to what the describer makes of warped noise.
    """

    def __init__(
        self,
        describer: Network,
        shape: tuple[int, int],
        scale: float,
        degrees: float,
        weight: float,
    ) -> None:
        self.weight = weight
        self._describer, self._shape, self._scale, self._degrees = describer, shape, scale, degrees

    def fine(self, fine: FineMap) -> FineMap:
        return replace(fine, cells=self._filtered(fine.cells, self._filters[0]))

    def coarse(self, cells: Image) -> Image:
        return self._filtered(cells, self._filters[1])

    def _filtered(self, cells: Image, fitted: Floats) -> Image:
        return np.asarray(np.rint(self._neighbourhoods(cells) @ fitted).clip(-63, 63), np.int8)

    @cached_property
    def _filters(self) -> list[Floats]:
        noise = np.random.default_rng(0).normal(128, 60, (_LESSONS, *self._shape))
        crops = [cv2.GaussianBlur(each, (0, 0), 2).astype(np.uint8) for each in noise]
        before = [describe(self._describer, crop) for crop in crops]
        after = [describe(self._describer, self._moved(c, cv2.BORDER_REPLICATE)) for c in crops]
        return [
            _fit([self._neighbourhoods(maps[at]) for maps in before], [maps[at] for maps in after])
            for at in (0, 1)
        ]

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


def _fit(before: list[Floats], after: list[Floats]) -> Floats:
    """Least squares, scaled up so that the result is as strong as the maps that it stands for."""
    rim = len(after[0]) // _RIM
    known, wanted = (
        np.array(maps, float)[:, rim:-rim, rim:-rim].reshape(-1, maps[0].shape[2])
        for maps in (before, after)
    )
    fitted = np.linalg.solve(known.T @ known + np.eye(known.shape[1]), known.T @ wanted)
    gain = np.linalg.norm(wanted) / (np.linalg.norm(known @ fitted) + 1e-9)
    return np.asarray(gain * fitted, np.float32)
