"""Tells what is warm from its background, and traces it to a fraction of a pixel."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.thermal.curves import (
    Points,
    around,
    evenly_spaced,
    from_pairs,
    smoothed,
    to_pairs,
)

_WORKING_PIXELS = 320 * 240  # Every frame is brought to this size.
_LEAST_SIDE_PX = 16
_LEAST_AREA = 0.008 * _WORKING_PIXELS
_LEAST_CONTRAST = 8  # In units of the sensor's noise.
_FAINTEST_EDGE = 0.14  # Of the scene's contrast. Cold fingers reach little more.
_MOST_BODIES = 4
_PAD = 2


@dataclass(frozen=True)
class Body:
    """One warm thing."""

    mask: Image
    corner: complex  # Of the mask, in the silhouette.
    radius: float  # Of the largest circle inside. For a hand, about half the palm's width.


@dataclass(frozen=True)
class Silhouette:
    warmth: Floats  # Zero on an edge, and positive on its warm side.
    contrast: Floats  # Across the nearest edge.
    zoom: float  # Its pixels for each of the frame's.

    @classmethod
    def of(cls, frame: Image) -> "Silhouette | None":
        """None for a scene that is all of one temperature."""
        zoom = (_WORKING_PIXELS / frame.size) ** 0.5
        if min(frame.shape) * min(zoom, 1) < _LEAST_SIDE_PX:
            return None
        resampling = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        picture = cv2.resize(frame.astype(np.float32), None, None, zoom, zoom, resampling)
        picture = cv2.GaussianBlur(picture, (5, 5), 0.8)
        level, contrast = _otsu(picture[::4, ::4])
        noise = _noise(frame) * min(zoom, 1)
        if contrast <= _LEAST_CONTRAST * noise:
            return None
        # One level for the whole frame would thin a cold finger or lose it. So near an edge,
        # the level lies halfway between that edge's two sides.
        window = np.ones((2 * max(4, round(1.5 * zoom)) + 1,) * 2, np.uint8)
        high, low = cv2.dilate(picture, window), cv2.erode(picture, window)
        spread = high - low
        near_edge = spread > max(_FAINTEST_EDGE * contrast, _LEAST_CONTRAST * noise)
        return cls(picture - np.where(near_edge, low + spread / 2, np.float32(level)), spread, zoom)

    def bodies(self) -> list[Body]:
        """The largest first, with their holes filled."""
        rings = [ring for ring in _rings(self.warmth > 0) if cv2.contourArea(ring) > _LEAST_AREA]
        return [_body(ring) for ring in sorted(rings, key=cv2.contourArea)[::-1][:_MOST_BODIES]]

    def with_holes(self, body: Body) -> Body:
        left, top = int(body.corner.real) + _PAD, int(body.corner.imag) + _PAD
        height, width = (side - 2 * _PAD for side in body.mask.shape)
        warm = np.pad(self.warmth[top : top + height, left : left + width] > 0, _PAD)
        return replace(body, mask=body.mask & warm)

    def trace(self, body: Body, neck: float) -> Points | None:
        """The clockwise outline, less whatever hangs on by a neck thinner than `neck` pixels."""
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(neck) | 1,) * 2)
        cores = _rings(cv2.erode(body.mask, disc))
        if not cores:
            return None
        core = np.zeros_like(body.mask)
        cv2.drawContours(core, [max(cores, key=cv2.contourArea)], 0, 1, cv2.FILLED)
        ring = from_pairs(_rings(cv2.dilate(core, disc))[0])[::-1] + body.corner
        if len(ring) < 4 * body.radius + 8:
            return None
        ring = smoothed(smoothed(ring))
        return evenly_spaced(smoothed(ring + self._way_to_edge(ring)))

    def edge_width(self, curves: Points) -> Floats:
        """How many pixels the temperature takes to fall, across each row of points."""
        across = 1j * (curves[:, 2:] - curves[:, :-2])
        across /= 2 * np.abs(across) + 1e-9
        on = curves[:, 1:-1]
        fall = np.abs(_sample(self.warmth, on + across) - _sample(self.warmth, on - across))
        return np.asarray((_sample(self.contrast, on).sum(1) + 1e-3) / (fall.sum(1) + 1e-6))

    def is_warm(self, points: Points) -> Image:
        return _sample(self.warmth, points) > 0

    def at_border(self, points: Points) -> Image:
        height, width = self.warmth.shape
        x, y = points.real, points.imag
        return np.asarray((np.minimum(x, y) < 1.5) | (x > width - 2.5) | (y > height - 2.5))

    def to_frame(self, points: Points) -> Points:
        return (points + (0.5 + 0.5j)) / self.zoom - (0.5 + 0.5j)

    def _way_to_edge(self, ring: Points) -> Points:
        """One step of Newton's method, across the outline."""
        behind, ahead = around(ring, 2)
        outward = 1j * (behind - ahead) / (np.abs(behind - ahead) + 1e-9)
        inner, outer = _sample(self.warmth, ring + np.outer([-0.25, 1.25], outward))
        crossing = np.clip(1.5 * inner / np.maximum(inner - outer, 1e-6) - 0.25, -1, 2)
        return np.asarray(outward * np.where(inner > outer, crossing, 0))


def _otsu(picture: Floats) -> tuple[float, float]:
    """The level that splits warm from cool, and the difference between the two."""
    levels = np.sort(picture, None).astype(np.float64)
    levels = np.minimum(levels, levels[int(0.97 * len(levels))])  # A hot drink is no hand.
    sums, cool = levels.cumsum(), np.arange(1, len(levels))
    warm = len(levels) - cool
    gaps = (sums[-1] - sums[:-1]) / warm - sums[:-1] / cool
    split = np.argmax(cool * warm * gaps**2)
    return float(levels[split] + levels[split + 1]) / 2, float(gaps[split])


def _noise(frame: Image) -> float:
    """The usual step between neighbours, which is never known to be under half a level."""
    rows = frame[:: max(1, len(frame) // 12)]
    steps = np.sort(cv2.absdiff(rows[:, 1:], rows[:, :-1]), None)
    return max(float(steps[len(steps) // 2]), 0.5)


def _rings(mask: Image) -> list[Image]:
    return list(cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])


def _body(ring: Image) -> Body:
    left, top, width, height = cv2.boundingRect(ring)
    mask = np.zeros((height + 2 * _PAD, width + 2 * _PAD), np.uint8)
    cv2.drawContours(mask, [ring], 0, 1, cv2.FILLED, offset=(_PAD - left, _PAD - top))
    radius = 2 * cv2.distanceTransform(mask[::2, ::2], cv2.DIST_L2, 3).max()
    return Body(mask, complex(left - _PAD, top - _PAD), float(radius))


def _sample(picture: Floats, points: Points) -> Floats:
    return cv2.remap(picture, to_pairs(points), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
