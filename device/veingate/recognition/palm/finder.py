"""Locates a palm, crops it and judges the picture."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition import quality
from veingate.recognition.bundle import Bundle
from veingate.recognition.images import eight_bit
from veingate.recognition.palm.locator import CENTRE, Hand, locate
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import NO_HAND, Sighting
from veingate.recognition.warping import corners, cut

_LEAST_SPAN_PX = 44  # About one pixel a millimetre, the width of a vein.
_MOST_OUTSIDE = 0.2  # The part of the crop that may lie beyond the frame.
_MOST_BLUR_PX = 1.33  # In the locator's close view, where a pixel is about 1.2 mm.
_MOST_ASIDE, _BELOW = 0.4, (0.62, 1.15)  # Where a level palm's centre lies, in spans.
_HAND_LENGTH_SPANS = 4.3
_AROUND_VALLEYS = np.s_[16:60, 34:94]  # In the close view.


class PalmFinder:
    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        # The locator is too small to gain from int8.
        self._network = runtime.load(bundle, "locator", "float32")
        self._crop = bundle.manifest.crop

    def look(self, frame: Image) -> Sighting:
        frame = eight_bit(frame)
        hand = locate(self._network, frame)
        if hand is None:
            return NO_HAND
        shape = self._crop.shape
        view = hand.view(self._crop.spans, self._crop.drop, shape[0])
        crop, box = cut(frame, view, shape, cv2.BORDER_REPLICATE), corners(view, shape)
        level, clipped = quality.exposure(crop)
        size = hand.span * _HAND_LENGTH_SPANS / min(frame.shape)
        sharpness = _MOST_BLUR_PX / quality.edge_blur_px(hand.picture[_AROUND_VALLEYS])
        return Sighting(
            reason=_placement_fault(hand, box, frame, size)
            or quality.exposure_fault(level, clipped)
            or quality.blur_fault(sharpness),
            level=level,
            clipped=clipped,
            size=size,
            offset=quality.offset_of(hand.landmarks[CENTRE], frame.shape),
            sharpness=sharpness,
            side=hand.side,
            landmarks=hand.landmarks[:CENTRE].astype(np.float32),
            box=box.astype(np.float32),
            crop=crop,
            frame=frame,
        )


def _placement_fault(hand: Hand, box: Floats, frame: Image, size: float) -> str | None:
    if hand.span < _LEAST_SPAN_PX:
        return "too_far"
    height, width = frame.shape
    edges = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    crop = box.astype(np.float32)
    if cv2.intersectConvexConvex(crop, edges)[0] < (1 - _MOST_OUTSIDE) * cv2.contourArea(crop):
        return "too_near" if size > 1.5 else "off_centre"
    aside, below = hand.centre_in_spans
    return None if aside <= _MOST_ASIDE and _BELOW[0] <= below <= _BELOW[1] else "tilted"
