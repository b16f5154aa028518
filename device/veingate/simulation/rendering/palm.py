"""A posed, lit hand seen square on, and the camera's view of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.simulation.rendering.anatomy import Anatomy, Outline, Pose, outline
from veingate.simulation.rendering.canvas import Canvas, blur, rounded
from veingate.simulation.rendering.skin import Skin

PALM_CENTRE_MM = (0.0, 42.0)
VALLEY_SPAN_MM = 42.0


def hand_canvas(px_per_mm: float) -> Canvas:
    return Canvas(-100, -105, 235, 310, px_per_mm)


@dataclass(frozen=True)
class LitHand:
    canvas: Canvas
    light: Floats  # About 1 on the palm, and already multiplied by `cover`.
    cover: Floats
    landmarks_mm: Floats  # The four valleys from the thumb on, then the palm's centre.


@dataclass(frozen=True)
class View:
    """Where the hand is in the frame."""

    centre_px: tuple[float, float]
    span_px: float  # Between the outer finger valleys.
    angle: float = 0.0
    tilt: tuple[float, float] = (0.0, 0.0)  # Radians about the hand's long and short axes.
    mirrored: bool = False
    distance_mm: float = 200.0

    def homography(self) -> Floats:
        """From the hand's millimetres to the frame's pixels."""
        roll, pitch = self.tilt
        plane = cv2.Rodrigues(np.array([pitch, roll, 0.0]))[0]
        plane = cv2.Rodrigues(np.array([0.0, 0.0, self.angle]))[0] @ plane
        axes = plane[:, :2] * (-1 if self.mirrored else 1, 1)
        placed = np.column_stack([axes, (0, 0, self.distance_mm) - axes @ PALM_CENTRE_MM])
        focal = self.span_px / VALLEY_SPAN_MM * self.distance_mm
        lens = np.array([[focal, 0, self.centre_px[0]], [0, focal, self.centre_px[1]], [0, 0, 1]])
        return np.asarray(lens @ placed)


def light_hand(
    rng: Rng, canvas: Canvas, anatomy: Anatomy, pose: Pose, skin: Skin, *, back: bool = False
) -> LitHand:
    shape, length = outline(anatomy, pose), anatomy.palm_length
    cover = silhouette(canvas, shape)
    if back:
        bold = blur(skin.veins, 0.8 * canvas.px_per_mm)  # They lie just under thin skin there.
        bold *= rng.uniform(0.2, 0.4) / bold.max()
        albedo = 1 - bold - skin.mottle - _nails_and_knuckles(rng, canvas, shape)
        flesh = _back_relief(rng, canvas, shape, length)
    else:
        albedo = 1 - skin.veins - skin.creases - skin.mottle - _joint_creases(rng, canvas, shape)
        flesh = None
    light = albedo * _shading(rng, canvas, shape, cover, length, flesh) * cover
    return LitHand(canvas, light, cover, np.vstack([shape.valleys, PALM_CENTRE_MM]))


def silhouette(canvas: Canvas, shape: Outline) -> Floats:
    """How much of each pixel the hand covers."""
    drawn = canvas.blank()
    for part in shape.parts:
        canvas.fill(drawn, part)
    # Blurring and sharpening again rounds the corners where parts meet.
    edge_gain = 2.5 * canvas.px_per_mm
    return np.asarray(np.clip((canvas.soften(drawn, 1.0) - 0.58) * edge_gain + 0.5, 0, 1))


def place(hand: LitHand, view: View, backdrop: Floats) -> tuple[Floats, Floats]:
    """The hand in front of the backdrop, and its landmarks in pixels."""
    canvas, to_frame = hand.canvas, view.homography()
    mm = 1 / canvas.px_per_mm
    warp = to_frame @ np.array([[mm, 0, canvas.left_mm], [0, mm, canvas.top_mm], [0, 0, 1]])
    shrink = canvas.px_per_mm * VALLEY_SPAN_MM / view.span_px
    light, cover = (
        cv2.warpPerspective(blur(layer, 0.4 * (shrink - 1)), warp, backdrop.shape[::-1])
        for layer in (hand.light, hand.cover)
    )
    landmarks = cv2.perspectiveTransform(hand.landmarks_mm[None], to_frame)[0]
    return light + backdrop * (1 - cover), landmarks


def _joint_creases(rng: Rng, canvas: Canvas, shape: Outline) -> Floats:
    layer = canvas.blank()
    for line in shape.digits:
        for joint in (0, 4, 8):
            across = (line[joint + 1] - line[joint])[::-1] * (1, -1)
            across *= 8 / np.linalg.norm(across)
            canvas.stroke(layer, line[joint] + np.array([across, -across]), 1.2)
    return canvas.soften(layer, 0.7) * rng.uniform(0.03, 0.22)


def _nails_and_knuckles(rng: Rng, canvas: Canvas, shape: Outline) -> Floats:
    nails, folds = canvas.blank(), canvas.blank()
    for line in shape.digits:
        canvas.stroke(nails, line[11:], rng.uniform(8, 10))
        for joint, width in ((5, 9), (9, 5)):
            canvas.stroke(folds, line[[joint, joint]] + rng.normal(0, 1, (2, 2)), width)
    rims = canvas.soften(nails, 0.5)
    rims = rims * (1 - rims) * rng.uniform(0.2, 1) + rims * rng.normal(0, 0.07)
    return np.asarray(rims + canvas.soften(folds, 1.5) * rng.uniform(0.02, 0.12))


def _back_relief(rng: Rng, canvas: Canvas, shape: Outline, length: float) -> Floats:
    """In millimetres: an arch, the knuckles, and the tendons that run to them."""
    knuckles, tendons = canvas.blank(), canvas.blank()
    for line in shape.digits:
        knuckle = line[0] + (0, rng.normal(14, 2))
        canvas.stroke(knuckles, np.array([knuckle, knuckle + 0.5]), 11)
        canvas.stroke(tendons, np.array([knuckle, [0.3 * knuckle[0], length - 10]]), 3.5)
    arch = rng.uniform(2, 9) * canvas.mound(np.array([3, 0.5 * length]), (36, 60))
    bumps = rng.uniform(2, 5) * canvas.soften(knuckles, 3)
    return np.asarray(arch + bumps + rng.uniform(0.5, 2) * canvas.soften(tendons, 1.5))


def _palm_relief(rng: Rng, canvas: Canvas, length: float) -> Floats:
    """In millimetres: the two mounds, and the hollow between them."""
    height = rng.uniform(2, 9) * canvas.mound(np.array([27, 0.74 * length]), (20, 26))
    height += rng.uniform(1, 5) * canvas.mound(np.array([-27, 0.65 * length]), (14, 28))
    return height - rng.uniform(0, 6) * canvas.mound(np.array([0, 0.42 * length]), (20, 22))


def _shading(
    rng: Rng, canvas: Canvas, shape: Outline, cover: Floats, length: float, back: Floats | None
) -> Floats:
    """Light on a surface inflated from the outline, with the palm's relief or the `back`'s."""
    inside: Image = (cover > 0.5).astype(np.uint8) * 255
    for valley, one, other in zip(
        shape.valleys[1:], shape.digits[1:], shape.digits[2:], strict=False
    ):
        seam = np.vstack([valley, (one[2:9] + other[2:9]) / 2])
        canvas.stroke(inside, seam, 1 / canvas.px_per_mm, 0)  # Touching fingers stay apart.
    depth = cv2.distanceTransform((inside > 160).astype(np.uint8), cv2.DIST_L2, 5)
    radius = rng.uniform(8, 14)
    rim = 1 - np.minimum(depth / (canvas.px_per_mm * radius), 1)
    height = radius * np.sqrt(1 - rim**2)
    height += _palm_relief(rng, canvas, length) if back is None else back
    height = blur(height, 0.9 * canvas.px_per_mm)
    slope_x = cv2.Sobel(height, cv2.CV_32F, 1, 0, scale=canvas.px_per_mm / 8)
    slope_y = cv2.Sobel(height, cv2.CV_32F, 0, 1, scale=canvas.px_per_mm / 8)
    lamp_x, lamp_y = (float(value) for value in rng.normal(0, 0.2, 2))
    facing = (1 + lamp_x * slope_x + lamp_y * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    scattered = rng.uniform(0.15, 0.65)  # Infrared spreads under the skin and softens shadows.
    shading = scattered + (1 - scattered) * np.maximum(facing, 0)

    beam = canvas.mound(rng.normal(PALM_CENTRE_MM, 18), (rng.uniform(70, 220),) * 2)
    wrist_drop = 1 / (1 + np.exp((length + 3 - canvas.axes_mm()[1]) / 4))
    shading *= (0.15 + 0.85 * beam) * (1 - rng.uniform(0, 0.65) * wrist_drop)
    return np.asarray(shading * (1 - thenar_fold(rng, canvas) * (back is None)), np.float32)


def thenar_fold(rng: Rng, canvas: Canvas) -> Floats:
    """The shadow on the ball of the thumb, which comes and goes as the thumb moves."""
    edge = np.array([[46, 36], [22, 42], [7, 66], [8, 100]]) + rng.normal(0, 4, (4, 2))
    layer = canvas.blank()
    canvas.fill(layer, np.vstack([rounded(edge), [[90, 110], [90, 40]]]))
    fading = canvas.mound(edge[1] + rng.normal(0, 8, 2), (28, 35))
    return np.asarray(canvas.soften(layer, rng.uniform(0.5, 2.5)) * fading * rng.normal(0.07, 0.09))
