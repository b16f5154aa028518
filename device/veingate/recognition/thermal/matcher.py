"""Hand geometry as a whole: measuring, comparing and searching."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.bundle import Bundle
from veingate.recognition.sighting import Sighting
from veingate.recognition.thermal import features
from veingate.recognition.thermal.constants import Constants
from veingate.recognition.thermal.curves import from_pairs
from veingate.recognition.thermal.enn import Nodes, extension_distance, intervals
from veingate.recognition.thermal.landmarks import hand_length

_STORED = np.dtype("<f4")
_SENSOR_ROWS = 120  # Lengths are stored as pixels of such a sensor, whatever the frame's size.
# The side is one more input. It puts a left hand far from every right one, its own mirror included.
_SIDE_INPUT = {"left": -1e3, "right": 1e3}
_KEPT = 5


def measurements(templates: Sequence[bytes]) -> Floats:
    """A row for each: the features, then the side."""
    return np.frombuffer(b"".join(templates), _STORED).reshape(-1, features.COUNT + 1)


def measure(sighting: Sighting) -> bytes:
    contour = from_pairs(sighting.landmarks)
    scale = _SENSOR_ROWS * sighting.size / hand_length(contour)
    measured = np.append(scale * features.measure(contour), _SIDE_INPUT[str(sighting.side)])
    return measured.astype(_STORED).tobytes()


def evidence_of(distances: Floats) -> Floats:
    """The share of strangers within a distance is about a power of it, hence the logarithm."""
    return np.asarray(-np.log(np.fmin(distances, 1e6).astype(np.float64) + 1e-2))


class Enn:
    """From measurements to the network's inputs, and from a hand's inputs to its node."""

    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.floors = np.array([*constants.floors, 1], np.float32)
        self._weights = np.array(constants.weights).T

    def inputs(self, templates: Sequence[bytes]) -> Floats:
        lengths, side = np.split(measurements(templates), [features.COUNT], 1)
        if self.constants.relative:
            lengths = lengths / features.hand_size(lengths)[:, None]
        return np.hstack([lengths @ self._weights, side]).astype(np.float32)

    def pair_distances(self, rows: Floats, columns: Floats) -> Floats:
        """As to nodes of one sample each."""
        table = [extension_distance(row, columns, self.floors) for row in rows]
        return np.reshape(table, (len(rows), len(columns)))

    def node(self, samples: Floats) -> tuple[Floats, Floats]:
        """Samples that disagree would make a wide node midway between them, near to everybody."""
        apart = np.nan_to_num(self.pair_distances(samples, samples))
        samples = samples[apart[apart.sum(1).argmin()] <= self.constants.agreement]
        centres, half_widths = intervals(samples, self.floors, self.constants.cap * self.floors)
        narrowing = min(1, self.constants.mean_cap * np.mean(self.floors / half_widths))
        return centres, half_widths * narrowing


class EnnMatcher:
    feature_bytes = (features.COUNT + 1) * _STORED.itemsize

    def __init__(self, bundle: Bundle, threads: int, precision: str | None) -> None:
        self._enn = Enn(Constants.of(bundle))

    def describe(self, sighting: Sighting) -> bytes:
        return measure(sighting)

    def evidence(self, rows: Sequence[bytes], columns: Sequence[bytes]) -> Floats:
        enn = self._enn
        return evidence_of(enn.pair_distances(enn.inputs(rows), enn.inputs(columns)))

    def index(self) -> "EnnIndex":
        return EnnIndex(self._enn)


class EnnIndex:
    def __init__(self, enn: Enn) -> None:
        self._enn = enn
        self._nodes = Nodes(len(enn.floors))

    def add(self, label: str, samples: Sequence[bytes]) -> None:
        self._nodes.add(label, *self._enn.node(self._enn.inputs(samples)))

    def remove(self, label: str) -> None:
        self._nodes.remove(label)

    def score(self, label: str, probe: bytes) -> float:
        inputs = self._enn.inputs([probe])[0]
        return self._score(extension_distance(inputs, *self._nodes.node(label)))

    def nearest(self, probe: bytes) -> dict[str, float]:
        distances = self._nodes.distances(self._enn.inputs([probe])[0])
        rows = np.argsort(distances)[:_KEPT]
        return {self._nodes.labels[row]: self._score(distances[row]) for row in rows}

    def _score(self, distance: Floats) -> float:
        return self._enn.constants.node_calibration.score(float(evidence_of(distance)))
