"""Crops a palm that has been located, and judges the picture."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition import quality
from veingate.recognition.sighting import Sighting
from veingate.recognition.warping import Pyramid, corners

_LEAST_SPAN_PX = 44  # About one pixel a millimetre, the width of a vein.
_MOST_OUTSIDE = 0.2  # The part of the crop that may lie beyond the frame.
_MOST_BLUR_PX = 1.37  # In the close view, where a pixel is about 1.2 mm.
_HAND_LENGTH_SPANS = 4.3
_AROUND_VALLEYS = np.s_[16:60, 34:94]  # In the close view.


def judge(
    frame: Pyramid,
    view: Floats,
    shape: tuple[int, int],
    *,
    span: float,
    side: str,
    landmarks: Floats,
    close_view: Image,
    tilt: float = 0.0,
    fault: str | None = None,
    doubt: str | None = None,
) -> Sighting:
    """`fault` and `doubt` are the locator's own. `close_view` is as `locator` takes it."""
    crop, box = frame.cut(view, shape, cv2.BORDER_REPLICATE), corners(view, shape)
    level, clipped = quality.exposure(crop)
    size = span * _HAND_LENGTH_SPANS / min(frame.shape)
    sharpness = _MOST_BLUR_PX / quality.edge_blur_px(close_view[_AROUND_VALLEYS])
    outside = _part_outside(box, frame.shape)
    cut_off = "too_near" if size > 1.5 else "off_centre"
    small = "tilted" if doubt == "tilted" else "too_far"  # A tilt shortens the span too.
    return Sighting(
        reason=(cut_off if outside > _MOST_OUTSIDE else None)
        or fault
        or (small if span < _LEAST_SPAN_PX else None)
        or quality.exposure_fault(level, clipped)
        or quality.blur_fault(sharpness),
        doubt=doubt or (cut_off if outside > 0 else None),
        level=level,
        clipped=clipped,
        size=size,
        offset=quality.offset_of((box[0] + box[2]) / 2, frame.shape),
        sharpness=sharpness,
        tilt=tilt,
        side=side,
        landmarks=landmarks,
        box=box,
        crop=crop,
        frame=frame,
    )


def _part_outside(box: Floats, shape: tuple[int, ...]) -> float:
    height, width = shape
    if all(0 <= x <= width and 0 <= y <= height for x, y in box.tolist()):
        return 0.0
    edges = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    return 1 - cv2.intersectConvexConvex(box, edges)[0] / max(cv2.contourArea(box), 1)
