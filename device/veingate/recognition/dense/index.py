"""Searches enrolled hands: a shortlist by coarse maps, then an elastic match of each one on it."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from veingate.recognition.dense.features import FineMap, upside_down
from veingate.recognition.dense.shortlist import Key, Shortlist

if TYPE_CHECKING:
    from veingate.recognition.dense.matcher import DenseMatcher

LEAST_KEPT = 5
FRACTION_KEPT = 0.005


class DenseIndex:
    def __init__(self, matcher: "DenseMatcher", shortlist: Shortlist) -> None:
        self._matcher = matcher
        self._shortlist = shortlist
        self._samples: dict[str, list[FineMap]] = {}

    def add(self, label: str, samples: Sequence[bytes]) -> None:
        fine, coarse = zip(*map(self._matcher.unpack, samples), strict=True)
        for turned in self._matcher.ways_up:
            self._shortlist.add((label, turned), [*map(upside_down, coarse)] if turned else coarse)
        self._samples[label] = [each.copy() for each in fine]  # Lets the coarse maps be freed.

    def remove(self, label: str) -> None:
        for key in self._keys(label):
            self._shortlist.remove(key)
        del self._samples[label]

    def score(self, label: str, probe: bytes) -> float:
        return self._scores(self._keys(label), self._matcher.unpack(probe)[0])[label]

    def nearest(self, probe: bytes) -> dict[str, float]:
        fine, coarse = self._matcher.unpack(probe)
        kept = max(LEAST_KEPT, round(FRACTION_KEPT * len(self._samples)))
        return self._scores(self._shortlist.best(coarse, kept), fine)

    def _keys(self, label: str) -> list[Key]:
        return [(label, turned) for turned in self._matcher.ways_up]

    def _facing(self, key: Key) -> list[FineMap]:
        label, turned = key
        return [sample.turned() if turned else sample for sample in self._samples[label]]

    def _scores(self, keys: list[Key], probe: FineMap) -> dict[str, float]:
        candidates = [sample for key in keys for sample in self._facing(key)]
        evidence = iter(self._matcher.elastic.match([probe], candidates)[0].tolist())
        scores: dict[str, float] = {}
        for label, _ in keys:
            each = [next(evidence) for _ in self._samples[label]]
            # Every sample is one more chance for a stranger.
            score = self._matcher.calibration.score(max(each)) - math.log10(len(each))
            scores[label] = max(score, scores.get(label, 0.0))
        return scores
