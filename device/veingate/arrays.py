"""Names for the array types that every image-handling package shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs return arrays of any type, so these say what is meant and enforce only "array".
Image = NDArray[Any]
Floats = NDArray[Any]
Rng = np.random.Generator
