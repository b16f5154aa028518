"""Measured hands to fit and test the thermal network on: rendered ones, or a folder of pictures."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from veingate.arrays import Image
from veingate.evaluation.image_set import list_images
from veingate.recognition.images import grey
from veingate.recognition.thermal.finder import sight
from veingate.recognition.thermal.measurements import measure
from veingate.simulation.rendering.thermal import Scene, render_thermal

Hand = list[bytes | None]  # Its pictures' measurements, with None for each that was refused.
TAKES = 5


def rendered_hands(identities: Iterable[int], shape: tuple[int, int], seed: int) -> list[Hand]:
    """Every take has its own pose, background, sleeve and coldness."""
    rng = np.random.default_rng(seed)
    return [
        [_measured(render_thermal(each, take, shape, Scene.random(rng))) for take in range(TAKES)]
        for each in tqdm(identities, "rendering", unit="hand", leave=False, disable=None)
    ]


def pictured_hands(folder: Path, shape: tuple[int, int] | None = None) -> list[Hand]:
    """One folder a hand. `shape` shrinks each picture to a sensor's size first."""
    hands: dict[Path, Hand] = {}
    for path in list_images(folder):
        frame = grey(path)
        if shape:
            frame = cv2.resize(frame, shape[::-1], interpolation=cv2.INTER_AREA)
        hands.setdefault(path.parent, []).append(_measured(frame))
    return list(hands.values())


def _measured(frame: Image) -> bytes | None:
    sighting = sight(frame)
    return None if sighting.reason else measure(sighting)
