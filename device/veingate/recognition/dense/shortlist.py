"""Picks the few hands worth an elastic match: by a sketch of each, then by whole coarse maps."""

from collections.abc import Iterable

import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.dense.blocks import ZERO, Blocks
from veingate.recognition.dense.describer import COARSE_CHANNELS
from veingate.recognition.dense.whitening import quantized
from veingate.recognition.network import Network

Key = tuple[str, bool]  # A label, and whether its samples are turned upside down.

KEPT = 4
SKETCHES_KEPT, LEAST_SKETCHES_KEPT = 0.025, 32  # A fraction, and a count.
_BLOCK_SIDE = 4
_GAP = 2  # The probe keeps every cell, so a sketch needs only every second one.
_LINES = slice(COARSE_CHANNELS // 2)  # These channels tell more than those of the edges.
_PAGE = 512  # Rows in one product, so that its result stays in the cache.


class Shortlist:
    """One row for each key: the sum of its samples' coarse maps."""

    def __init__(self, product: Network, reach: tuple[int, int]) -> None:
        self._product = product
        self._blocks = Blocks(_BLOCK_SIDE, reach)
        self._sketches: list[Image] = []  # Pages of blocks × rows × values.
        self._maps: dict[Key, Image] = {}  # Blocks × values.
        self._keys: list[Key] = []
        self._rows: dict[Key, int] = {}

    def add(self, key: Key, maps: Image) -> None:
        summed = maps.sum(0, np.float32)
        sketch = self._stored(summed[::_GAP, ::_GAP, _LINES].copy())
        page, place = divmod(len(self._keys), _PAGE)
        if page == len(self._sketches):
            self._sketches.append(np.zeros((len(sketch), _PAGE, sketch.shape[1]), np.uint8))
        self._sketches[page][:, place] = sketch
        self._maps[key], self._rows[key] = self._stored(summed), len(self._keys)
        self._keys.append(key)

    def remove(self, key: Key) -> None:
        """The last row fills the gap."""
        row, moved = self._rows.pop(key), self._keys.pop()
        page, place = divmod(len(self._keys), _PAGE)
        if moved != key:
            self._sketches[row // _PAGE][:, row % _PAGE] = self._sketches[page][:, place]
            self._keys[row], self._rows[moved] = moved, row
        self._sketches[page][:, place] = 0
        del self._sketches[page + (place > 0) :], self._maps[key]

    def best(self, probe: Image) -> list[Key]:
        keys = self._keys
        count = max(LEAST_SKETCHES_KEPT, round(SKETCHES_KEPT * len(keys)))
        if len(keys) > count:
            keys = _top(keys, self.sketch_merits(probe), count)
        return _top(keys, self.map_merits(probe, keys), KEPT) if len(keys) > KEPT else list(keys)

    def sketch_merits(self, probe: Image) -> Floats:
        """For every key, in the order of adding if none was removed."""
        windows = self._blocks.windows(probe[..., _LINES], _GAP)
        return self._merits(self._sketches, windows)[: len(self._keys)]

    def map_merits(self, probe: Image, keys: list[Key]) -> Floats:
        maps = [self._maps[key] for key in keys]
        pages = [maps[at : at + _PAGE // 8] for at in range(0, len(maps), _PAGE // 8)]
        stacked = (np.concatenate(page, 1).reshape(len(maps[0]), len(page), -1) for page in pages)
        return self._merits(stacked, self._blocks.windows(probe))

    def _stored(self, cells: Floats) -> Image:
        return self._blocks.cut(quantized(cells, cells.shape[2])).view(np.uint8) + np.uint8(ZERO)

    def _merits(self, pages: Iterable[Image], windows: Image) -> Floats:
        """Each block takes its own best shift, and squaring rewards one that fits very well."""
        shifted = windows.swapaxes(1, 2).copy()
        peaks = [self._product(page, shifted).swapaxes(1, 2).copy().max(1) for page in pages]
        merits = np.square(np.maximum(np.concatenate(peaks, 1), 0), dtype=np.float32)
        return np.asarray(merits.sum(0))


def _top(keys: list[Key], merits: Floats, count: int) -> list[Key]:
    return [keys[at] for at in np.argpartition(merits, -count)[-count:].tolist()]
