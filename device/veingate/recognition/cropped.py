"""Takes pictures that are regions of interest already."""

import cv2

from veingate.arrays import Image
from veingate.recognition import quality
from veingate.recognition.bundle import Bundle
from veingate.recognition.images import eight_bit
from veingate.recognition.sighting import NO_HAND, Sighting

_LEAST_SCALE = 0.4  # Of the bundle's crop. A smaller picture has no veins left to enlarge.
_LEAST_DETAIL = {"palm": 0.37, "finger": 0.3}  # A finger's veins are soft by nature.


class CroppedFinder:
    def __init__(self, bundle: Bundle) -> None:
        self._shape = bundle.manifest.crop.shape
        self._least_detail = _LEAST_DETAIL[bundle.modality]

    def look(self, frame: Image) -> Sighting:
        frame = eight_bit(frame)
        rows, columns = self._shape
        if rows > columns and frame.shape[0] < frame.shape[1]:
            frame = cv2.rotate(frame, cv2.ROTATE_90_CLOCKWISE)  # A finger that was lying down.
        if min(frame.shape) < 2 or quality.is_featureless(frame):
            return NO_HAND
        shrinking = frame.shape[1] > columns
        rule = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
        crop = cv2.resize(frame, (columns, rows), interpolation=rule)
        level, clipped = quality.exposure(crop)
        too_small = frame.shape[0] < _LEAST_SCALE * rows or frame.shape[1] < _LEAST_SCALE * columns
        sharpness = quality.fine_detail(crop) / self._least_detail
        return Sighting(
            reason=("too_far" if too_small else None)
            or quality.exposure_fault(level, clipped)
            or quality.blur_fault(sharpness),
            level=level,
            clipped=clipped,
            size=1.0,
            sharpness=sharpness,
            crop=crop,
        )
