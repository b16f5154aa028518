"""The `pca-lda` method at the door: equalised pixels, through a frozen projection."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.vector.matcher import VectorMatcher

SHAPE = (96, 32)


def equalised(crop: Image) -> Floats:
    """The crop's pixels in a row, spread evenly from -1 to 1."""
    small = cv2.resize(crop, SHAPE[::-1], interpolation=cv2.INTER_AREA)
    return cv2.equalizeHist(small).ravel().astype(np.float32) / 127.5 - 1


class SubspaceMatcher(VectorMatcher):
    def prepare(self, crop: Image) -> Floats:
        return equalised(crop)
