"""What may be shown of a hand: a coarse outline and its placing, never its veins."""

import cv2
import numpy as np

from veingate.service.messages import View
from veingate.service.seeing.eye import Glance

OUTLINE_WIDTH = 160


def view_of(glance: Glance) -> View:
    sighting = glance.sighting
    height, width = glance.shot.pixels.shape
    return View(
        present=bool(sighting.present),
        reason=glance.reason,
        outline=_outline(glance) if sighting.present else [],
        aspect=width / height,
        size=float(sighting.size),
        offset=(float(sighting.offset[0]), float(sighting.offset[1])),
        sharpness=float(sighting.sharpness),
        level=float(sighting.level),
        stray_light=glance.stray_light,
    )


def _outline(glance: Glance) -> list[tuple[float, float]]:
    height, width = glance.shot.pixels.shape
    size = OUTLINE_WIDTH, max(OUTLINE_WIDTH * height // width, 1)
    small = cv2.blur(cv2.resize(glance.shot.pixels, size), (3, 3))
    grey = cv2.normalize(small, small, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    _, mask = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    if len(glance.sighting.box):  # A finger lit from behind is darker than its background.
        x, y = np.clip(glance.sighting.box.mean(axis=0) / (width, height), 0, 0.999) * size
        mask = (mask == mask[int(y), int(x)]).astype(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return []
    points = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 1.0, closed=True)
    return [(x, y) for x, y in (points.reshape(-1, 2)[:200] / size).round(3).tolist()]
