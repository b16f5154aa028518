"""A finger lit from behind. Its axis runs down the canvas."""

import cv2
import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.simulation.rendering.canvas import Canvas, blur, clouds, log_uniform, wander
from veingate.simulation.rendering.optics import expose
from veingate.simulation.rendering.skin import Skin, mottle, veins

# Finger vessels are about half a palm's size, so they are grown on a canvas of double size.
FINGER_SKIN = Canvas(-40, -65, 80, 130, 2.0)
SKIN_PX_PER_MM = 2 * FINGER_SKIN.px_per_mm


def finger_skin(rng: Rng) -> Skin:
    canvas = FINGER_SKIN
    folds = canvas.blank()
    for joint in rng.normal((-30, 22), 8):
        for _ in range(rng.integers(1, 5)):
            start = np.array([rng.uniform(-45, 0), joint + rng.normal(0, 3)])
            fold = wander(rng, start, rng.normal(np.pi / 2, 0.1), rng.uniform(20, 80), 0.1)
            canvas.stroke(folds, fold, rng.uniform(0.5, 1.5), rng.uniform(0.3, 1))
    # Light that has crossed a whole finger is diffuse, so even shallow veins look soft.
    net = blur(veins(rng, canvas, wayward=0.27), rng.uniform(0.5, 2.4))
    return Skin(
        veins=net * log_uniform(rng, 0.12, 0.4),
        creases=canvas.soften(folds, 0.5) * rng.normal(-0.02, 0.05),
        mottle=mottle(rng, canvas) * log_uniform(rng, 0.004, 0.014),
    )


def transmitted(rng: Rng, shape: tuple[int, ...], half_width_px: float) -> Floats:
    """Light through the flesh: bright at the joints, dim along the bones, leaking at the sides."""
    y = np.arange(shape[0], dtype=np.float32)[:, None] / half_width_px
    x = (np.arange(shape[1], dtype=np.float32) - shape[1] / 2) / half_width_px
    along = np.full_like(y, rng.uniform(0.15, 0.8))
    for joint in np.arange(rng.uniform(-3, 0), y[-1, 0] + 1, rng.uniform(2.3, 3.3)):
        along += rng.uniform(0.1, 0.9) * np.exp(-(((y - joint) / rng.uniform(0.35, 1.1)) ** 2))
    rim = rng.uniform(0, 1, 2) ** 2 * np.sign(rng.normal(0.7, 1))
    edge = np.minimum(np.abs(x), 1) ** rng.uniform(3, 12) * np.where(x < 0, rim[0], rim[1])
    light = (along + 0.6 * np.maximum(edge, 0)) * (1 + 0.6 * np.minimum(edge, 0))
    light *= np.exp(rng.uniform(0.02, 0.12) * clouds(rng, shape, half_width_px))
    return np.asarray(light / np.percentile(light, 85), np.float32)


def photograph_finger(rng: Rng, skin: Skin, width_mm: float, shape: tuple[int, int]) -> Image:
    """The finger lying across a dark frame, rolled, slid and a little askew."""
    rows, columns = shape
    px_per_mm = columns / 52
    y, x = np.indices(shape, np.float32)
    along = (x - columns / 2) / px_per_mm + rng.normal(0, 1.2)
    middle = rows / 2 + rng.normal(0, 0.02 * rows) + rng.normal(0, 0.03) * (x - columns / 2)
    half_width = width_mm / 2 * (1 - 0.003 * along)
    across = (y - middle) / px_per_mm / half_width
    around = (np.arcsin(np.clip(across, -1, 1)) + rng.normal(0, 0.1)) * half_width

    absorbed = skin.veins + skin.creases + skin.mottle
    source_x, source_y = (
        (each * SKIN_PX_PER_MM + side / 2).astype(np.float32)
        for each, side in zip((around, along), absorbed.shape[::-1], strict=True)
    )
    seen = cv2.remap(absorbed, source_x, source_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    light = transmitted(rng, (columns, rows), width_mm / 2 * px_per_mm).T
    cover = np.clip((1 - np.abs(across)) * half_width * px_per_mm / 2, 0, 1)
    scene = cover * (0.2 + 0.8 * light) * np.exp(-seen) + (1 - cover) * 0.04
    return expose(rng, blur(scene.astype(np.float32), 1.0), rng.uniform(140, 175), 1.0, 3)
