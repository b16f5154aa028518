"""Small pictures of skin, as a crop would show it, in pairs that differ as two visits do."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.warping import square
from veingate.simulation.rendering.canvas import blur, clouds, log_uniform
from veingate.simulation.rendering.optics import expose, motion_blur, scratches


@dataclass(frozen=True)
class Patch:
    """A square on a picture of skin, in that picture's pixels."""

    centre: Floats
    down: Floats  # From its top edge to its bottom edge.
    mirrored: bool

    def sample(self, rng: Rng, layers: Floats, side: int, move: Floats) -> Floats:
        """The patch after an affine `move` in output pixels, flexed a little as living skin is."""
        view = square(self.centre, self.down, side).astype(np.float32)
        steps = np.arange(side, dtype=np.float32)
        x, y = (
            axis[0] * steps + (axis[1] * steps[:, None] + axis[2]) + 0.7 * _drift(rng, (side, side))
            for axis in cv2.invertAffineTransform(move.astype(np.float32))
        )
        x = side - 1 - x if self.mirrored else x
        columns, rows = (axis[0] * x + axis[1] * y + axis[2] for axis in view)
        return cv2.remap(layers, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def absorbed(rng: Rng, skin: Floats) -> Floats:
    """Veins, creases and mottling show more or less with warmth, pressure and the light's angle."""
    shape = skin.shape[:2]
    veins = np.exp(rng.normal(0, 0.3) + 0.25 * _drift(rng, shape))
    creases = rng.normal(0.9, 0.35) + 0.35 * _drift(rng, shape)
    flush = clouds(rng, shape, rng.uniform(5, 16)) * log_uniform(rng, 0.002, 0.011)
    return np.asarray(skin[..., 0] * veins + skin[..., 1] * creases + skin[..., 2] + flush)


def relief(rng: Rng, side: int) -> Floats:
    """Shading from the swell of the flesh. All hands swell alike, so it must not be matched."""
    axis = np.linspace(-1, 1, side, dtype=np.float32)
    across, down = (np.exp(-rng.uniform(0, 0.25) * (axis - rng.normal(0, 0.4)) ** 2) for _ in "xy")
    swell = 1 + log_uniform(rng, 0.005, 0.04) * _drift(rng, (side, side))
    return np.asarray(across * down[:, None] * swell, np.float32)


def wrinkles(rng: Rng, shape: tuple[int, int]) -> Floats:
    """Parallel folds, light and dark, that appear where the skin bunches."""
    angle, pitch = rng.uniform(0, np.pi), log_uniform(rng, 1.5, 12)
    streaks = cv2.resize(clouds(rng, (shape[0] * 2, 8), pitch), (shape[1] * 2, shape[0] * 2))
    view = square(np.array(shape), shape[0] * np.array([np.cos(angle), np.sin(angle)]), shape[0])
    turned = cv2.warpAffine(streaks, view, shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return np.asarray(turned * np.clip(_drift(rng, shape) - 0.2, 0, 1))


def window_marks(rng: Rng, shape: tuple[int, int]) -> Floats:
    """The light that scratches, specks or a smudge take away."""
    kind = rng.random()
    if kind < 0.7:
        lines = scratches(rng, shape, int(rng.integers(1, 6)), int(rng.choice([1, 1, 2, 2, 3, 4])))
        strength = log_uniform(rng, 0.06, 0.7) * rng.choice([1, 1, -1])
        return np.asarray(blur(lines, log_uniform(rng, 0.3, 2.0)) * strength)
    if kind < 0.85:
        specks = (clouds(rng, shape, rng.uniform(2, 9)) > rng.uniform(1.7, 2.4)).astype(np.float32)
        return blur(specks, rng.uniform(0.5, 2)) * log_uniform(rng, 0.08, 0.6)
    patchy = np.clip(clouds(rng, shape, 45), 0, 1)
    return np.asarray(
        patchy * (1 + clouds(rng, shape, rng.uniform(3, 14))) * rng.uniform(0.03, 0.2)
    )


def photograph(rng: Rng, scene: Floats, noisiest: float) -> Image:
    """Through a lens, a sensor that may be coarser than the crop, and sometimes JPEG."""
    side = len(scene)
    if rng.random() < 0.1:
        scene = motion_blur(rng, scene, rng.uniform(2, 6))
    scene = blur(scene, log_uniform(rng, 0.3, 1.8))
    sensor = round(side * min(1.0, log_uniform(rng, 0.55, 1.6)))
    scene = cv2.resize(scene, (sensor, sensor))
    level = log_uniform(rng, 45, 270)
    picture = expose(rng, scene, level, level * log_uniform(rng, 0.0015, noisiest))
    if rng.random() < 0.3:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(72, 98))]
        picture = np.asarray(cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], 0))
    return cv2.resize(picture, (side, side))


def _drift(rng: Rng, shape: tuple[int, ...]) -> Floats:
    """Broad clouds, cut from one large field because every view needs several."""
    field = _drift_field()
    top, left = rng.integers(len(field) - max(shape), size=2)
    return field[top : top + shape[0], left : left + shape[1]]


@cache
def _drift_field() -> Floats:
    return clouds(np.random.default_rng(0), (2048, 2048), 26)
