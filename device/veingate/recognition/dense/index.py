"""Searches enrolled hands: a shortlist by coarse maps, then an elastic match of each one on it."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from veingate.recognition.dense.features import Features
from veingate.recognition.dense.shortlist import Key, Shortlist

if TYPE_CHECKING:
    from veingate.recognition.dense.matcher import DenseMatcher

LEAST_KEPT = 10
FRACTION_KEPT = 0.005


class DenseIndex:
    def __init__(self, matcher: "DenseMatcher", shortlist: Shortlist) -> None:
        self._matcher = matcher
        self._shortlist = shortlist
        self._samples: dict[str, list[Features]] = {}

    def add(self, label: str, samples: Sequence[bytes]) -> None:
        self._samples[label] = [*map(self._matcher.unpack, samples)]
        for key in self._keys(label):
            self._shortlist.add(key, [sample.coarse for sample in self._facing(key)])

    def remove(self, label: str) -> None:
        for key in self._keys(label):
            self._shortlist.remove(key)
        del self._samples[label]

    def score(self, label: str, probe: bytes) -> float:
        return self._scores(self._keys(label), self._matcher.unpack(probe))[label]

    def nearest(self, probe: bytes) -> dict[str, float]:
        features = self._matcher.unpack(probe)
        kept = max(LEAST_KEPT, round(FRACTION_KEPT * len(self._samples)))
        return self._scores(self._shortlist.best(features.coarse, kept), features)

    def _keys(self, label: str) -> list[Key]:
        return [(label, turned) for turned in self._matcher.ways_up]

    def _facing(self, key: Key) -> list[Features]:
        label, turned = key
        return [sample.turned() if turned else sample for sample in self._samples[label]]

    def _scores(self, keys: list[Key], probe: Features) -> dict[str, float]:
        candidates = [sample for key in keys for sample in self._facing(key)]
        evidence = iter(self._matcher.elastic.match([probe], candidates)[0].tolist())
        scores: dict[str, float] = {}
        for label, _ in keys:
            each = [next(evidence) for _ in self._samples[label]]
            # Every sample is one more chance for a stranger.
            score = self._matcher.calibration.score(max(each)) - math.log10(len(each))
            scores[label] = max(score, scores.get(label, 0.0))
        return scores
