"""What lies in and under one identity's skin: veins at several depths, creases and mottling."""

from dataclasses import dataclass

import numpy as np

from veingate.arrays import Floats, Rng
from veingate.simulation.rendering.canvas import Canvas, log_uniform, rounded, wander

# Every palm has these three near the same place, so they say little about whose it is.
_MAIN_CREASES = (
    np.array([[-42, 32], [-18, 29], [4, 21], [19, 6]]),
    np.array([[43, 27], [18, 32], [-6, 43], [-26, 58]]),
    np.array([[43, 29], [18, 39], [4, 66], [5, 98]]),
)
_VEIN_DEPTHS = (  # Blur in mm, width range in mm, vessels in a 100 mm square, length in mm.
    (0.45, (0.4, 1.0), 16, 22),
    (0.8, (0.8, 1.8), 9, 55),
    (1.5, (1.4, 3.0), 5, 80),
)


@dataclass(frozen=True)
class Skin:
    """Each layer is the fraction of light that it takes away."""

    veins: Floats
    creases: Floats
    mottle: Floats


def palm_skin(rng: Rng, canvas: Canvas) -> Skin:
    return Skin(
        veins=veins(rng, canvas, wayward=0.45) * log_uniform(rng, 0.035, 0.12),
        creases=_palm_creases(rng, canvas) * log_uniform(rng, 0.025, 0.11),
        mottle=mottle(rng, canvas) * log_uniform(rng, 0.003, 0.011),
    )


def veins(rng: Rng, canvas: Canvas, wayward: float) -> Floats:
    """A branching net that runs up the canvas, straying by about `wayward` radians."""
    total = np.zeros(canvas.shape, np.float32)
    area = canvas.width_mm * (canvas.height_mm + 30) / 100**2
    for blur_mm, widths, density, length in _VEIN_DEPTHS:
        layer = canvas.blank()
        for _ in range(rng.poisson(density * area * rng.uniform(0.6, 1.5))):
            start = _anywhere(rng, canvas) + np.array([0, 15])
            angle = rng.normal(0, wayward) if rng.random() < 0.7 else rng.normal(0, 3 * wayward)
            path = wander(rng, start, angle, length * rng.uniform(0.5, 1.5), 0.4)
            width, strength = rng.uniform(*widths), rng.uniform(0.45, 1)
            for _ in range(rng.poisson(len(path) / 16)):
                fork = path[rng.integers(len(path))]
                turn = angle + rng.choice([-1, 1]) * rng.uniform(0.4, 1.4)
                branch = wander(rng, fork, turn, rng.uniform(8, 30), 0.45)
                canvas.stroke(layer, branch, width * 0.7, strength * 0.8)
            canvas.stroke(layer, path, width, strength)
        surfacing = np.exp(0.4 * canvas.clouds(rng, 11))  # A vessel dives and rises.
        depth = canvas.soften(layer, blur_mm * rng.uniform(0.75, 1.35))
        total += depth * surfacing * rng.uniform(0.4, 1.1)
    return total


def mottle(rng: Rng, canvas: Canvas) -> Floats:
    return np.asarray(
        0.5 * canvas.clouds(rng, 1.3) + 0.8 * canvas.clouds(rng, 2.7) + canvas.clouds(rng, 6)
    )


def _palm_creases(rng: Rng, canvas: Canvas) -> Floats:
    layer = canvas.blank()
    for _ in range(rng.integers(10, 70)):
        start = rng.uniform((-45, -5), (60, 100))
        angle = rng.choice([0, 1.3, rng.uniform(0, 3)]) + rng.normal(0, 0.3)
        path = wander(rng, start, angle, log_uniform(rng, 5, 35), 0.12)
        canvas.stroke(layer, path, 0.5, rng.uniform(0.15, 0.6))
    for crease in _MAIN_CREASES:
        path = rounded(crease + rng.normal(0, 2, 2) + rng.normal(0, 2.2, crease.shape))
        canvas.stroke(layer, path, rng.uniform(0.5, 1.2), rng.uniform(0.6, 1))
    return np.asarray(canvas.soften(layer, 0.35) * np.exp(0.35 * canvas.clouds(rng, 7)))


def _anywhere(rng: Rng, canvas: Canvas) -> Floats:
    size = np.array([canvas.width_mm, canvas.height_mm])
    return np.asarray(rng.random(2) * size + (canvas.left_mm, canvas.top_mm))
