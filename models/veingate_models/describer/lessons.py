"""What the describer learns from: the same skin, as two visits would show it."""

from dataclasses import astuple

import cv2
import numpy as np
from tqdm import trange

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.dense.describer import network_input
from veingate.simulation.rendering import crops
from veingate.simulation.rendering.anatomy import Anatomy, Pose
from veingate.simulation.rendering.canvas import Canvas, heading, log_uniform
from veingate.simulation.rendering.finger import FINGER_SKIN, finger_skin, transmitted
from veingate.simulation.rendering.palm import light_hand
from veingate.simulation.rendering.skin import Skin, palm_skin

SIDE = 96
_PALM = Canvas(-55, -15, 115, 115, 2.0)
_UNMOVED = np.eye(2, 3)


class DescriberLessons:
    def __init__(self, modality: str, seed: int, hands: int, batch: int = 16) -> None:
        rng = np.random.default_rng(seed)
        self._fingers = modality == "finger"
        self._batch = batch
        self._skins = [
            cv2.merge(astuple(finger_skin(rng) if self._fingers else palm_skin(rng, _PALM)))
            for _ in trange(hands, desc="growing veins", mininterval=5)
        ]
        lighting = _finger_lighting if self._fingers else _palm_lighting
        self._lightings = [lighting(rng) for _ in range(1 + hands // 4)]

    def __call__(self, rng: Rng) -> tuple[Floats, Floats, Floats]:
        """First views then second views; the affine moves between them; and whether the second
        views were then turned upside down, as a finger may be."""
        # Marks that different hands share are the strongest reason to ignore marks.
        shared_marks = crops.window_marks(rng, (SIDE, SIDE))
        firsts, seconds, moves = [], [], []
        for index in rng.choice(len(self._skins), self._batch, replace=False):
            patch, move = self._patch(rng), self._move(rng)
            marks = np.zeros((2, SIDE, SIDE), np.float32)
            if rng.random() < 0.3:
                own = rng.random() < 0.6
                marks[rng.integers(2)] = (
                    crops.window_marks(rng, (SIDE, SIDE)) if own else shared_marks
                )
            firsts.append(self._view(rng, self._skins[index], patch, _UNMOVED, marks[0]))
            seconds.append(self._view(rng, self._skins[index], patch, move, marks[1]))
            moves.append(move)
        turn = self._fingers and rng.random() < 0.5
        seconds = [np.rot90(second, 2 * turn) for second in seconds]
        inputs = np.stack([network_input(picture) for picture in firsts + seconds])
        return inputs[:, None], np.array(moves, np.float32), np.array(turn)

    def _patch(self, rng: Rng) -> crops.Patch:
        if self._fingers:
            angle, centre = rng.normal(0, 0.08), FINGER_SKIN.to_pixels(rng.normal(0, (2, 18)))
        else:
            angle = rng.normal(0, 0.3) if rng.random() < 0.6 else rng.uniform(0, 2 * np.pi)
            centre = _PALM.to_pixels(rng.normal((2, 38), 10))
        down = -heading(angle) * SIDE * log_uniform(rng, 0.65, 1.25)
        return crops.Patch(centre, down, rng.random() < 0.5)

    def _move(self, rng: Rng) -> Floats:
        """A tilted palm's crop is askew and mis-scaled. A rolled finger's is squeezed sideways."""
        scale, turn, skew = (0.03, 0.04, (0.13, 0.12)) if self._fingers else (0.08, 0.1, 0.04)
        linear = cv2.getRotationMatrix2D((0, 0), np.degrees(rng.normal(0, turn)), 1)[:, :2]
        linear = linear * np.exp(rng.normal(0, scale) + rng.normal(0, skew, 2))
        middle = np.full(2, (SIDE - 1) / 2)
        return np.column_stack([linear, middle - linear @ middle + rng.uniform(-10, 10, 2)])

    def _view(
        self, rng: Rng, skin: Floats, patch: crops.Patch, move: Floats, marks: Floats
    ) -> Image:
        # Each view borrows another hand's light and outline, so that neither can identify.
        scene = patch.sample(rng, self._lightings[rng.integers(len(self._lightings))], SIDE, move)
        scene *= np.exp(-crops.absorbed(rng, patch.sample(rng, skin, SIDE, move)))
        scene *= crops.relief(rng, SIDE) * (1 - marks)
        if rng.random() < (0.15 if self._fingers else 0.5):
            scene *= 1 + log_uniform(rng, 0.008, 0.05) * crops.wrinkles(rng, (SIDE, SIDE))
        return crops.photograph(rng, scene, noisiest=0.007 if self._fingers else 0.012)


def _palm_lighting(rng: Rng) -> Floats:
    bare = np.zeros(_PALM.shape, np.float32)
    pose = Pose.random(rng, rng.uniform(0.2, 1.2))
    hand = light_hand(rng, _PALM, Anatomy.random(rng), pose, Skin(bare, bare, bare))
    return np.asarray(hand.light + (1 - hand.cover) * rng.uniform(0, 1.2) ** 3, np.float32)


def _finger_lighting(rng: Rng) -> Floats:
    return transmitted(rng, FINGER_SKIN.shape, half_width_px=rng.uniform(30, 55))
