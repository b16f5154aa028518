"""A warm hand as a thermal sensor sees it, changed as real hands change between visits."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.simulation.rendering.anatomy import Anatomy, Pose, outline
from veingate.simulation.rendering.canvas import Canvas, blur, clouds
from veingate.simulation.rendering.palm import VALLEY_SPAN_MM, View

SENSOR_SHAPES = ((24, 32), (62, 80), (120, 160), (192, 256))
_DRAWN_WIDTH_PX = 480
_SCENE_HEIGHT_MM = 235
_FREEDOM = np.array([[5], [2], [1], [1], [2]])  # How much each digit moves, from the thumb on.
_PALM_C = 33.0
_ZERO_C = 273.15


@dataclass(frozen=True)
class Scene:
    background_c: float = 21.0
    finger_chill: float = 0.1  # How far the fingertips have cooled towards the background, 0 to 1.
    sleeve: bool = False
    spread: float = 1.0  # 0 holds the fingers together.
    reach: float = 1.0  # 0.2 makes a fist.
    angle: float = 0.0
    unsteadiness: float = 0.6  # At 1, a hand that is held in the air with no care.

    @classmethod
    def random(cls, rng: Rng) -> "Scene":
        return cls(
            background_c=rng.uniform(12, 28),
            finger_chill=rng.uniform(0, 0.65),
            sleeve=rng.random() < 0.5,
            unsteadiness=1.0,
        )


_MILD = Scene()


def render_thermal(
    identity: int, take: int, shape: tuple[int, int] = (120, 160), scene: Scene = _MILD
) -> Image:
    """One frame in hundredths of a kelvin. Odd identities are left hands."""
    rng = np.random.default_rng([identity, take, 3])
    hand = _posed(rng, *_individual(identity), scene)
    height = round(_DRAWN_WIDTH_PX * shape[0] / shape[1])
    canvas = Canvas(0, 0, _DRAWN_WIDTH_PX, height, 1)
    px_per_mm = height / _SCENE_HEIGHT_MM * rng.uniform(0.92, 1.02)
    below_centre = 24 * px_per_mm * np.array([-np.sin(scene.angle), np.cos(scene.angle)])
    x, y = np.array([_DRAWN_WIDTH_PX, height]) / 2 + below_centre + rng.normal(0, (12, 4))
    roll, pitch = rng.normal(0, 0.07 * scene.unsteadiness, 2)
    angle = scene.angle + rng.normal(0, 0.15)
    view = View((x, y), VALLEY_SPAN_MM * px_per_mm, angle, (roll, pitch), identity % 2 == 1, 300)
    to_frame = view.homography()

    drawn = canvas.blank()
    for part in hand:
        canvas.fill(drawn, cv2.perspectiveTransform(part[None], to_frame)[0])
    # Blurring rounds the webs. The level that is then cut at makes the whole edge swell and wander.
    level = 0.6 + scene.unsteadiness * (rng.normal(0, 0.04) + 0.035 * canvas.clouds(rng, 14))
    cover = np.clip((canvas.soften(drawn, 1.3 * px_per_mm) - level) * 5 + 0.5, 0, 1)

    x_px, y_px = canvas.axes_mm()
    to_hand = np.linalg.inv(to_frame).astype(np.float32)
    down, scale = (row[0] * x_px + row[1] * y_px + row[2] for row in to_hand[1:])
    cooling = scene.finger_chill * np.clip((10 - down / scale) / 70, 0, 1)
    if scene.sleeve:
        cooling = cooling + 0.6 * (down / scale > rng.uniform(105, 125))
    skin = _PALM_C - (_PALM_C - scene.background_c) * cooling
    background = scene.background_c + 0.25 * canvas.clouds(rng, 120)
    return _sense(rng, background + cover * (skin - background), shape)


def _individual(identity: int) -> tuple[Anatomy, Floats]:
    """An outline shows more than a palm's picture: knuckles, and how far each joint is askew."""
    rng = np.random.default_rng([identity, 0])
    anatomy = Anatomy.random(rng)
    knuckles = rng.normal(1, 0.03, anatomy.profiles.shape) * rng.normal(1, 0.02, (5, 1))
    return replace(anatomy, profiles=anatomy.profiles * knuckles), rng.normal(0, 0.45, (5, 6))


def _posed(rng: Rng, anatomy: Anatomy, askew_mm: Floats, scene: Scene) -> list[Floats]:
    """Polygons whose union is the hand."""

    def wobble(deviation: float | Floats, *shape: int) -> Floats:
        return scene.unsteadiness * rng.normal(0, deviation, shape)

    # Skin slides over the knuckles, and digits swell, roll, flex and lean towards the camera.
    swelling = wobble(0.012, 1) + wobble(0.012 * _FREEDOM, 5, 1)
    swelling = swelling + wobble(0.01 * _FREEDOM, 5, 1) * np.linspace(-1, 1, 7)
    today = replace(
        anatomy,
        webs=anatomy.webs + wobble(np.array([0.25, 0.6]), 5, 2),
        lengths=anatomy.lengths * (1 + wobble(0.012, 1) + wobble(0.006 * _FREEDOM[:, 0], 5)),
        profiles=anatomy.profiles * (1 + swelling),
        bends=anatomy.bends + wobble(0.02, 1) + wobble(0.02 * _FREEDOM[:, 0], 5),
        thumb_web_depth=anatomy.thumb_web_depth + float(wobble(3, 1)[0]),
    )
    pose = replace(Pose.random(rng, scene.spread), reach=np.full(5, scene.reach), forearm_mm=200)
    gaps = scene.spread * rng.uniform((0.5, 0.17, 0.15, 0.2), (0.95, 0.38, 0.3, 0.5))
    angles = pose.angles[2] + gaps[:2].sum() - np.r_[0, gaps.cumsum()]
    hand = outline(today, replace(pose, angles=angles))
    askew_mm = askew_mm + wobble(0.06 * _FREEDOM, *askew_mm.shape)
    return [*hand.parts[:-5], *map(_crooked, hand.parts[-5:], hand.digits, askew_mm)]


def _crooked(polygon: Floats, line: Floats, askew_mm: Floats) -> Floats:
    axis = line[-1] - line[0]
    along = (polygon - line[0]) @ axis / (axis @ axis)
    sideways = np.interp(along, np.linspace(0, 1, len(askew_mm)), askew_mm)
    return np.asarray(polygon + np.outer(sideways, axis[::-1] * (1, -1)) / np.linalg.norm(axis))


def _sense(rng: Rng, celsius: Floats, shape: tuple[int, int]) -> Image:
    seen = cv2.resize(celsius.astype(np.float32), shape[::-1], interpolation=cv2.INTER_AREA)
    stripes = rng.normal(0, 0.02, shape[1])
    noisy = blur(seen, rng.uniform(0.3, 0.7)) + stripes + 0.05 * clouds(rng, shape, 1)
    return np.asarray(np.round((noisy + _ZERO_C) * 100), np.uint16)
