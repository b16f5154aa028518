"""The dense method as a whole: describing, comparing and searching."""

import math
from collections.abc import Sequence

import numpy as np

from veingate.arrays import Image
from veingate.recognition.bundle import Bundle
from veingate.recognition.dense.describer import CELL_PX, CHANNELS, COARSE_CHANNELS, describe
from veingate.recognition.dense.elastic import elastic_match
from veingate.recognition.dense.shortlist import Shortlist
from veingate.recognition.network import Network
from veingate.recognition.sighting import Sighting

_LEAST_KEPT = 10
_FRACTION_KEPT = 0.005


class DenseMatcher:
    def __init__(self, bundle: Bundle, threads: int, precision: str | None) -> None:
        self._describer = Network(bundle.network("describer", precision or "int8"), threads)
        self.product = Network(bundle.network("product", "int8"), threads)
        self.calibration = bundle.calibration
        rows, columns = (side // CELL_PX for side in bundle.manifest.crop.shape)
        self._layout = np.dtype(
            [
                ("fine", np.int8, (rows, columns, CHANNELS)),
                ("coarse", np.int8, (rows // 2, columns // 2, COARSE_CHANNELS)),
            ]
        )

    @property
    def feature_bytes(self) -> int:
        return self._layout.itemsize

    def describe(self, sighting: Sighting) -> bytes:
        return np.array(describe(self._describer, sighting.crop), self._layout).tobytes()

    def unpack(self, features: bytes) -> Image:
        return np.frombuffer(features, self._layout).reshape(())

    def evidence(self, one: bytes, other: bytes) -> float:
        probe, candidate = (self.unpack(each)["fine"] for each in sorted([one, other]))
        return float(elastic_match(self.product, probe, [candidate])[0])

    def index(self) -> "DenseIndex":
        return DenseIndex(self)


class DenseIndex:
    def __init__(self, matcher: DenseMatcher) -> None:
        self._matcher = matcher
        self._shortlist = Shortlist(matcher.product)
        self._samples: dict[str, list[Image]] = {}

    def add(self, label: str, samples: Sequence[bytes]) -> None:
        unpacked = [self._matcher.unpack(sample) for sample in samples]
        self._shortlist.add(label, [sample["coarse"] for sample in unpacked])
        self._samples[label] = unpacked

    def remove(self, label: str) -> None:
        self._shortlist.remove(label)
        del self._samples[label]

    def score(self, label: str, probe: bytes) -> float:
        return self._scores([label], self._matcher.unpack(probe))[label]

    def nearest(self, probe: bytes) -> dict[str, float]:
        maps = self._matcher.unpack(probe)
        kept = max(_LEAST_KEPT, round(_FRACTION_KEPT * len(self._samples)))
        return self._scores(self._shortlist.best(maps["coarse"], kept), maps)

    def _scores(self, labels: list[str], probe: Image) -> dict[str, float]:
        candidates = [sample["fine"] for label in labels for sample in self._samples[label]]
        evidence = iter(elastic_match(self._matcher.product, probe["fine"], candidates).tolist())
        scores = {}
        for label in labels:
            each = [next(evidence) for _ in self._samples[label]]
            # Every sample is one more chance for a stranger.
            score = self._matcher.calibration.score(max(each)) - math.log10(len(each))
            scores[label] = max(score, 0.0)
        return scores
