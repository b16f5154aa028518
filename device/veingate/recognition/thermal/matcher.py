"""Hand geometry as a whole: measuring, comparing and searching."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.bundle import Bundle
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import Sighting
from veingate.recognition.thermal import measurements
from veingate.recognition.thermal.constants import Constants
from veingate.recognition.thermal.enn import Nodes, extension_distance
from veingate.recognition.thermal.model import Model

_KEPT = 5


class EnnMatcher:
    feature_bytes = measurements.BYTES

    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        self._model = Model(Constants.of(bundle))

    def describe(self, sighting: Sighting) -> bytes:
        return measurements.measure(sighting)

    def evidence(self, rows: Sequence[bytes], columns: Sequence[bytes]) -> Floats:
        return self._model.pair_evidence(self._model.inputs(rows), self._model.inputs(columns))

    def index(self) -> "EnnIndex":
        return EnnIndex(self._model)


class EnnIndex:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._nodes = Nodes(len(model.floors))

    def add(self, label: str, samples: Sequence[bytes]) -> None:
        self._nodes.add(label, *self._model.node(self._model.inputs(samples)))

    def remove(self, label: str) -> None:
        self._nodes.remove(label)

    def score(self, label: str, probe: bytes) -> float:
        inputs = self._model.inputs([probe])[0]
        return self._score(extension_distance(inputs, *self._nodes.node(label)), inputs)

    def nearest(self, probe: bytes) -> dict[str, float]:
        inputs = self._model.inputs([probe])[0]
        distances = self._nodes.distances(inputs)
        rows = np.argsort(distances)[:_KEPT]
        return {self._nodes.labels[row]: self._score(distances[row], inputs) for row in rows}

    def _score(self, distance: Floats, inputs: Floats) -> float:
        evidence = float(self._model.evidence(distance, inputs))
        return self._model.constants.node_calibration.score(evidence)
