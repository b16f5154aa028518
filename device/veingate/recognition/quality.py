"""The quality gate's measures and limits.

A poor picture is refused rather than matched badly: strangers look alike once blur, glare or
distance has taken their veins away.
"""

import math

import cv2
import numpy as np

from veingate.arrays import Floats, Image

CLIPPED_LEVEL = 250
MOST_CLIPPED = 0.3
LEAST_LEVEL = 0.06  # Below 15 grey levels, a vein is less than one level deep.
_LEAST_SMOOTHNESS = 0.5  # Skin's neighbouring pixels are alike, and noise's are not.


def exposure(crop: Image) -> tuple[float, float]:
    """The mean level and the saturated fraction, both from 0 to 1."""
    return cv2.mean(crop)[0] / 255, int(np.count_nonzero(crop >= CLIPPED_LEVEL)) / crop.size


def exposure_fault(level: float, clipped: float) -> str | None:
    if clipped > MOST_CLIPPED:
        return "too_bright"
    return "too_dark" if level < LEAST_LEVEL else None


def is_featureless(picture: Image) -> bool:
    """True of a blank picture and of pure noise."""
    deviation = float(cv2.meanStdDev(picture)[1][0, 0])
    steps = cv2.norm(picture[1:], picture[:-1], cv2.NORM_L2SQR) / picture[1:].size
    return deviation < 0.5 or 1 - steps / (2 * deviation**2) < _LEAST_SMOOTHNESS


def edge_blur_px(picture: Image, *, rows_adjoin: bool = True) -> float:
    """The blur of the strongest edges, from how much a known further blur weakens them."""
    known = 2.0
    sharp = picture.astype(np.float32)
    soft = cv2.GaussianBlur(sharp, (11, 11 if rows_adjoin else 1), known)
    before, after = (_edge_energy(each, rows_adjoin) for each in (sharp, soft))
    # For a step, the energy falls as the cube of its width.
    widening = (before / (after + 1e-9)) ** (1 / 3)
    return known / math.sqrt(max(widening**2 - 1, 0.01))


def fine_detail(crop: Image) -> float:
    """Fine contrast over coarse, for a crop that has no outline to judge. A blur tends to 0.27."""
    levels = cv2.log(crop.astype(np.float32) + 8)
    soft = [cv2.GaussianBlur(levels, (0, 0), sigma)[6:-6:2, 6:-6:2] for sigma in (1, 2, 4)]
    fine, coarse = (np.median(np.abs(soft[at] - soft[at + 1])) for at in (0, 1))
    return float(fine / (coarse + 1e-9))


def blur_fault(sharpness: float) -> str | None:
    return "blurred" if sharpness < 1 else None


def offset_of(point: Floats | tuple[float, float], shape: tuple[int, ...]) -> tuple[float, float]:
    return float(2 * point[0] / shape[1] - 1), float(2 * point[1] / shape[0] - 1)


def _edge_energy(picture: Floats, rows_adjoin: bool) -> float:
    """Fourth powers, so that noise and veins count for nothing beside an outline."""
    corner = picture[1:, 1:]
    steps = cv2.subtract(corner, picture[1:, :-1])
    squares = steps * steps
    if rows_adjoin:
        cv2.accumulateSquare(cv2.subtract(corner, picture[:-1, 1:]), squares)
    return float(cv2.norm(squares, cv2.NORM_L2SQR))
