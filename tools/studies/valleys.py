"""Rendered frames whose finger valleys are known, to train and test locators on."""

from dataclasses import dataclass

import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.palm import heatmaps
from veingate.simulation.rendering.anatomy import Anatomy, Pose
from veingate.simulation.rendering.canvas import blur
from veingate.simulation.rendering.optics import clutter, expose
from veingate.simulation.rendering.palm import LitHand, View, hand_canvas, light_hand, place
from veingate.simulation.rendering.skin import palm_skin

HANDS, BATCH = 200, 4
BACKGROUNDS = {"plain": 0.05, "cluttered": 1.5}  # The brightest clutter, where the palm is 1.


@dataclass(frozen=True)
class Scenes:
    hands: list[LitHand]
    backdrops: list[Floats]

    @classmethod
    def random(cls, seed: int, width: int) -> "Scenes":
        rng, canvas = np.random.default_rng(seed), hand_canvas(px_per_mm=2.0)
        skins = [palm_skin(rng, canvas) for _ in range(10)] * (HANDS // 10)
        hands = [
            light_hand(rng, canvas, Anatomy.random(rng), Pose.random(rng, spread), skin)
            for skin, spread in zip(skins, rng.uniform(0.6, 1, HANDS), strict=True)
        ]
        return cls(hands, [clutter(rng, (width * 3 // 4, width)) for _ in hands])

    def frame(self, rng: Rng, number: int, background: float) -> tuple[Image, Floats, bool]:
        """A hand at any rotation, its landmarks from the thumb on, and whether it is a left one."""
        backdrop, left = self.backdrops[rng.integers(HANDS)], rng.random() < 0.5
        size = np.array(backdrop.shape[::-1])
        centre, span = size * rng.uniform(0.45, 0.55, 2), size[0] * rng.uniform(0.1, 0.16)
        view = View(centre, span, rng.uniform(0, 2 * np.pi), rng.normal(0, 0.1, 2), left)
        scene, landmarks = place(self.hands[number], view, background * backdrop)
        return expose(rng, blur(scene, 0.6), 140, noise=1.0, black=4), landmarks, left

    def lessons(self, rng: Rng) -> list[Floats]:
        """A batch for `locator_loss`, with no traits and no fists."""
        pictures, points = [], np.full((BATCH, heatmaps.HEATMAPS, 2), -100, np.float32)
        for row, number in enumerate(rng.integers(HANDS, size=BATCH)):
            frame, landmarks, left = self.frame(rng, number, rng.uniform(*BACKGROUNDS.values()))
            bar = len(frame) // 6
            pictures.append(heatmaps.network_input(np.pad(frame, [(bar, bar), (0, 0)]))[None])
            as_they_lie = landmarks if left else landmarks[[0, 3, 2, 1, 4]]
            points[row, : heatmaps.FIST] = np.add(as_they_lie, (0, bar))
        cells = (points - (heatmaps.STRIDE - 1) / 2) / heatmaps.STRIDE
        return [np.array(pictures), cells, np.full((BATCH, heatmaps.TRAITS), np.nan, np.float32)]
