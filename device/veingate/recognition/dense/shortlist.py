"""Picks the few hands worth an elastic match, by their coarse maps."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Image
from veingate.recognition.dense.blocks import ZERO, Blocks
from veingate.recognition.dense.describer import quantized
from veingate.recognition.network import Network

_BLOCKS = Blocks(side=4, reach=2)
_GAP = 2  # The probe keeps every cell, so an enrolled hand needs only every second one.
_PAGE = 512  # Hands in one product, so that its result stays in the cache.


class Shortlist:
    """One row for each hand: the sum of its samples' coarse maps."""

    def __init__(self, product: Network) -> None:
        self._product = product
        self._pages: list[Image] = []  # Blocks × hands × values.
        self._labels: list[str] = []
        self._rows: dict[str, int] = {}

    def add(self, label: str, maps: Sequence[Image]) -> None:
        summed = np.sum([each[::_GAP, ::_GAP] for each in maps], 0, np.float32)
        blocks = _BLOCKS.cut(quantized(summed)) + ZERO
        page, place = divmod(len(self._labels), _PAGE)
        if page == len(self._pages):
            self._pages.append(np.zeros((len(blocks), _PAGE, blocks.shape[1]), np.uint8))
        self._pages[page][:, place] = blocks
        self._rows[label] = len(self._labels)
        self._labels.append(label)

    def remove(self, label: str) -> None:
        """The last row fills the gap."""
        row, moved = self._rows.pop(label), self._labels.pop()
        page, place = divmod(len(self._labels), _PAGE)
        if moved != label:
            self._pages[row // _PAGE][:, row % _PAGE] = self._pages[page][:, place]
            self._labels[row], self._rows[moved] = moved, row
        self._pages[page][:, place] = 0
        del self._pages[page + (place > 0) :]

    def best(self, probe: Image, count: int) -> list[str]:
        if count >= len(self._labels):
            return list(self._labels)
        windows = _BLOCKS.windows(probe, _GAP)
        shifted = windows.reshape(len(windows), -1, windows.shape[-1]).swapaxes(1, 2).copy()
        # Each block takes its own best shift, and squaring rewards one that fits very well.
        peaks = np.hstack(
            [self._product(page, shifted).swapaxes(1, 2).copy().max(1) for page in self._pages]
        )
        merit = np.square(np.maximum(peaks[:, : len(self._labels)], 0), dtype=np.float32).sum(0)
        return [self._labels[row] for row in np.argpartition(merit, -count)[-count:]]
