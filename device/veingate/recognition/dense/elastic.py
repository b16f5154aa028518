"""Elastic matching: one shift common to the whole map, from which each block may slip."""

from collections.abc import Sequence

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.bundle import Search
from veingate.recognition.dense.blocks import ZERO, Blocks
from veingate.recognition.dense.describer import UNIT
from veingate.recognition.dense.features import Features
from veingate.recognition.network import Network

_BLOCK_SIDE = 8
_AT_ONCE = 32  # Candidates. More would outgrow the cache.
_WINDOW_RADIUS = 1.7  # Cells over which a mark still matches itself.
_NOWHERE = np.array([[0, 0, 1e4], [0, 0, 1e4]], np.float32)  # Beyond every shift.
import os

_G = float(os.environ.get("G", 0.5))


class Elastic:
    def __init__(self, product: Network, search: Search) -> None:
        self._product = product
        self._search = search
        self._blocks = Blocks(_BLOCK_SIDE, search.reach)
        self._slip_area = np.ones((2 * search.slip + 1,) * 2, np.uint8)

    def match(self, probes: Sequence[Features], candidates: Sequence[Features]) -> Floats:
        """The likeness of each probe to each candidate."""
        centres = self._blocks.centres(candidates[0].fine.shape)
        batches = []
        for start in range(0, len(candidates), _AT_ONCE):
            batch = candidates[start : start + _AT_ONCE]
            blocks = self._blocks.cut(np.array([each.fine for each in batch]))
            pixels = _moved(np.array([each.placing for each in batch]), centres)
            batches.append((blocks.transpose(1, 2, 0).copy(), pixels))

        table = []
        for probe in probes:
            windows = self._blocks.windows(probe.fine, zero=ZERO)
            to_probe = cv2.invertAffineTransform(probe.placing) if probe.placing.any() else _NOWHERE
            row = [
                self._likeness(self._product(windows, blocks), _moved(to_probe, pixels) - centres)
                for blocks, pixels in batches
            ]
            table.append(np.concatenate(row))
        return np.array(table)

    def _likeness(self, sums: Image, same_pixels: Floats) -> Floats:
        """`sums` is blocks × shifts × candidates. `same_pixels` is candidates × (x, y) × blocks:
        the shift at which both blocks were seen through the same spot of the window."""
        count, (rows, columns), slip = len(sums), self._blocks.shifts, self._search.slip
        volume = sums.astype(np.float32)
        # Blurred or streaky pictures agree more at every shift, so chance is measured pair by pair.
        chance = np.sqrt(np.einsum("bsc,bsc->c", volume, volume) / (count * rows * columns)) + 1
        volume = volume.reshape(count, rows, columns, -1)

        # A smudge matches itself exactly there, whoever's hand is behind it.
        x, y = same_pixels.transpose(1, 2, 0)
        down, across = self._search.window_discount * _bump(y, rows), _bump(x, columns)
        volume *= 1 - down[:, :, None] * across[:, None]

        slipped = cv2.dilate(volume.reshape(count * rows, columns, -1), self._slip_area)
        common = slipped.reshape(volume.shape)[:, slip:-slip, slip:-slip].sum(0)
        perfect = (_BLOCK_SIDE * UNIT) ** 2
        return np.asarray(common.max((0, 1)) / (count * perfect * (chance / perfect / 0.065) ** _G))


def _moved(affine: Floats, points: Floats) -> Floats:
    return np.asarray(affine[..., :2] @ points + affine[..., 2:])


def _bump(middles: Floats, shifts: int) -> Floats:
    """Blocks × shifts × candidates: about 1 near each middle, and 0 away from it."""
    steps = np.arange(shifts, dtype=np.float32)[:, None] - shifts // 2
    squares = np.square((steps - middles[:, None]) / _WINDOW_RADIUS)
    return np.asarray(np.exp(-np.square(np.minimum(squares, 5))))
