"""Picks the few hands worth an elastic match, by their coarse maps."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Image
from veingate.recognition.dense.blocks import ZERO, Blocks
from veingate.recognition.dense.whitening import quantized
from veingate.recognition.network import Network

Key = tuple[str, bool]  # A label, and whether its samples are turned upside down.

_BLOCK_SIDE = 4
_GAP = 2  # The probe keeps every cell, so an enrolled hand needs only every second one.
_PAGE = 512  # Rows in one product, so that its result stays in the cache.


class Shortlist:
    """One row for each key: the sum of its samples' coarse maps."""

    def __init__(self, product: Network, reach: tuple[int, int]) -> None:
        self._product = product
        self._blocks = Blocks(_BLOCK_SIDE, reach)
        self._pages: list[Image] = []  # Blocks × rows × values.
        self._keys: list[Key] = []
        self._rows: dict[Key, int] = {}

    def add(self, key: Key, maps: Sequence[Image]) -> None:
        summed = np.array([each[::_GAP, ::_GAP] for each in maps], np.float32).sum(0)
        blocks = self._blocks.cut(quantized(summed)) + ZERO
        page, place = divmod(len(self._keys), _PAGE)
        if page == len(self._pages):
            self._pages.append(np.zeros((len(blocks), _PAGE, blocks.shape[1]), np.uint8))
        self._pages[page][:, place] = blocks
        self._rows[key] = len(self._keys)
        self._keys.append(key)

    def remove(self, key: Key) -> None:
        """The last row fills the gap."""
        row, moved = self._rows.pop(key), self._keys.pop()
        page, place = divmod(len(self._keys), _PAGE)
        if moved != key:
            self._pages[row // _PAGE][:, row % _PAGE] = self._pages[page][:, place]
            self._keys[row], self._rows[moved] = moved, row
        self._pages[page][:, place] = 0
        del self._pages[page + (place > 0) :]

    def best(self, probe: Image, count: int) -> list[Key]:
        if count >= len(self._keys):
            return list(self._keys)
        shifted = self._blocks.windows(probe, _GAP).swapaxes(1, 2).copy()
        # Each block takes its own best shift, and squaring rewards one that fits very well.
        peaks = np.hstack(
            [self._product(page, shifted).swapaxes(1, 2).copy().max(1) for page in self._pages]
        )
        merit = np.square(np.maximum(peaks[:, : len(self._keys)], 0), dtype=np.float32).sum(0)
        return [self._keys[row] for row in np.argpartition(merit, -count)[-count:]]
