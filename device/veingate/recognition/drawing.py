"""A picture of what the recognizer saw. It is biometric data, so it is made only on request."""

import cv2
import numpy as np

from veingate.arrays import Image
from veingate.recognition.images import Picture, eight_bit, grey
from veingate.recognition.sighting import Sighting

_HEIGHT = 480
_BOX_COLOUR = (120, 220, 60)
_LANDMARK_COLOUR = (40, 170, 255)


def draw(frame: Picture, sighting: Sighting) -> Image:
    """The frame with its landmarks and crop, then the crop and its vein map. Colours are BGR."""
    picture = eight_bit(grey(frame))
    scale = _HEIGHT / len(picture)
    whole = _panel(picture, _HEIGHT, sighting.reason or sighting.side or "")
    if len(sighting.box):
        box = np.round(sighting.box * scale).astype(np.int32)
        cv2.polylines(whole, [box], True, _BOX_COLOUR, 2, cv2.LINE_AA)
    for x, y in sighting.landmarks * scale:
        cv2.circle(whole, (round(x), round(y)), 5, _LANDMARK_COLOUR, -1, cv2.LINE_AA)
    if not sighting.crop.size:
        return whole
    crop = _panel(sighting.crop, _HEIGHT // 2, "crop")
    veins = _panel(_vein_map(sighting.crop), _HEIGHT // 2, "veins")
    return np.hstack([whole, np.vstack([crop, veins])])


def _vein_map(crop: Image) -> Image:
    """Dark lines, by the greater curvature of the brightness."""
    levels = cv2.GaussianBlur(np.log(crop.astype(np.float32) + 8), (0, 0), 1.8)
    xx, xy, yy = (cv2.Sobel(levels, -1, *order) for order in ((2, 0), (1, 1), (0, 2)))
    curvature = np.maximum(xx + yy + np.hypot(xx - yy, 2 * xy), 0)
    return np.asarray(255 * np.minimum(curvature / (np.percentile(curvature, 97) + 1e-6), 1), "u1")


def _panel(picture: Image, height: int, title: str) -> Image:
    width = max(1, min(4 * height, round(picture.shape[1] * height / len(picture))))
    stretched = cv2.convertScaleAbs(picture, alpha=235 / max(int(picture.max()), 1))
    panel = cv2.cvtColor(cv2.resize(stretched, (width, height)), cv2.COLOR_GRAY2BGR)
    cv2.putText(panel, title, (8, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, _BOX_COLOUR, 1, cv2.LINE_AA)
    return panel
