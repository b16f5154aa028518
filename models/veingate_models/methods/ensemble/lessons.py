"""What the six networks are shown: the feature maps of the owner's crops, perturbed afresh."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.vector.feature_maps import feature_maps

BATCH = 32
_SHIFT = np.array(
    [0.12, 0.05]
)  # Of the crop's width and length. A finger rolls more than it slides.
_TURN_DEGREES, _GAIN = 3, 0.2
_MOST_TESTED = 256


@dataclass(frozen=True)
class Lessons:
    crops: list[Image]
    labels: Floats  # The number of each crop's finger.
    find_veins: Callable[[Floats], Floats]

    def maps(self, crops: list[Image]) -> Floats:
        return np.array([feature_maps(crop, self.find_veins) for crop in crops])

    def epoch(self, rng: Rng, augment: bool) -> tuple[Floats, Floats]:
        """Maps and labels, shuffled. Very few crops are repeated to fill a batch."""
        order = np.resize(rng.permutation(len(self.crops)), max(len(self.crops), BATCH))
        crops = [perturbed(rng, self.crops[at]) if augment else self.crops[at] for at in order]
        return self.maps(crops), self.labels[order]

    def close_test(self, rng: Rng) -> tuple[Floats, Floats]:
        """Perturbed copies, since every network soon names the crops themselves."""
        order = np.resize(
            rng.permutation(len(self.crops)), np.clip(len(self.crops), 64, _MOST_TESTED)
        )
        return self.maps([perturbed(rng, self.crops[at]) for at in order]), self.labels[order]


def perturbed(rng: Rng, crop: Image) -> Image:
    size = np.array(crop.shape[::-1])
    move = cv2.getRotationMatrix2D((size / 2).tolist(), rng.uniform(-1, 1) * _TURN_DEGREES, 1)
    move[:, 2] += rng.uniform(-_SHIFT, _SHIFT) * size
    moved = cv2.warpAffine(crop, move, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
    return cv2.convertScaleAbs(moved, alpha=rng.uniform(1 - _GAIN, 1 + _GAIN))
