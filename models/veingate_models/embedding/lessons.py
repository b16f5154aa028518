"""Batches of the owner's crops, each as another visit might have shown it."""

import cv2
import numpy as np

from veingate.arrays import Floats, Rng
from veingate.recognition.dense.describer import network_input
from veingate_models.trainer.hands import Hand

IDENTITIES, TAKES = 8, 2  # Of a batch. On a CPU, many small steps teach more than a few large.
BATCH = IDENTITIES * TAKES
_GUISES = 8  # Four quarter turns, each also mirrored.
_ENOUGH_IDENTITIES = 200
_NOISE = 0.3  # As a part of a picture's own contrast.


def contrast_of(hand: Hand) -> Floats:
    """Its crops as `VectorMatcher` prepares them: pictures × 1 × rows × columns."""
    return np.stack([network_input(crop) for crop in hand.crops])[:, None]


def jittered(rng: Rng, picture: Floats) -> Floats:
    """Turned by up to 10°, cut to between 90 and 100 % of its side, and a little askew."""
    angle = rng.uniform(-10, 10) if rng.random() < 0.6 else 0
    linear = cv2.getRotationMatrix2D((0, 0), angle, rng.uniform(0.9, 1))[:, :2]
    linear = linear + rng.normal(0, 0.015, (2, 2))
    size = picture.shape[::-1]
    middle = (np.array(size) - 1) / 2
    move = np.column_stack([linear, middle * (1 + rng.uniform(-0.1, 0.1, 2)) - linear @ middle])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, move, size, flags=flags, borderMode=cv2.BORDER_REFLECT)


class IdentityLessons:
    """A turned or mirrored palm is somebody else's, which makes a few hands into enough."""

    def __init__(self, hands: list[Floats]) -> None:
        self._hands = hands
        guises = min(_GUISES, -(-_ENOUGH_IDENTITIES // len(hands)))
        self.classes = guises * len(hands)  # The first ones are the hands as they are.

    def __call__(self, rng: Rng) -> tuple[Floats, Floats]:
        chosen = rng.choice(self.classes, IDENTITIES, replace=False)
        views = []
        for guise, hand in (divmod(each, len(self._hands)) for each in chosen):
            for take in np.resize(rng.permutation(len(self._hands[hand])), TAKES):
                picture = np.rot90(self._hands[hand][take, 0], guise // 2)
                view = jittered(rng, (picture[:, ::-1] if guise % 2 else picture).copy())
                noise = rng.standard_normal(view.shape, np.float32)
                views.append(view + noise * view.std() * rng.uniform(0, _NOISE))
        return np.array(views, np.float32)[:, None], np.repeat(chosen, TAKES)
