"""Elastic matching: one shift common to the whole map, from which each block may slip."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.bundle import Search
from veingate.recognition.dense.blocks import Blocks, by_value
from veingate.recognition.dense.features import FineMap
from veingate.recognition.dense.whitening import UNIT
from veingate.recognition.network import Network

_BLOCK_SIDE = 8
_PERFECT = (_BLOCK_SIDE * UNIT) ** 2  # A block's product with itself.
_AT_ONCE = 32  # Candidates. More would outgrow the cache.
_MARK_RADIUS = 2.5  # Cells over which a mark still matches itself.


class Elastic:
    def __init__(self, product: Network, search: Search, harmless: float) -> None:
        """Likeness up to `harmless` opens no door, so its cause is not looked into."""
        self._product = product
        self._search = search
        self._harmless = harmless
        self._blocks = Blocks(_BLOCK_SIDE, search.reach)
        self._slip_area = np.ones((2 * search.slip + 1,) * 2, np.uint8)

    def match(self, probes: Sequence[FineMap], candidates: Sequence[FineMap]) -> Floats:
        """The likeness of each probe to each candidate."""
        groups = [candidates[at : at + _AT_ONCE] for at in range(0, len(candidates), _AT_ONCE)]
        batches = [(group, self._by_value(group)) for group in groups]
        table = []
        for probe in probes:
            windows = self._blocks.windows(probe.cells)
            row = [
                self._likeness(probe, group, self._product(windows, values), range(len(group)))
                for group, values in batches
            ]
            table.append(np.concatenate(row))
        return np.array(table)

    def best_of_each(self, probe: FineMap, hands: Sequence[Sequence[FineMap]]) -> list[float]:
        """The likeness of the probe to each hand's nearest sample."""
        group = [sample for hand in hands for sample in hand]
        owners = [number for number, hand in enumerate(hands) for _ in hand]
        sums = self._product(self._blocks.windows(probe.cells), self._by_value(group))
        return self._likeness(probe, group, sums, owners)

    def _by_value(self, group: Sequence[FineMap]) -> Image:
        return by_value(self._blocks.cut(np.array([each.cells for each in group])))

    def _likeness(
        self, probe: FineMap, group: Sequence[FineMap], sums: Image, owners: Sequence[int]
    ) -> list[float]:
        """The best for each owner. `sums` is blocks × shifts × candidates."""
        volume = sums.astype(np.float32)
        # Blurred or streaky pictures agree more at every shift, so chance is measured pair by pair.
        spread = np.abs(volume).reshape(-1, len(group))
        chance = np.ones(len(spread), np.float32) @ spread / (len(spread) * _PERFECT)
        scale = _PERFECT * np.maximum(chance / self._search.usual_chance, 0.7)
        volume = volume.reshape(len(sums), *self._blocks.shifts, -1)
        fits = (self._best_fit(volume) / scale).tolist()
        best = [-math.inf] * (owners[-1] + 1)
        for fit, at in sorted(zip(fits, range(len(group)), strict=True), reverse=True):
            if fit > max(best[owners[at]], self._harmless):
                fit = self._less_marks(fit, probe, group[at], volume[..., at], scale[at])
            best[owners[at]] = max(best[owners[at]], fit)
        return best

    def _less_marks(
        self, fit: float, probe: FineMap, candidate: FineMap, volume: Floats, scale: float
    ) -> float:
        suspicion, added = probe.explained_by_marks(candidate, self._search.mark_peaks)
        # A faint, soft smudge shows no peak, so some of any agreement is put down to one.
        doubt = max(suspicion * added, min(added, self._search.faint_marks))
        if not doubt:
            return fit
        # A hand that lay elsewhere on the window still matches away from the marks.
        unmarked = np.where(self._away_from_marks(probe, candidate), volume, 0)
        elsewhere = float(self._best_fit(unmarked[..., None])[0] / scale)
        # Mere suspicion keeps a pair from opening a door, and ranks it no lower.
        return max(fit - doubt, elsewhere, self._harmless if suspicion < 1 else 0)

    def _best_fit(self, volume: Floats) -> Floats:
        """From blocks × shifts down × shifts across × candidates, to the best mean of blocks."""
        count, rows, columns, _ = volume.shape
        slipped = cv2.dilate(volume.reshape(count * rows, columns, -1), self._slip_area)
        inner = slice(self._search.slip, -self._search.slip)
        return np.asarray(slipped.reshape(volume.shape)[:, inner, inner].sum(0).max((0, 1)) / count)

    def _away_from_marks(self, probe: FineMap, candidate: FineMap) -> Floats:
        """False at the shifts where two blocks were seen through the same spot of the window."""
        centres = self._blocks.centres(probe.cells.shape)
        spots = _moved(candidate.placing(), centres)
        x, y = _moved(cv2.invertAffineTransform(probe.placing()), spots) - centres
        down, across = (np.arange(-reach, reach + 1) for reach in self._blocks.reach)
        room = _MARK_RADIUS**2 - np.square(down - y[:, None])
        return np.asarray(np.square(across - x[:, None])[:, None] > room[..., None])


def _moved(affine: Floats, points: Floats) -> Floats:
    return np.asarray(affine[:, :2] @ points + affine[:, 2:])
