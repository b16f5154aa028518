"""The dense method as a whole: describing, comparing and searching."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.bundle import Bundle
from veingate.recognition.dense import window_print
from veingate.recognition.dense.describer import describe
from veingate.recognition.dense.elastic import Elastic
from veingate.recognition.dense.features import FineMap, layout
from veingate.recognition.dense.index import DenseIndex
from veingate.recognition.dense.shortlist import Shortlist
from veingate.recognition.network import Network
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import Sighting

_HARMLESS = 2.4  # A score below every threshold that a site allows.


class DenseMatcher:
    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        crop, self._search = bundle.manifest.crop, bundle.manifest.search
        self._describer = runtime.load(bundle, "describer", "int8")
        self._product = Network(bundle.network("product", "int8"), runtime.threads)
        self._layout = layout(crop.shape)
        self.elastic = Elastic(
            self._product, self._search, bundle.calibration.evidence_for(_HARMLESS)
        )
        self.calibration = bundle.calibration
        self.ways_up = (False, True) if crop.reversible else (False,)

    @property
    def feature_bytes(self) -> int:
        return self._layout.itemsize

    def describe(self, sighting: Sighting) -> bytes:
        record = np.zeros((), self._layout)
        record["fine"], record["coarse"] = describe(self._describer, sighting.crop)
        if sighting.frame is not None:
            record["box"] = sighting.box * window_print.spots_per_pixel(sighting.frame)
            record["marks"] = window_print.take_print(sighting.frame, sighting.box)
        return record.tobytes()

    def unpack(self, features: bytes) -> tuple[FineMap, Image]:
        """The fine map and the coarse one."""
        record = np.frombuffer(features, self._layout)[0]
        return FineMap(record["fine"], record["box"], record["marks"]), record["coarse"]

    def evidence(self, rows: Sequence[bytes], columns: Sequence[bytes]) -> Floats:
        ones, others = ([self.unpack(each)[0] for each in side] for side in (rows, columns))
        return np.asarray((self._one_way(ones, others) + self._one_way(others, ones).T) / 2)

    def index(self) -> DenseIndex:
        return DenseIndex(self, self.shortlist())

    def shortlist(self) -> Shortlist:
        return Shortlist(self._product, self._search.coarse_reach)

    def _one_way(self, probes: list[FineMap], candidates: list[FineMap]) -> Floats:
        ways = [each.turned() if turn else each for turn in self.ways_up for each in candidates]
        table = self.elastic.match(probes, ways)
        return np.asarray(table.reshape(len(probes), -1, len(candidates)).max(1))
