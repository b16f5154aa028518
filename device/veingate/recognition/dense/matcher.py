"""The dense method as a whole: describing, comparing and searching."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.bundle import Bundle
from veingate.recognition.dense.describer import describe
from veingate.recognition.dense.elastic import Elastic
from veingate.recognition.dense.features import Features, layout, placing_of
from veingate.recognition.dense.index import DenseIndex
from veingate.recognition.dense.shortlist import Shortlist
from veingate.recognition.network import Network
from veingate.recognition.sighting import Sighting


class DenseMatcher:
    def __init__(self, bundle: Bundle, threads: int, precision: str | None) -> None:
        crop, self._search = bundle.manifest.crop, bundle.manifest.search
        self._describer = Network(bundle.network("describer", precision or "int8"), threads)
        self._product = Network(bundle.network("product", "int8"), threads)
        self._layout = layout(crop.shape)
        self.elastic = Elastic(self._product, self._search)
        self.calibration = bundle.calibration
        self.ways_up = (False, True) if crop.reversible else (False,)

    @property
    def feature_bytes(self) -> int:
        return self._layout.itemsize

    def describe(self, sighting: Sighting) -> bytes:
        fine, coarse = describe(self._describer, sighting.crop)
        return bytes(Features(placing_of(sighting.box, fine), fine, coarse))

    def unpack(self, features: bytes) -> Features:
        record = np.frombuffer(features, self._layout)[0]
        return Features(record["placing"], record["fine"], record["coarse"])

    def evidence(self, rows: Sequence[bytes], columns: Sequence[bytes]) -> Floats:
        ones, others = ([*map(self.unpack, side)] for side in (rows, columns))
        return (self._one_way(ones, others) + self._one_way(others, ones).T) / 2

    def index(self) -> DenseIndex:
        return DenseIndex(self, self.shortlist())

    def shortlist(self) -> Shortlist:
        return Shortlist(self._product, self._search.coarse_reach)

    def _one_way(self, probes: list[Features], candidates: list[Features]) -> Floats:
        ways = [each.turned() if turn else each for turn in self.ways_up for each in candidates]
        table = self.elastic.match(probes, ways)
        return np.asarray(table.reshape(len(probes), -1, len(candidates)).max(1))
