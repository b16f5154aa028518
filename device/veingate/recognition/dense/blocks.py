"""Cuts maps into blocks, so that one int8 product compares many blocks at many shifts."""

from dataclasses import dataclass

import cv2
import numpy as np

from veingate.arrays import Floats, Image

ZERO = 64  # The product's first factor is unsigned, with this for zero.


@dataclass(frozen=True)
class Blocks:
    side: int  # Samples along a block's edge.
    reach: tuple[int, int]  # The greatest shift down and across, in cells.

    @property
    def shifts(self) -> tuple[int, int]:
        return 2 * self.reach[0] + 1, 2 * self.reach[1] + 1

    def centres(self, shape: tuple[int, ...]) -> Floats:
        """(x, y) × blocks, in cells."""
        grid = np.indices((shape[0] // self.side, shape[1] // self.side), np.float32)
        return np.asarray(grid[::-1].reshape(2, -1) * self.side + (self.side - 1) / 2)

    def cut(self, maps: Image) -> Image:
        """From ... × rows × columns × channels to ... × blocks × values."""
        *lead, rows, columns, channels = maps.shape
        split = maps.reshape(*lead, rows // self.side, self.side, columns // self.side, -1)
        return split.swapaxes(-3, -2).reshape(*lead, -1, self.side**2 * channels)

    def windows(self, cells: Image, gap: int = 1) -> Image:
        """Blocks × shifts × values, as a first factor. A block samples every `gap`-th cell."""
        rows, columns, channels = cells.shape
        (down, across), side, span = self.reach, self.side, self.side * gap
        padded = np.zeros((rows + 2 * down, columns + 2 * across, channels), np.int8)
        padded[down:-down, across:-across] = cells
        padded += ZERO
        # Copying strips first makes the large copy one of long runs, which is three times faster.
        row, cell, _ = padded.strides
        grid, shifts = (rows // span, columns // span), self.shifts
        shape = (grid[1], shifts[1], len(padded), side)
        strips = np.ndarray(shape, f"V{channels}", padded, 0, (span * cell, cell, row, gap * cell))
        strips = strips.copy()
        block, shift, row, _ = strips.strides
        strides = (span * row, block, row, shift, gap * row, 1)
        windows = np.ndarray((*grid, *shifts, side, row), np.uint8, strips, 0, strides)
        return windows.reshape(grid[0] * grid[1], -1, side * side * channels)


def by_value(blocks: Image) -> Image:
    """From candidates × blocks × values to a second factor: blocks × values × candidates."""
    return cv2.transpose(blocks.reshape(len(blocks), -1)).reshape(*blocks.shape[1:], -1)
