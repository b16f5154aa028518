"""Rendered frames of cooperative people, for the demo, the tests and the benchmark."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.recognizer import Recognizer
from veingate.recognition.sighting import Sighting
from veingate.recognition.template import Template
from veingate.simulation.rendering.anatomy import Anatomy, Pose
from veingate.simulation.rendering.canvas import blur, clouds
from veingate.simulation.rendering.finger import finger_skin, photograph_finger
from veingate.simulation.rendering.optics import clutter, expose
from veingate.simulation.rendering.palm import View, hand_canvas, light_hand, place
from veingate.simulation.rendering.skin import Skin, palm_skin
from veingate.simulation.rendering.thermal import render_thermal

FRAME_SHAPE = (480, 640)
_CANVAS = hand_canvas(px_per_mm=2.0)


def render_hand(modality: str, identity: int, take: int) -> Image:
    """One frame. The same identity is the same hand, and each take is a fresh pose."""
    if modality == "thermal":
        return render_thermal(identity, take)
    if modality == "finger":
        rng = np.random.default_rng([identity, take, 1])
        return photograph_finger(rng, *_finger_identity(identity), FRAME_SHAPE)
    return render_palm(identity, take)[0]


def render_palm(
    identity: int,
    take: int,
    shape: tuple[int, int] = FRAME_SHAPE,
    view: View | None = None,
    pose: Pose | None = None,
    back: bool = False,
) -> tuple[Image, Floats]:
    """A frame, and its true landmarks."""
    rng = np.random.default_rng([identity, take, 1])
    anatomy, skin = _palm_identity(identity)
    pose = pose or Pose.random(rng, rng.uniform(0.6, 1))
    hand = light_hand(rng, _CANVAS, anatomy, pose, skin, back=back)
    view = view or _cooperative_view(rng, shape, mirrored=identity % 2 == 1)
    scene, landmarks = place(hand, view, 0.15 * clutter(rng, shape))
    return expose(rng, blur(scene, 0.6), rng.uniform(120, 160), noise=1.0, black=4), landmarks


@lru_cache(maxsize=8)
def _palm_identity(identity: int) -> tuple[Anatomy, Skin]:
    rng = np.random.default_rng([identity, 0])
    return Anatomy.random(rng), palm_skin(rng, _CANVAS)


@lru_cache(maxsize=8)
def _finger_identity(identity: int) -> tuple[Skin, float]:
    rng = np.random.default_rng([identity, 0])
    return finger_skin(rng), rng.uniform(15, 21)


def _cooperative_view(rng: Rng, shape: tuple[int, int], mirrored: bool) -> View:
    height, width = shape
    return View(
        centre_px=(width * rng.uniform(0.44, 0.56), height * rng.uniform(0.58, 0.66)),
        span_px=height * rng.uniform(0.17, 0.2),
        angle=rng.normal(0, 0.2),
        tilt=(rng.normal(0, 0.07), rng.normal(0, 0.07)),
        mirrored=mirrored,
    )


def synthetic_templates(recognizer: Recognizer, count: int, seed: int) -> Iterator[list[Template]]:
    """Three templates for each of `count` hands that nobody has, quickly, to fill a gallery."""
    rng = np.random.default_rng([seed, 2])
    if recognizer.bundle.modality == "thermal":
        seen = recognizer.look(render_thermal(0, 0))
        hands = (_stretched(rng, seen) for _ in range(count))
    else:
        hands = (_mottled(rng, recognizer.bundle.manifest.crop.shape) for _ in range(count))
    return ([recognizer.describe(take) for take in hand] for hand in hands)


def _mottled(rng: Rng, shape: tuple[int, int]) -> list[Sighting]:
    skin = 1 + 0.03 * clouds(rng, shape, 5) + 0.03 * clouds(rng, shape, 11)
    crops = [expose(rng, np.roll(skin, take, (0, 1)), 128, noise=1.0) for take in range(3)]
    return [Sighting(None, crop=crop) for crop in crops]


def _stretched(rng: Rng, seen: Sighting) -> list[Sighting]:
    contour = seen.landmarks * rng.normal(1, 0.1, 2)
    return [replace(seen, landmarks=rng.normal(contour, 0.3)) for _ in range(3)]
