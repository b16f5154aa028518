"""The `ensemble` method at the door: six frozen networks, each reading its own feature map.

The describer scales each network's vector by the root of its weight and joins the six, so the
cosine of two joined vectors is the weighted cosine of their parts.
"""

from veingate.arrays import Floats, Image
from veingate.recognition.bundle import Bundle
from veingate.recognition.runtime import Runtime
from veingate.recognition.vector.feature_maps import feature_maps
from veingate.recognition.vector.matcher import VectorMatcher


class EnsembleMatcher(VectorMatcher):
    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        super().__init__(bundle, runtime)
        self._veins = runtime.load(bundle, "veins", "float32")  # Too small to gain from int8.

    def prepare(self, crop: Image) -> Floats:
        return feature_maps(crop, self._veins)
