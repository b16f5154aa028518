"""A drawing surface measured in millimetres, and the random strokes and fields drawn on it."""

from dataclasses import dataclass

import cv2
import numpy as np

from veingate.arrays import Floats, Image, Rng

_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Canvas:
    left_mm: float
    top_mm: float
    width_mm: float
    height_mm: float
    px_per_mm: float

    @property
    def shape(self) -> tuple[int, int]:
        return round(self.height_mm * self.px_per_mm), round(self.width_mm * self.px_per_mm)

    def blank(self) -> Image:
        return np.zeros(self.shape, np.uint8)

    def to_pixels(self, points_mm: Floats) -> Floats:
        return np.asarray((points_mm - (self.left_mm, self.top_mm)) * self.px_per_mm)

    def axes_mm(self) -> tuple[Floats, Floats]:
        """A row of x and a column of y, which broadcast to the canvas."""
        rows, columns = (np.arange(n, dtype=np.float32) / self.px_per_mm for n in self.shape)
        return columns[None] + self.left_mm, rows[:, None] + self.top_mm

    def stroke(self, layer: Image, path_mm: Floats, width_mm: float, strength: float = 1) -> None:
        width_px = width_mm * self.px_per_mm
        level = 255 * strength * min(1.0, width_px)  # A line under a pixel wide is fainter.
        thickness = max(1, round(width_px))
        points = [self._fixed(path_mm)]
        cv2.polylines(layer, points, False, level, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def fill(self, layer: Image, outline_mm: Floats, level: int = 255) -> None:
        cv2.fillPoly(layer, [self._fixed(outline_mm)], level, cv2.LINE_AA, _SUBPIXEL_BITS)

    def soften(self, layer: Image, sigma_mm: float) -> Floats:
        """Blur a drawn layer, and scale it to 0..1."""
        return blur(layer.astype(np.float32) / 255, sigma_mm * self.px_per_mm)

    def clouds(self, rng: Rng, size_mm: float) -> Floats:
        return clouds(rng, self.shape, size_mm * self.px_per_mm)

    def mound(self, centre_mm: Floats, radii_mm: tuple[float, float]) -> Floats:
        x, y = self.axes_mm()
        across = np.exp(-(((x - centre_mm[0]) / radii_mm[0]) ** 2)).astype(np.float32)
        along = np.exp(-(((y - centre_mm[1]) / radii_mm[1]) ** 2)).astype(np.float32)
        return np.asarray(across * along)

    def _fixed(self, points_mm: Floats) -> Image:
        return np.asarray(np.round(self.to_pixels(points_mm) * 2**_SUBPIXEL_BITS).astype(np.int32))


def blur(image: Floats, sigma_px: float) -> Floats:
    return cv2.GaussianBlur(image, (0, 0), sigma_px) if sigma_px > 0.25 else image


def clouds(rng: Rng, shape: tuple[int, ...], size_px: float) -> Floats:
    """A smooth random field of about unit deviation, with blobs about `size_px` across."""
    size_px = max(size_px, 1.0)
    coarse = [int(side / size_px) + 3 for side in shape]
    seeds = rng.standard_normal(coarse, np.float32)
    field = cv2.resize(seeds, None, fx=size_px, fy=size_px, interpolation=cv2.INTER_CUBIC)
    top, left = rng.integers(0, int(size_px) + 1, 2)
    return field[top : top + shape[0], left : left + shape[1]]


def heading(angle: float) -> Floats:
    """The unit vector at `angle` radians clockwise from straight up."""
    return np.array([np.sin(angle), -np.cos(angle)])


def wander(rng: Rng, start: Floats, angle: float, length_mm: float, wiggle: float) -> Floats:
    """A smooth random path that keeps roughly to its first heading."""
    step_mm = 1.5
    steps = max(2, int(length_mm / step_mm))
    knots = rng.normal(0, wiggle, int(length_mm / rng.uniform(5, 12)) + 2)
    angles = angle + np.interp(np.linspace(0, len(knots) - 1, steps), range(len(knots)), knots)
    moves = step_mm * np.stack([np.sin(angles), -np.cos(angles)], 1)
    return np.asarray(start + np.vstack([[0, 0], np.cumsum(moves, 0)]))


def rounded(path: Floats, passes: int = 3) -> Floats:
    """Cut the corners off a path, keeping its ends."""
    for _ in range(passes):
        cuts = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]], 1)
        path = np.vstack([path[:1], cuts.reshape(-1, 2), path[-1:]])
    return path


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())
