"""Searches enrolled hands: a shortlist by coarse maps, then an elastic match of each one on it."""

import math
from collections.abc import Sequence

import numpy as np

from veingate.arrays import Image
from veingate.recognition.bundle import Manifest
from veingate.recognition.dense.elastic import Elastic
from veingate.recognition.dense.features import (
    FineMap,
    Packed,
    fine_map,
    layout,
    upside_down,
    ways_up,
)
from veingate.recognition.dense.shortlist import Key, Shortlist
from veingate.recognition.dense.warps import Warp
from veingate.recognition.network import Network


class DenseIndex:
    def __init__(
        self, manifest: Manifest, product: Network, elastic: Elastic, warps: list[Warp]
    ) -> None:
        self.shortlist = Shortlist(product, manifest.search.coarse_reach)
        self._elastic, self._warps = elastic, warps
        self._calibration = manifest.calibration
        self._layout = layout(manifest.crop.shape)
        self._ways_up = ways_up(manifest.crop)
        self._samples: dict[str, Packed] = {}

    def add(self, label: str, samples: Sequence[bytes]) -> None:
        records = np.frombuffer(b"".join(samples), self._layout)
        coarse = records["coarse"]
        for key in self._keys(label):
            self.shortlist.add(key, np.array([*map(upside_down, coarse)]) if key[1] else coarse)
        self._samples[label] = Packed(records)

    def remove(self, label: str) -> None:
        for key in self._keys(label):
            self.shortlist.remove(key)
        del self._samples[label]

    def score(self, label: str, probe: bytes) -> float:
        record = np.frombuffer(probe, self._layout)[0]
        return self._scores(self._keys(label), fine_map(record))[label]

    def nearest(self, probe: bytes) -> dict[str, float]:
        record = np.frombuffer(probe, self._layout)[0]
        return self._scores(self.shortlist.best(self.coarse_views(probe)), fine_map(record))

    def coarse_views(self, probe: bytes) -> list[Image]:
        record = np.frombuffer(probe, self._layout)[0]
        warps = self._warps if fine_map(record).is_loose else []
        return [record["coarse"], *(warp.coarse(record["coarse"]) for warp in warps)]

    def _keys(self, label: str) -> list[Key]:
        return [(label, turned) for turned in self._ways_up]

    def _facing(self, key: Key) -> list[FineMap]:
        label, turned = key
        return [sample.turned() if turned else sample for sample in self._samples[label].maps()]

    def _scores(self, keys: list[Key], probe: FineMap) -> dict[str, float]:
        hands = [self._facing(key) for key in keys]
        likenesses = self._elastic.best_of_each(probe, hands)
        for warp in self._warps if probe.is_loose else ():
            warped = self._elastic.best_of_each(warp.fine(probe), hands)
            likenesses = np.maximum(likenesses, np.multiply(warped, warp.weight)).tolist()
        scores: dict[str, float] = {}
        for (label, _), likeness in zip(keys, likenesses, strict=True):
            # Every sample is one more chance for a stranger.
            score = self._calibration.score(likeness) - math.log10(len(self._samples[label]))
            scores[label] = max(score, scores.get(label, 0.0))
        return scores
