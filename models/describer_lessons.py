"""What the describer learns from: two views of the same skin from two visits."""

from collections.abc import Callable
from dataclasses import astuple

import cv2
import numpy as np
from tqdm import trange

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.dense.describer import CELL_PX, network_input
from veingate.simulation.rendering import crops
from veingate.simulation.rendering.anatomy import Anatomy, Pose
from veingate.simulation.rendering.canvas import Canvas, heading, log_uniform
from veingate.simulation.rendering.palm import light_hand
from veingate.simulation.rendering.skin import Skin, palm_skin

SIDE = 96
_MOST_SHIFT = 2  # Cells between the two views, so that a cell's place says nothing.
_PALM = Canvas(-55, -15, 115, 115, 2.0)


class DescriberLessons:
    def __init__(self, seed: int, hands: int, batch: int = 16) -> None:
        rng = np.random.default_rng(seed)
        self._batch = batch
        self._skins = [
            cv2.merge(astuple(palm_skin(rng, _PALM)))
            for _ in trange(hands, desc="growing veins", mininterval=5)
        ]
        self._lightings = [_palm_lighting(rng) for _ in range(1 + hands // 4)]

    def __call__(self, rng: Rng) -> tuple[Floats, Floats]:
        """First views, then second views, and the shift between them in cells."""
        shift = rng.integers(-_MOST_SHIFT, _MOST_SHIFT + 1, 2)
        # Marks that different hands share are the strongest reason to ignore marks.
        shared_marks = crops.window_marks(rng, (SIDE, SIDE))
        pairs = []
        for index in rng.choice(len(self._skins), self._batch, replace=False):
            view = self._viewer(rng, self._skins[index])
            marks = [0.0, 0.0]
            if rng.random() < 0.3:
                own = rng.random() < 0.6
                marks[rng.integers(2)] = (
                    crops.window_marks(rng, (SIDE, SIDE)) if own else shared_marks
                )
            within_cell = rng.uniform(-0.45, 0.45, 2)
            offsets = (np.zeros(2), CELL_PX * (shift + within_cell))
            pairs.append([network_input(view(*each)) for each in zip(offsets, marks, strict=True)])
        return np.concatenate(np.array(pairs).swapaxes(0, 1))[:, None], shift

    def _viewer(self, rng: Rng, skin: Floats) -> Callable[[Floats, Floats], Image]:
        angle = rng.normal(0, 0.3) if rng.random() < 0.6 else rng.uniform(0, 2 * np.pi)
        down = -heading(angle) * SIDE * log_uniform(rng, 0.65, 1.25)
        centre = _PALM.to_pixels(rng.normal((2, 38), 10))
        patch = crops.Patch(centre, down, rng.random() < 0.5)

        def view(shift: Floats, marks: Floats) -> Image:
            # Each view borrows another hand's light and outline, so that neither can identify.
            lighting = self._lightings[rng.integers(len(self._lightings))]
            scene = patch.sample(rng, lighting, SIDE, shift)
            scene *= 1 - crops.absorbed(rng, patch.sample(rng, skin, SIDE, shift))
            scene *= crops.relief(rng, SIDE)
            if rng.random() < 0.5:
                scene *= 1 + log_uniform(rng, 0.008, 0.05) * crops.wrinkles(rng, (SIDE, SIDE))
            return crops.photograph(rng, scene * (1 - marks), softest_px=1.8)

        return view


def _palm_lighting(rng: Rng) -> Floats:
    bare = np.zeros(_PALM.shape, np.float32)
    pose = Pose.random(rng, rng.uniform(0.2, 1.2))
    hand = light_hand(rng, _PALM, Anatomy.random(rng), pose, Skin(bare, bare, bare))
    return np.asarray(hand.light + (1 - hand.cover) * rng.uniform(0, 1.2) ** 3, np.float32)
