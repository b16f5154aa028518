"""Jerman's vesselness filter, which labels dark veins without anyone drawing them."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image

_TAU = 0.5  # Veins with this share of the strongest one's curvature all count as full veins.


def vesselness(picture: Image, scale_px: float = 3.0) -> Floats:
    """From 0 to 1 for each pixel. Above 0.5 is a vein."""
    soft = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), scale_px)
    xx, xy, yy = (cv2.Sobel(soft, cv2.CV_32F, 2 - down, down) for down in range(3))
    mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    # The Hessian's eigenvalue of larger size, where that is positive: across a dark line.
    across = np.where(mean > 1e-3, mean + spread, np.float32(0))
    regular = np.maximum(across, max(_TAU * float(across.max()), 1e-3))
    rising = across**2 * (regular - across) * (3 / (across + regular)) ** 3
    return np.where(across >= regular / 2, np.float32(1), rising)
