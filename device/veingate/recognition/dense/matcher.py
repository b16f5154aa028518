"""The dense method as a whole: describing, comparing and searching."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.bundle import Bundle
from veingate.recognition.dense import window_print
from veingate.recognition.dense.describer import describe
from veingate.recognition.dense.elastic import Elastic
from veingate.recognition.dense.features import FineMap, fine_map, layout, ways_up
from veingate.recognition.dense.index import DenseIndex
from veingate.recognition.dense.warps import WARPS, Warp
from veingate.recognition.network import Network
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import Sighting

_HARMLESS = 2.4  # A score below every threshold that a site allows.


class DenseMatcher:
    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        self._manifest = manifest = bundle.manifest
        self._describer = runtime.load(bundle, "describer", "int8")
        self._product = Network(bundle.network("product", "int8"), runtime.threads)
        self._layout = layout(manifest.crop.shape)
        harmless = manifest.calibration.evidence_for(_HARMLESS)
        self._elastic = Elastic(self._product, manifest.search, harmless)
        self._warps = [
            Warp(self._describer, manifest.crop.shape, *each) for each in WARPS[manifest.modality]
        ]

    @property
    def feature_bytes(self) -> int:
        return self._layout.itemsize

    def describe(self, sighting: Sighting) -> bytes:
        record = np.zeros((), self._layout)
        record["fine"], record["coarse"] = describe(self._describer, sighting.crop)
        if sighting.frame is not None:
            record["box"] = sighting.box * window_print.spots_per_pixel(sighting.frame)
            record["marks"] = window_print.take_print(sighting.frame, record["box"])
        return record.tobytes()

    def evidence(self, rows: Sequence[bytes], columns: Sequence[bytes]) -> Floats:
        ones, others = (
            [fine_map(np.frombuffer(each, self._layout)[0]) for each in side]
            for side in (rows, columns)
        )
        table = (self._one_way(ones, others) + self._one_way(others, ones).T) / 2
        self._try_warps(table, ones, others)
        self._try_warps(table.T, others, ones)
        return np.asarray(table)

    def index(self) -> DenseIndex:
        return DenseIndex(self._manifest, self._product, self._elastic, self._warps)

    def _try_warps(self, table: Floats, probes: list[FineMap], candidates: list[FineMap]) -> None:
        loose = np.logical_or.outer(*([m.is_loose for m in maps] for maps in (probes, candidates)))
        for warp in self._warps[::2] if loose.any() else ():
            likeness = self._one_way([warp.fine(probe) for probe in probes], candidates)
            np.maximum(table, warp.weight * likeness, out=table, where=loose)

    def _one_way(self, probes: list[FineMap], candidates: list[FineMap]) -> Floats:
        turns = ways_up(self._manifest.crop)
        ways = [each.turned() if turn else each for turn in turns for each in candidates]
        table = self._elastic.match(probes, ways)
        return np.asarray(table.reshape(len(probes), -1, len(candidates)).max(1))
