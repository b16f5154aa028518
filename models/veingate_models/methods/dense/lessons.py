"""Pairs of the owner's pictures, laid over each other by the shipped describer."""

from dataclasses import dataclass

import cv2
import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.dense.describer import CELL_PX, describe, network_input
from veingate.recognition.network import Network
from veingate_models.describer.lessons import SIDE
from veingate_models.trainer.hands import Hand

BATCH = 16
_MOST_PAIRS = 24  # Of one hand.
_BLOCK_CELLS = 6
_LEAST_AGREEING = 0.4  # Of the blocks, or the pair is left out.


@dataclass(frozen=True)
class Pair:
    first: Image
    second: Image
    move: Floats  # 3×3, from the first one's pixels to the second's.


def aligned_pairs(describer: Network, hand: Hand, rng: Rng) -> list[Pair]:
    crops = hand.crops
    maps = [describe(describer, crop)[0].astype(np.float32) for crop in crops]
    chosen = rng.permutation(np.transpose(np.triu_indices(len(crops), 1)))[:_MOST_PAIRS]
    moves = ((one, other, _move(maps[one], maps[other])) for one, other in chosen)
    return [Pair(crops[one], crops[other], move) for one, other, move in moves if move is not None]


def _move(first: Floats, second: Floats) -> Floats | None:
    """Finds each block of one map in the other, and the affine move that most of them agree on."""
    rows, columns, channels = first.shape
    side, starts, ends = _BLOCK_CELLS, [], []
    for y in range(1, rows - side, 3):
        for x in range(1, columns - side, 3):
            block = first[y : y + side, x : x + side].reshape(side, -1)
            likeness = cv2.matchTemplate(second.reshape(rows, -1), block, cv2.TM_CCORR)
            starts.append((x, y))
            ends.append(cv2.minMaxLoc(likeness[:, ::channels].copy())[3])
    one, other = ((np.array(each, np.float32) + side / 2) * CELL_PX for each in (starts, ends))
    move, agreeing = cv2.estimateAffine2D(one, other, ransacReprojThreshold=CELL_PX)
    if move is None or agreeing.mean() < _LEAST_AGREEING or np.linalg.det(move[:, :2]) < 0.5:
        return None
    return np.vstack([move, (0, 0, 1)])


class OwnerLessons:
    """Gives what `DescriberLessons` gives, from real pictures."""

    def __init__(self, hands: list[list[Pair]], reversible: bool) -> None:
        self._hands, self._reversible = hands, reversible

    def __call__(self, rng: Rng) -> tuple[Floats, Floats, Floats]:
        chosen = (self._hands[at] for at in rng.permutation(len(self._hands))[:BATCH])
        views = [_views(rng, pairs[rng.integers(len(pairs))]) for pairs in chosen]
        firsts, seconds, moves = zip(*views, strict=True)
        turn = self._reversible and rng.random() < 0.5
        pictures = [*firsts, *(np.rot90(second, 2 * turn) for second in seconds)]
        inputs = np.stack([network_input(picture) for picture in pictures])
        return inputs[:, None], np.array(moves, np.float32), np.array(turn)


def _views(rng: Rng, pair: Pair) -> tuple[Image, Image, Floats]:
    """A square of each picture, showing the same skin, and the move between the squares."""
    size = np.array(pair.first.shape[::-1])
    side = min(SIDE, *map(int, size))
    centre = (size - 1) / 2 + rng.uniform(-0.5, 0.5, 2) * (size - side)
    linear = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 4), rng.uniform(0.95, 1.1))[:, :2]
    linear *= rng.choice((-1, 1), 2)
    to_first, shift = np.eye(3), np.eye(3)
    to_first[:2] = np.column_stack([linear, (side - 1) / 2 - linear @ centre])
    # The second square keeps its own turn and scale, which the describer must learn to bear.
    twin = pair.move[:2] @ (*centre, 1) + rng.uniform(-6, 6, 2)
    shift[:2, 2] = centre - twin
    to_second = to_first @ shift
    first, second = (
        cv2.warpAffine(picture, view[:2], (side, side), borderMode=cv2.BORDER_REFLECT)
        for picture, view in ((pair.first, to_first), (pair.second, to_second))
    )
    return first, second, (to_second @ pair.move @ np.linalg.inv(to_first))[:2]
