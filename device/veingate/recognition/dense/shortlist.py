"""Picks the few hands worth an elastic match: by a sketch of each, then by whole coarse maps."""

from functools import reduce

import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.dense.blocks import Blocks, by_value
from veingate.recognition.dense.describer import COARSE_CHANNELS
from veingate.recognition.dense.whitening import quantized
from veingate.recognition.network import Network

Key = tuple[str, bool]  # A label, and whether its samples are turned upside down.

KEPT = 3
SKETCHES_KEPT, LEAST_SKETCHES_KEPT = 0.02, 20  # A fraction, and a count.
_OUTCLASSED = 0.5  # Of the best merit. Such a hand is no rival, however few there are.
_BLOCK_SIDE = 4
_GAP = 2  # The probe keeps every cell, so a sketch needs only every second one.
_LINES = slice(COARSE_CHANNELS // 2)  # These channels tell more than those of the edges.
_MAPS_AT_ONCE = 64
_PAGE = 512  # Rows in one product, so that its result stays in the cache.


class Shortlist:
    """One row for each key: the sum of its samples' coarse maps."""

    def __init__(self, product: Network, reach: tuple[int, int]) -> None:
        self._product = product
        self._blocks = Blocks(_BLOCK_SIDE, reach)
        self._sketches: list[Image] = []  # Pages of blocks × values × rows.
        self._maps: dict[Key, Image] = {}  # Blocks × values.
        self._keys: list[Key] = []
        self._rows: dict[Key, int] = {}

    def add(self, key: Key, maps: Image) -> None:
        summed = maps.sum(0, np.float32)
        sketch = self._stored(summed[::_GAP, ::_GAP, _LINES].copy())
        page, place = divmod(len(self._keys), _PAGE)
        if page == len(self._sketches):
            self._sketches.append(np.zeros((*sketch.shape, _PAGE), np.int8))
        self._sketches[page][..., place] = sketch
        self._maps[key] = self._stored(summed)
        self._rows[key] = len(self._keys)
        self._keys.append(key)

    def remove(self, key: Key) -> None:
        """The last row fills the gap."""
        row, moved = self._rows.pop(key), self._keys.pop()
        page, place = divmod(len(self._keys), _PAGE)
        if moved != key:
            self._sketches[row // _PAGE][..., row % _PAGE] = self._sketches[page][..., place]
            self._keys[row], self._rows[moved] = moved, row
        self._sketches[page][..., place] = 0  # An erased person leaves nothing behind.
        del self._sketches[page + (place > 0) :], self._maps[key]

    def best(self, views: list[Image]) -> list[Key]:
        """`views` are coarse maps of one probe, and a hand counts by the one that suits it."""
        keys = self._keys
        count = max(LEAST_SKETCHES_KEPT, round(SKETCHES_KEPT * len(keys)))
        if len(keys) > count:
            keys = _top(keys, self.sketch_merits(views), count)
        return _top(keys, self.map_merits(views, keys), KEPT) if len(keys) > KEPT else list(keys)

    def sketch_merits(self, views: list[Image]) -> Floats:
        """For every key, in the order of adding if none was removed."""
        windows = [self._blocks.windows(view[..., _LINES], _GAP) for view in views]
        return self._merits(windows, self._sketches)[: len(self._keys)]

    def map_merits(self, views: list[Image], keys: list[Key]) -> Floats:
        groups = (keys[at : at + _MAPS_AT_ONCE] for at in range(0, len(keys), _MAPS_AT_ONCE))
        pages = [by_value(np.array([self._maps[key] for key in group])) for group in groups]
        return self._merits([*map(self._blocks.windows, views)], pages)

    def _stored(self, cells: Floats) -> Image:
        return self._blocks.cut(quantized(cells, cells.shape[2]))

    def _merits(self, views: list[Image], pages: list[Image]) -> Floats:
        """Each block takes its own best shift, and squaring rewards one that fits very well."""
        merits = []
        for windows in views:
            peaks = np.concatenate([self._product(windows, page).max(1) for page in pages], 1)
            merit = np.square(np.maximum(peaks, 0), dtype=np.float32).sum(0)
            merits.append(merit / (merit.sum() + 1))  # A warped view agrees less with everybody.
        return np.asarray(reduce(np.maximum, merits))


def _top(keys: list[Key], merits: Floats, count: int) -> list[Key]:
    places = merits.argpartition(-count)[-count:]
    best = merits[places]
    return [keys[at] for at in places[best >= _OUTCLASSED * best.max()].tolist()]
