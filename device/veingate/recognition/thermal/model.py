"""A bundle's constants at work: from templates to inputs, from inputs to nodes and evidence."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.thermal import features
from veingate.recognition.thermal.constants import Constants
from veingate.recognition.thermal.enn import extension_distance, intervals
from veingate.recognition.thermal.measurements import measurements


class Model:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.floors = np.array([*constants.floors, 1], np.float32)  # The last input is the side.
        self._weights = np.array(constants.weights).T
        self._average = np.array(constants.average)

    def inputs(self, templates: Sequence[bytes]) -> Floats:
        lengths, side = np.split(measurements(templates), [features.COUNT], 1)
        if self.constants.relative:
            lengths = lengths / features.hand_size(lengths)[:, None]
        return np.hstack([lengths @ self._weights - self._average, side]).astype(np.float32)

    def node(self, samples: Floats) -> tuple[Floats, Floats]:
        """Samples that disagree would make a wide node midway between them, near to everybody."""
        alike = self.pair_evidence(samples, samples)
        central = alike.sum(1).argmax()
        agreeing = (alike[central] >= self.constants.agreement) | (np.arange(len(alike)) == central)
        floors = self.floors
        centres, half_widths = intervals(samples[agreeing], floors, self.constants.cap * floors)
        narrowing = min(1, self.constants.mean_cap * np.mean(floors / half_widths))
        return centres, half_widths * narrowing * self._allowance(centres)

    def evidence(self, distances: Floats, probes: Floats) -> Floats:
        return _evidence(distances / self._allowance(probes))

    def pair_evidence(self, rows: Floats, columns: Floats) -> Floats:
        """As for nodes of one sample each, and symmetric to the last bit."""
        table = [extension_distance(row, columns, self.floors) for row in rows]
        allowances = np.outer(self._allowance(rows), self._allowance(columns))
        return _evidence(np.reshape(table, allowances.shape) / allowances)

    def _allowance(self, inputs: Floats) -> Floats:
        """Few strangers lie near an unusual hand, so it may stray further than an average one.

        A lens that distorts every hand makes them all unusual, which is why there is a limit.
        """
        rarity = extension_distance(inputs[..., :-1], np.zeros(1), self.floors[:-1])
        return np.asarray(
            np.clip(rarity, 1e-2, self.constants.most_rarity) ** self.constants.rarity_power
        )


def _evidence(distances: Floats) -> Floats:
    """The share of strangers within a distance is about a power of it, hence the logarithm."""
    return np.asarray(-np.log(np.fmin(distances, 1e6) + 1e-2))
