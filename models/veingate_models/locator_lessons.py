"""What the locator learns from: rendered scenes with known landmarks, and its loss on them."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.palm import locator
from veingate.recognition.palm.locator import SIDE, STRIDE
from veingate.simulation.rendering.anatomy import Anatomy, Pose
from veingate.simulation.rendering.canvas import blur, clouds, log_uniform
from veingate.simulation.rendering.optics import clutter, expose, motion_blur, scratches
from veingate.simulation.rendering.palm import LitHand, View, hand_canvas, light_hand, place
from veingate.simulation.rendering.skin import palm_skin

_SHAPE = (SIDE, SIDE)
_ABSENT = -100.0
_HEAT_SIGMA = 1.1  # In cells.


class LocatorLessons:
    """Posing a hand is slow and viewing it is quick, so a stock of poses is seen many ways."""

    def __init__(self, seed: int, hands: int, batch: int = 32) -> None:
        rng = np.random.default_rng(seed)
        canvas = hand_canvas(px_per_mm=1.0)
        skins = [palm_skin(rng, canvas) for _ in range(1 + hands // 20)]

        def posed(spread: float, reach: float) -> LitHand:
            pose, skin = Pose.random(rng, spread, reach), skins[rng.integers(len(skins))]
            return _misshapen(rng, light_hand(rng, canvas, Anatomy.random(rng), pose, skin))

        self._open = [
            posed(rng.uniform(0.05, 1.4), 1 - 0.35 * rng.random() ** 3)
            for _ in trange(hands, desc="posing hands", mininterval=5)
        ]
        self._fists = [posed(0, rng.uniform(0.05, 0.25)) for _ in range(1 + hands // 10)]
        self._backdrops = [clutter(rng, _SHAPE) for _ in range(hands)]
        self._batch = batch

    def __call__(self, rng: Rng) -> tuple[Floats, Floats]:
        pictures, landmarks = zip(*(self.example(rng) for _ in range(self._batch)), strict=True)
        inputs = np.stack([locator.network_input(picture) for picture in pictures])[:, None]
        return inputs, ((np.stack(landmarks) - (STRIDE - 1) / 2) / STRIDE).astype(np.float32)

    def example(self, rng: Rng) -> tuple[Image, Floats]:
        close, kind = rng.random() < 0.42, rng.random()
        backdrop = self._backdrops[rng.integers(len(self._backdrops))]
        backdrop = backdrop * (rng.uniform(0, 0.3) if rng.random() < 0.5 else rng.uniform(0.3, 2.2))
        if rng.random() < 0.12:
            backdrop = backdrop * 0.4 + rng.uniform(0.4, 1.8)
        stock = self._open if kind < 0.9 else self._fists
        view = _close_view(rng) if close else _frame_view(rng)
        scene, landmarks = place(stock[rng.integers(len(stock))], view, backdrop)
        if kind >= 0.9:
            scene = backdrop if kind > 0.97 else scene
            landmarks = np.full_like(landmarks, _ABSENT)
        picture = _photograph(rng, scene)
        in_frame = _frame_edges(rng, close)
        columns, rows = np.clip(landmarks, 0, SIDE - 1).astype(int).T
        seen = (in_frame[rows, columns] > 0) & (np.abs(landmarks - SIDE / 2) < SIDE / 2).all(1)
        return picture * in_frame, np.where(seen[:, None], landmarks, _ABSENT)


def _misshapen(rng: Rng, hand: LitHand) -> LitHand:
    """Real hands vary in more ways than the renderer knows, so bend each one at random."""
    canvas = hand.canvas
    pull = [
        rng.uniform(0, 3.5) * canvas.clouds(rng, 60)
        + rng.uniform(0, 0.7) * canvas.clouds(rng, 12)
        + rng.normal(0, 0.06) * axis
        for axis in canvas.axes_mm()
    ]
    rows, columns = np.indices(canvas.shape, np.float32)
    source = columns + pull[0], rows + pull[1]
    light, cover = (cv2.remap(each, *source, cv2.INTER_LINEAR) for each in (hand.light, hand.cover))
    landmarks = hand.landmarks_mm
    for _ in range(4):  # Invert the pull.
        x, y = np.round(canvas.to_pixels(landmarks)).astype(int).T
        landmarks = hand.landmarks_mm - np.stack([pull[0][y, x], pull[1][y, x]], 1)
    return LitHand(canvas, light, cover, landmarks)


def _close_view(rng: Rng) -> View:
    error = rng.choice([1, 1, 2.5])  # A poor first look must be put right by the second.
    span = SIDE / locator.CLOSE_VIEW_SPANS * np.exp(rng.normal(0, 0.11 * error))
    centre = rng.normal((SIDE / 2, SIDE / 2 + (1 - locator.CLOSE_VIEW_DROP) * span), 3.5 * error)
    return _tilted(rng, centre, span, rng.normal(0, 0.13 * error))


def _frame_view(rng: Rng) -> View:
    centre = rng.uniform(0.22, 0.78, 2) * SIDE
    return _tilted(rng, centre, rng.uniform(7.5**0.5, 52**0.5) ** 2, rng.uniform(0, 2 * np.pi))


def _tilted(rng: Rng, centre: Floats, span: float, angle: float) -> View:
    roll, pitch = np.clip(rng.normal(0, 0.27, 2), -0.7, 0.7)
    mirrored = rng.random() < 0.5
    return View((centre[0], centre[1]), span, angle, (roll, pitch), mirrored, rng.uniform(130, 300))


def _photograph(rng: Rng, scene: Floats) -> Image:
    scene = scene * np.exp(rng.uniform(0, 0.25) * clouds(rng, _SHAPE, 50))
    scene *= np.exp(rng.uniform(0, 0.12) * clouds(rng, _SHAPE, 18))
    scene *= 1 + rng.uniform(0, 0.05) * clouds(rng, _SHAPE, rng.uniform(2, 12))
    if rng.random() < 0.12:
        scene *= 1 + rng.uniform(-0.7, 0.5) * scratches(rng, _SHAPE, int(rng.integers(1, 7)), 1)
    if rng.random() < 0.3:
        scene += rng.uniform(0, 0.25) * cv2.blur(scene, (15, 15))  # Lens flare.
    if rng.random() < 0.1:
        scene = motion_blur(rng, scene, rng.uniform(2, 6))
    scene = blur(np.maximum(scene, 0), log_uniform(rng, 0.2, 1.3)) ** log_uniform(rng, 0.6, 1.6)
    level = log_uniform(rng, 30, 330)
    return expose(rng, scene, level, log_uniform(rng, 0.2, 3), rng.uniform(0, 0.2) * level)


def _frame_edges(rng: Rng, close: bool) -> Image:
    """1 inside the frame and 0 in the padding around it."""
    inside = np.ones(_SHAPE, np.uint8)
    if not close:
        bar = rng.choice([0, 13, 16, 16, 28])
        inside[:bar] = inside[SIDE - bar :] = 0
        return inside if rng.random() < 0.6 else inside.T
    offsets = np.arange(SIDE, dtype=np.float32) - SIDE / 2
    for _ in range(rng.choice([0, 0, 1, 2])):
        angle = rng.uniform(0, 2 * np.pi)
        inside &= offsets * np.cos(angle) + offsets[:, None] * np.sin(angle) < rng.uniform(32, 64)
    return inside


def locator_loss(logits: Tensor, cells: Tensor) -> Tensor:
    """Heatmaps should be Gaussians, and the door's way of reading a peak should be exact."""
    grid = torch.arange(logits.shape[-1], device=logits.device)
    dx, dy = grid - cells[..., 0, None, None], grid[:, None] - cells[..., 1, None, None]
    target = torch.exp(-(dx**2) / (2 * _HEAT_SIGMA**2)) * torch.exp(-(dy**2) / (2 * _HEAT_SIGMA**2))
    heat_loss = functional.binary_cross_entropy_with_logits(logits, target) * grid.numel() ** 2

    reach = locator.PEAK_RADIUS + 0.5
    votes = torch.sigmoid(logits) * ((dx.abs() < reach) & (dy.abs() < reach))
    misses = (votes * dx).sum((2, 3)).abs() + (votes * dy).sum((2, 3)).abs()
    misses = misses / (votes.sum((2, 3)) + 1e-4)
    return heat_loss / 4 + 3 * misses[:, locator.INDEX : locator.CENTRE].mean()
