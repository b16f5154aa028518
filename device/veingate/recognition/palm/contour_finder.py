"""Locates a palm by its outline, with no network."""

import cv2
import numpy as np

from veingate.arrays import Image
from veingate.recognition import quality
from veingate.recognition.bundle import Bundle
from veingate.recognition.images import eight_bit
from veingate.recognition.palm.contour import trace_hand
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import NO_HAND, Sighting
from veingate.recognition.warping import corners, cut


class ContourFinder:
    def __init__(self, bundle: Bundle, runtime: Runtime) -> None:
        self._crop = bundle.manifest.crop
        self._between_edges = bundle.manifest.method == "unet-eca"

    def look(self, frame: Image) -> Sighting:
        frame = eight_bit(frame)
        hand = trace_hand(frame)
        if hand is None:
            return NO_HAND
        shape = self._crop.shape
        if self._between_edges:
            view = hand.view_between_edges(shape[0])
        else:
            view = hand.view(self._crop.spans, self._crop.drop, shape[0])
        crop, box = cut(frame, view, shape, cv2.BORDER_REPLICATE), corners(view, shape)
        level, clipped = quality.exposure(crop)
        sharpness = 1.33 / quality.edge_blur_px(
            cut(frame, hand.view(3.6, 0.55, 128), (128, 128))[16:60, 34:94]
        )
        return Sighting(
            reason=("too_far" if hand.span < 44 else None)
            or quality.exposure_fault(level, clipped)
            or quality.blur_fault(sharpness),
            level=level,
            clipped=clipped,
            size=hand.span * 4.3 / min(frame.shape),
            offset=quality.offset_of(box.mean(0), frame.shape),
            sharpness=sharpness,
            side=hand.side,
            landmarks=hand.valleys,
            box=box.astype(np.float32),
            crop=crop,
            frame=frame,
        )
