"""Everything in a picture that is not the hand: backdrop, window, lens and sensor."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.simulation.rendering.canvas import blur, clouds, log_uniform


def clutter(rng: Rng, shape: tuple[int, int]) -> Floats:
    """Walls, bars, lamps and limbs, from 0 to about 1."""
    side = max(shape)
    scene = rng.random() * (0.5 + 0.15 * clouds(rng, shape, side * rng.uniform(0.1, 0.6)))
    for _ in range(rng.integers(2, 22)):
        level, kind = float(rng.random() ** 2), rng.random()
        points = rng.uniform(0, side, 2) + rng.normal(0, side * rng.uniform(0.03, 0.3), (5, 2))
        corners = points.astype(np.int32)
        if kind < 0.35:
            cv2.fillPoly(scene, [corners[: rng.integers(3, 6)]], level)
        elif kind < 0.7:
            width = int(side * log_uniform(rng, 0.004, 0.12)) + 1
            cv2.polylines(scene, [corners[: rng.integers(2, 4)]], False, level, width)
        elif kind < 0.8:
            step = rng.normal(0, side * 0.04, 2)
            for bar in range(rng.integers(3, 9)):
                ends = (points[:2] + bar * step).astype(np.int32)
                cv2.polylines(scene, [ends], False, level, int(np.hypot(*step) * 0.6) + 1)
        else:
            radii = rng.uniform(0.02, 0.4, 2) * side
            cv2.ellipse(scene, (points[0].tolist(), radii.tolist(), rng.uniform(0, 180)), level, -1)
    scene *= 1 + rng.uniform(0, 0.2) * clouds(rng, shape, side * log_uniform(rng, 0.01, 0.2))
    return blur(np.maximum(scene, 0), side * log_uniform(rng, 0.003, 0.015))


def scratches(rng: Rng, shape: tuple[int, ...], count: int, width_px: int) -> Floats:
    """Straight or gently bowed lines across the window, from 0 to 1."""
    layer = np.zeros(shape, np.uint8)
    along = np.linspace(-1, 1, 9)[:, None]
    for _ in range(count):
        middle, angle = rng.uniform(0.1, 0.9, 2) * shape[::-1], rng.uniform(0, np.pi)
        reach = np.array([np.cos(angle), np.sin(angle)]) * max(shape) * rng.uniform(0.25, 1)
        bow = reach[::-1] * (1, -1) * rng.normal(0, 0.08) * (rng.random() < 0.3)
        path = np.round(16 * (middle + along * reach + along**2 * bow)).astype(np.int32)
        cv2.polylines(layer, [path], False, rng.uniform(150, 255), width_px, cv2.LINE_AA, 4)
    return layer.astype(np.float32) / 255


def motion_blur(rng: Rng, image: Floats, length_px: float) -> Floats:
    angle = rng.uniform(0, np.pi)
    kernel = np.zeros((2 * int(length_px / 2) + 3,) * 2, np.float32)
    middle, reach = len(kernel) // 2, np.array([np.cos(angle), np.sin(angle)]) * length_px / 2
    cv2.polylines(kernel, [np.round([middle - reach, middle + reach]).astype(np.int32)], False, 1)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def expose(rng: Rng, scene: Floats, level: float, noise: float, black: float = 0.0) -> Image:
    """An 8-bit picture in which a scene value of 1 reads `level`. All three are grey levels."""
    grain = rng.standard_normal(scene.shape, np.float32) * np.float32(noise)
    return np.asarray(np.clip(scene * level + grain + (black + 0.5), 0, 255), np.uint8)
