"""Cuts maps into blocks, so that one int8 product compares many blocks at many shifts."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

from veingate.arrays import Image

ZERO = 64  # The product's first factor is unsigned, with this for zero.


@dataclass(frozen=True)
class Blocks:
    side: int  # Samples along a block's edge.
    reach: int  # The greatest shift, in cells.

    @property
    def shifts(self) -> int:
        return 2 * self.reach + 1

    def cut(self, maps: Image) -> Image:
        """From ... × rows × columns × channels to ... × blocks × values."""
        *lead, rows, columns, channels = maps.shape
        split = maps.reshape(*lead, rows // self.side, self.side, columns // self.side, -1)
        return split.swapaxes(-3, -2).reshape(*lead, -1, self.side**2 * channels)

    def windows(self, cells: Image, gap: int = 1) -> Image:
        """Blocks × shifts down × shifts across × values. A block samples every `gap`-th cell."""
        rows, columns, channels = cells.shape
        reach, side, span = self.reach, self.side, self.side * gap
        padded = np.zeros((rows + 2 * reach, columns + 2 * reach, channels), cells.dtype)
        padded[reach:-reach, reach:-reach] = cells
        # Copying strips first makes the large copy one of long runs, which is three times faster.
        row, cell, _ = padded.strides
        shape = (columns // span, self.shifts, len(padded), side, channels)
        strips = as_strided(padded, shape, (span * cell, cell, row, gap * cell, 1)).copy()
        block, across, row, _, _ = strips.strides
        grid = (rows // span, columns // span)
        windows = as_strided(
            strips,
            (*grid, self.shifts, self.shifts, side, side * channels),
            (span * row, block, row, across, gap * row, 1),
        )
        return windows.reshape(grid[0] * grid[1], self.shifts, self.shifts, -1)
