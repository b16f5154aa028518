"""What the locator learns from: rendered scenes whose landmarks and traits are known."""

import cmath
from dataclasses import dataclass, replace

import cv2
import numpy as np
from tqdm import trange

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.palm import heatmaps
from veingate.recognition.palm.heatmaps import CENTRE, FIST, HEATMAPS, LEFT, RIGHT, STRIDE, TRAITS
from veingate.recognition.palm.placing import CLOSE_VIEW_DROP, CLOSE_VIEW_SPANS, Placing
from veingate.simulation.rendering.anatomy import Anatomy, Pose
from veingate.simulation.rendering.canvas import blur, clouds, log_uniform
from veingate.simulation.rendering.optics import clutter, expose, motion_blur, scratches
from veingate.simulation.rendering.palm import LitHand, View, hand_canvas, light_hand, place
from veingate.simulation.rendering.skin import palm_skin

_SIDE = 128  # Lengths in pixels are for this side, and grow with it.
_ABSENT = -100.0


@dataclass(frozen=True)
class _Posed:
    hand: LitHand
    closed: bool
    back: bool


class LocatorLessons:
    """Posing a hand is slow and viewing it is quick, so a stock of poses is seen many ways."""

    def __init__(self, seed: int, hands: int, batch: int = 32, side: int = _SIDE) -> None:
        rng = np.random.default_rng(seed)
        canvas = hand_canvas(px_per_mm=min(side / _SIDE, 2.0))
        skins = [palm_skin(rng, canvas) for _ in range(1 + hands // 20)]

        def posed(spread: float, reach: float, back: bool) -> _Posed:
            pose, skin = Pose.random(rng, spread, reach), skins[rng.integers(len(skins))]
            hand = light_hand(rng, canvas, Anatomy.random(rng), pose, skin, back=back)
            return _Posed(_misshapen(rng, hand), spread < 0.2, back)

        self._open = [
            posed(rng.uniform(0, 1.4), 1 - 0.35 * rng.random() ** 3, rng.random() < 0.18)
            for _ in trange(hands, desc="posing hands", mininterval=5)
        ]
        self._fists = [
            posed(0, rng.uniform(0.05, 0.25), rng.random() < 0.5) for _ in range(1 + hands // 10)
        ]
        self._backdrops = [clutter(rng, (side, side)) for _ in range(hands)]
        self._batch, self._side = batch, side

    def __call__(self, rng: Rng) -> tuple[Floats, Floats, Floats]:
        """Inputs; landmarks in cells; and traits, which are NaN where they cannot be seen."""
        pictures, points, traits = zip(
            *(self.example(rng) for _ in range(self._batch)), strict=True
        )
        inputs = np.stack([heatmaps.network_input(picture) for picture in pictures])[:, None]
        cells = (np.stack(points) - (STRIDE - 1) / 2) / STRIDE
        return inputs, cells.astype(np.float32), np.array(traits, np.float32)

    def example(self, rng: Rng) -> tuple[Image, Floats, Floats]:
        kind, side = rng.random(), self._side
        close = rng.random() < (0.53 if kind < 0.86 else 0.25)
        backdrop = self._backdrops[rng.integers(len(self._backdrops))]
        backdrop = backdrop * (rng.uniform(0, 0.3) if rng.random() < 0.5 else rng.uniform(0.3, 2.2))
        if rng.random() < 0.12:
            backdrop = backdrop * 0.4 + rng.uniform(0.4, 1.8)
        stock = self._open if kind < 0.86 else self._fists
        posed = stock[rng.integers(len(stock))]
        view = _close_view(rng, posed.hand, side) if close else _frame_view(rng, side)
        scene, landmarks = place(posed.hand, view, backdrop)
        points, traits = np.full((HEATMAPS, 2), _ABSENT), np.full(TRAITS, np.nan)
        if kind < 0.86:
            points[:FIST] = _as_they_lie(landmarks, view)
            if close:
                traits[:] = (
                    not view.mirrored,
                    posed.closed,
                    posed.back,
                    *_lean(posed.hand, view),
                )
        elif kind < 0.96:
            points[FIST] = landmarks[CENTRE]
        else:
            scene = backdrop
        in_frame = _frame_edges(rng, close, side)
        columns, rows = np.clip(points, 0, side - 1).astype(int).T
        seen = (in_frame[rows, columns] > 0) & (np.abs(points - side / 2) < side / 2).all(1)
        return _photograph(rng, scene) * in_frame, np.where(seen[:, None], points, _ABSENT), traits


def _as_they_lie(landmarks: Floats, view: View) -> Floats:
    """The renderer counts valleys from the thumb, which it puts on the right."""
    return landmarks if view.mirrored else landmarks[[0, 3, 2, 1, 4]]


def _projected(points_mm: Floats, view: View) -> list[complex]:
    return [complex(*at) for at in cv2.perspectiveTransform(points_mm[None], view.homography())[0]]


def _lean(hand: LitHand, view: View) -> Floats:
    """What `Placing.leaning` needs to undo the view's tilt in the middle of the palm."""
    left, right = _as_they_lie(hand.landmarks_mm, view)[[LEFT, RIGHT]]
    across = right - left
    down = across[::-1] * (-1, 1) * np.sign(across[0])
    middle = (left + right) / 2 + 0.8 * down
    ends = np.array(
        [left, right, middle - across / 2, middle + across / 2, (left + right) / 2, middle]
    )
    valleys, width, length = np.diff(np.reshape(_projected(ends, view), (3, 2)))[:, 0]
    lengthening = cmath.log(length / (0.8j * valleys))
    lean = np.log(abs(width / valleys)), lengthening.real, lengthening.imag
    return np.asarray(heatmaps.LEAN_SCALE * np.array(lean))


def _misshapen(rng: Rng, hand: LitHand) -> LitHand:
    """Real hands vary in more ways than the renderer knows, so bend each one at random."""
    canvas = hand.canvas
    pull = [
        rng.uniform(0, 3.5) * canvas.clouds(rng, 60)
        + rng.uniform(0, 0.7) * canvas.clouds(rng, 12)
        + rng.normal(0, 0.04) * axis
        for axis in canvas.axes_mm()
    ]
    rows, columns = np.indices(canvas.shape, np.float32)
    source = columns + pull[0] * canvas.px_per_mm, rows + pull[1] * canvas.px_per_mm
    light, cover = (cv2.remap(each, *source, cv2.INTER_LINEAR) for each in (hand.light, hand.cover))
    landmarks = hand.landmarks_mm
    for _ in range(4):  # Invert the pull.
        x, y = np.round(canvas.to_pixels(landmarks)).astype(int).T
        landmarks = hand.landmarks_mm - np.stack([pull[0][y, x], pull[1][y, x]], 1)
    return LitHand(canvas, light, cover, landmarks)


def _close_view(rng: Rng, hand: LitHand, side: int) -> View:
    """As the door takes it, after a first look that the second must sometimes put right."""
    trial = _tilted(rng, (0, 0), 1, 0)
    seen = Placing.rough(_projected(_as_they_lie(hand.landmarks_mm, trial), trial)[LEFT:], [1] * 4)
    error = rng.choice([1, 1, 1, 2.5])
    span = side / CLOSE_VIEW_SPANS
    turn = span / seen.across * cmath.exp(complex(*rng.normal(0, 0.09 * error, 2)))
    centre = complex(*rng.normal(side / 2, 0.08 * span * error, 2))
    centre -= (seen.origin + CLOSE_VIEW_DROP * seen.down) * turn
    return replace(
        trial, centre_px=(centre.real, centre.imag), span_px=abs(turn), angle=cmath.phase(turn)
    )


def _frame_view(rng: Rng, side: int) -> View:
    margin = 0.22 if rng.random() < 0.75 else 0.02
    x, y = rng.uniform(margin, 1 - margin, 2) * side
    span = rng.uniform(7.5**0.5, 52**0.5) ** 2 * side / _SIDE
    return _tilted(rng, (x, y), span, rng.uniform(0, 2 * np.pi))


def _tilted(rng: Rng, centre: tuple[float, float], span: float, angle: float) -> View:
    steepness = rng.uniform(0, 0.45) if rng.random() < 0.55 else rng.uniform(0.3, 1.1)
    tilt = cmath.rect(steepness, rng.uniform(0, 2 * np.pi))
    mirrored = rng.random() < 0.5
    return View(centre, span, angle, (tilt.real, tilt.imag), mirrored, rng.uniform(170, 350))


def _photograph(rng: Rng, scene: Floats) -> Image:
    shape, scale = scene.shape, len(scene) / _SIDE
    shade = rng.uniform(0, 0.25) * clouds(rng, shape, 50 * scale)
    shade += rng.uniform(0, 0.12) * clouds(rng, shape, 18 * scale)
    shade += rng.uniform(0, 0.05) * clouds(rng, shape, rng.uniform(2, 12) * scale)
    scene = scene * np.exp(shade)
    if rng.random() < 0.12:
        scene *= 1 + rng.uniform(-0.7, 0.5) * scratches(rng, shape, int(rng.integers(1, 7)), 1)
    if rng.random() < 0.3:
        scene += rng.uniform(0, 0.25) * cv2.blur(scene, (15, 15))  # Lens flare.
    if rng.random() < 0.1:
        scene = motion_blur(rng, scene, rng.uniform(2, 6))
    scene = blur(np.maximum(scene, 0), log_uniform(rng, 0.2, 1.3)) ** log_uniform(rng, 0.6, 1.6)
    level = log_uniform(rng, 30, 330)
    return expose(rng, scene, level, log_uniform(rng, 0.2, 3), rng.uniform(0, 0.2) * level)


def _frame_edges(rng: Rng, close: bool, side: int) -> Image:
    """1 inside the frame and 0 in the padding around it."""
    inside = np.ones((side, side), np.uint8)
    if not close:
        bar = rng.choice([0, 13, 16, 16, 28]) * side // _SIDE
        inside[:bar] = inside[side - bar :] = 0
        return inside if rng.random() < 0.6 else inside.T
    offsets = np.linspace(-0.5, 0.5, side, dtype=np.float32)
    for _ in range(rng.choice([0, 0, 1, 2])):
        angle = rng.uniform(0, 2 * np.pi)
        inside &= offsets * np.cos(angle) + offsets[:, None] * np.sin(angle) < rng.uniform(
            0.25, 0.5
        )
    return inside
