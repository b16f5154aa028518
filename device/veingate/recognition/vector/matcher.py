"""From a crop, through the bundle's describer, to a unit vector."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.bundle import Bundle
from veingate.recognition.dense.describer import network_input
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import Sighting
from veingate.recognition.vector.index import VectorIndex, closeness

_STORED = np.dtype("<f2")


class VectorMatcher:
    """A method whose describer reads something other than local contrast overrides `prepare`."""

    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        self._describer = runtime.load(bundle, "describer", "int8")
        self._calibration = bundle.calibration
        self._ways_up = 2 if bundle.manifest.crop.reversible else 1
        self._length = bundle.manifest.vector_length

    def prepare(self, crop: Image) -> Floats:
        """The describer's input for one crop, without the batch axis."""
        return network_input(crop)[None]

    @property
    def feature_bytes(self) -> int:
        return self._ways_up * self._length * _STORED.itemsize

    def describe(self, sighting: Sighting) -> bytes:
        """A crop that may be either way up gets a vector for each, end to end."""
        crops = (np.rot90(sighting.crop, 2 * turn).copy() for turn in range(self._ways_up))
        vectors = [self._describer(self.prepare(crop)[None]).ravel() for crop in crops]
        return _unit(np.stack(vectors)).astype(_STORED).tobytes()

    def evidence(self, rows: Sequence[bytes], columns: Sequence[bytes]) -> Floats:
        return closeness(self._vectors(rows), self._vectors(columns), self._ways_up)

    def index(self) -> VectorIndex:
        return VectorIndex(self._vectors, self._ways_up, self._calibration)

    def _vectors(self, features: Sequence[bytes]) -> Floats:
        stored = np.frombuffer(b"".join(features), _STORED).astype(np.float64)
        finite = np.nan_to_num(stored, posinf=0, neginf=0)
        return _unit(finite.reshape(len(features), self._ways_up * self._length))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12))
