"""Finds a hand's landmarks on its outline. It needs a dark background and spread fingers."""

from dataclasses import dataclass

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.palm.placing import Placing
from veingate.recognition.thermal.curves import Points, around, centre_of_gravity, to_pairs
from veingate.recognition.thermal.fingers import find_fingers
from veingate.recognition.thermal.landmarks import DIGITS, hand_contour, is_clockwise
from veingate.recognition.thermal.silhouette import Silhouette

_WORKING_PIXELS = 320 * 240
_LEAST_SIDE_PX = 16
_LEVELS = (1, 1.25, 0.7)  # Of Otsu's. Higher parts fingers that touch, and lower keeps dim ones.
# Lengths are in radii of the largest circle inside the outline.
_NECK = 0.1  # Stray blobs that hang on by less are cut off.
_LEAST_PROMINENCE = 0.15
_SMOOTHING = 0.04
_TIP_REACH, _WIDEST_TIP = 0.7, 0.75  # So far back along the outline, a wrist is wider than this.
_PALM = np.add.outer([-0.45, 0, 0.45], [0.3j, 0.7j, 1.1j]).ravel()  # In spans, from the valleys.


@dataclass(frozen=True)
class Outline:
    contour: Points  # In frame pixels, laid out as in `thermal.landmarks`.

    @property
    def valleys(self) -> Floats:
        """From the thumb's on."""
        return to_pairs(self.contour[DIGITS[:4, 2]])

    @property
    def span(self) -> float:
        return abs(self._axes()[1])

    @property
    def side(self) -> str:
        return "left" if is_clockwise(self.contour) else "right"

    def view(self, spans: float, drop: float, side_px: int) -> Floats:
        """The affine map from an upright square, `drop` spans below the valleys, to the frame."""
        origin, down = self._axes()
        return Placing(origin, -1j * down, down).view(spans, drop, side_px)

    def view_between_edges(self, side_px: int) -> Floats:
        """The square whose top edge joins the roots of the index and the little finger."""
        index, little = self.contour[DIGITS[[1, 4], ::2]].mean(1)
        down = self._axes()[1] / self.span * abs(little - index)
        return Placing((index + little) / 2, -1j * down, down).view(1, 0.5, side_px)

    def has_palm(self) -> bool:
        """False where an arm or clutter was taken for a finger, which turns the crop aside."""
        origin, down = self._axes()
        ring, palm = to_pairs(self.contour), to_pairs(origin - 1j * down * _PALM).tolist()
        return all(cv2.pointPolygonTest(ring, point, False) > 0 for point in palm)

    def _axes(self) -> tuple[complex, complex]:
        """The middle of the outer finger valleys, and one span from there towards the wrist."""
        index, little = self.contour[DIGITS[[1, 3], 2]]
        return (index + little) / 2, (little - index) * (1j if is_clockwise(self.contour) else -1j)


def trace_hand(frame: Image) -> Outline | None:
    """The largest bright thing, if that is an open hand."""
    zoom = (_WORKING_PIXELS / frame.size) ** 0.5
    if min(frame.shape) * min(zoom, 1) < _LEAST_SIDE_PX:
        return None
    small = cv2.GaussianBlur(cv2.resize(frame, None, None, zoom, zoom, cv2.INTER_AREA), (3, 3), 0)
    # A lamp behind the hand would otherwise make up Otsu's bright class alone.
    capped = np.minimum(small, np.uint8(np.quantile(small[::4, ::4], 0.93)))
    otsu = cv2.threshold(capped, 0, 1, cv2.THRESH_OTSU)[0] + 0.5
    picture = small.astype(np.float32)
    for level in _LEVELS:
        silhouette = Silhouette(picture - level * otsu, picture, zoom)
        if (hand := _largest_hand(silhouette)) and hand.has_palm():
            return hand
    return None


def _largest_hand(silhouette: Silhouette) -> Outline | None:
    body = next(iter(silhouette.bodies()), None)
    if body is None or (ring := silhouette.trace(body, _NECK * body.radius)) is None:
        return None
    # Of the rows of four tips, this takes the one without the thumb.
    rows = find_fingers(ring, _tips(ring, body.radius), body.radius)
    contour = hand_contour(ring, rows[0]) if rows else None
    return None if contour is None else Outline(silhouette.to_frame(contour))


def _tips(ring: Points, radius: float) -> Floats:
    """The peaks of the distance from the centroid that are prominent, and narrow as digits are."""
    distances = np.abs(ring - centre_of_gravity(ring)) / radius
    start = int(distances.argmin())
    smooth = cv2.GaussianBlur(np.roll(distances, -start), (1, 0), 0, sigmaY=_SMOOTHING * radius)
    smooth = smooth.ravel()
    peaks = 1 + np.flatnonzero((smooth[1:-1] > smooth[:-2]) & (smooth[1:-1] >= smooth[2:]))
    falls = np.array([min(_fall(smooth[at::-1]), _fall(smooth[at:])) for at in peaks])
    tips = np.sort((peaks[falls > _LEAST_PROMINENCE] + start) % len(ring))
    behind, ahead = around(ring, max(1, round(_TIP_REACH * radius)))
    return np.asarray(tips[np.abs(ahead - behind)[tips] < _WIDEST_TIP * radius])


def _fall(distances: Floats) -> float:
    """How far they drop from the first before any rises above it."""
    return float(distances[0] - distances[np.maximum.accumulate(distances) <= distances[0]].min())
