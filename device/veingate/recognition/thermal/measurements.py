"""What a thermal template holds: raw lengths, so that every thermal bundle can read it."""

from collections.abc import Sequence

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.sighting import Sighting
from veingate.recognition.thermal import features
from veingate.recognition.thermal.curves import from_pairs
from veingate.recognition.thermal.landmarks import hand_length

_STORED = np.dtype("<f4")
BYTES = (features.COUNT + 1) * _STORED.itemsize
_SENSOR_ROWS = 120  # Lengths are stored as pixels of such a sensor, whatever the frame's size.
# The side is one more input. It puts a left hand far from every right one, its own mirror included.
_SIDE_INPUT = {"left": -1e3, "right": 1e3}


def measurements(templates: Sequence[bytes]) -> Floats:
    """A row for each: the features, then the side."""
    return np.frombuffer(b"".join(templates), _STORED).reshape(-1, features.COUNT + 1)


def measure(sighting: Sighting) -> bytes:
    contour = from_pairs(sighting.landmarks)
    scale = _SENSOR_ROWS * sighting.size / hand_length(contour)
    measured = np.append(scale * features.measure(contour), _SIDE_INPUT[str(sighting.side)])
    return measured.astype(_STORED).tobytes()
