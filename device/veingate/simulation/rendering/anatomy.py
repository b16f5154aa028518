"""The shape of a hand: what one identity keeps, and what each pose changes.

Millimetres, fingers up, thumb to the right. The origin lies between the outer finger valleys.
"""

from dataclasses import dataclass

import numpy as np

from veingate.arrays import Floats, Rng
from veingate.simulation.rendering.canvas import heading, rounded


@dataclass(frozen=True)
class Anatomy:
    webs: Floats  # The palm's top edge: beside the index, three valleys, beside the little finger.
    lengths: Floats  # Thumb, index, middle, ring, little.
    profiles: Floats  # For each digit, half-widths at equal steps from base to tip.
    bends: Floats  # Sideways curve of each digit, in radians.
    palm_length: float
    wrist_half_width: float
    heel_bulge: float
    thumb_web_depth: float

    @classmethod
    def random(cls, rng: Rng) -> "Anatomy":
        webs = np.array([[41, 3], [21.5, -3], [0, -4], [-20.5, 3], [-37, 14.0]])
        webs = webs * rng.normal(1, 0.03) + rng.normal(0, (0.9, 1.5), (5, 2))
        webs -= (webs[1] + webs[3]) / 2
        half_widths = np.r_[11.5, -np.diff(webs[:, 0]) * 0.44] * rng.normal(0.98, 0.06)
        taper = np.array([1, 0.98, 1.0, 0.92, 0.87, 0.83, 0.72]) + rng.normal(0, 0.025, (5, 7))
        taper[1:, 0] *= rng.uniform(0.8, 1.12)  # From a slit to a wide U between the fingers.
        taper *= np.linspace(1, rng.normal(1, 0.05), 7)
        return cls(
            webs=webs,
            lengths=np.array([60, 71, 78, 73, 58]) * rng.normal(1, 0.07) * rng.normal(1, 0.03, 5),
            profiles=half_widths[:, None] * taper,
            bends=rng.normal([0.25, -0.04, 0, 0.03, 0.06], [0.2, 0.05, 0.04, 0.04, 0.08]),
            palm_length=rng.normal(98, 8),
            wrist_half_width=rng.normal(28, 2.5),
            heel_bulge=rng.normal(4, 2.5),
            thumb_web_depth=rng.normal(45, 6),
        )


@dataclass(frozen=True)
class Pose:
    angles: Floats  # Of each digit, in radians clockwise from straight up.
    stretch: float  # How far a splayed finger drags its web along, in mm a radian.
    reach: Floats  # The part of each digit's length that bending leaves in view.
    wrist_angle: float
    forearm_mm: float

    @classmethod
    def random(cls, rng: Rng, spread: float, reach: float = 1.0) -> "Pose":
        """`spread` is 0 for fingers held together and 1 for a hand stretched wide."""
        gaps = np.maximum(spread * rng.normal([0.28, 0.22, 0.45], [0.08, 0.07, 0.14]) - 0.05, -0.06)
        middle = rng.normal(0.0, 0.07)
        fingers = middle + np.array([gaps[0], 0, -gaps[1], -gaps[1] - gaps[2]])
        thumb = np.clip(rng.normal(0.45 + 0.6 * spread, 0.2), 0.2, 1.6)
        return cls(
            angles=np.r_[thumb, fingers],
            stretch=rng.uniform(2, 14),
            reach=np.minimum(1, reach * rng.normal(1, 0.01 + 0.15 * (1 - reach), 5)),
            wrist_angle=rng.normal(0, 0.17),
            forearm_mm=rng.choice([rng.uniform(-5, 30), 200]),
        )


@dataclass(frozen=True)
class Outline:
    parts: list[Floats]  # Polygons whose union is the hand.
    digits: list[Floats]  # The centre line of each digit, thumb first.
    valleys: Floats  # Thumb-index, index-middle, middle-ring, ring-little.


def outline(anatomy: Anatomy, pose: Pose) -> Outline:
    length, wrist = anatomy.palm_length, anatomy.wrist_half_width
    splay = pose.angles[1:, None]
    drag = pose.stretch * np.hstack([splay, 0.4 * splay**2])
    webs = anatomy.webs + np.vstack([drag[0], (drag[:-1] + drag[1:]) / 2, drag[-1]])
    thumb_root = np.array([20, length - 16])
    knuckle = thumb_root + 44 * heading(0.45 + 0.55 * pose.angles[0])
    bases = [knuckle, *((anatomy.webs[:-1] + anatomy.webs[1:]) / 2 + drag)]
    lines, shapes = zip(
        *(_digit(anatomy, pose, index, base) for index, base in enumerate(bases)), strict=True
    )

    thumb_side = heading(pose.angles[0] + np.pi / 2) * anatomy.profiles[0, 0]
    web = np.array([anatomy.webs[0, 0] + 1, anatomy.thumb_web_depth + 9 * (pose.angles[0] - 0.8)])
    thumb_inside = lines[0][3] - thumb_side
    web_curve = rounded(np.array([webs[0], [anatomy.webs[0, 0] + 1.5, 24], web, thumb_inside]))
    thenar = [lines[0][2] + thumb_side, knuckle + 1.35 * thumb_side, [wrist + 13, length - 3]]
    heel = [[-wrist - 7, length - 10], [anatomy.webs[4, 0] - anatomy.heel_bulge - 2, length * 0.55]]
    palm = np.vstack(
        [
            web_curve,
            rounded(np.array([*thenar, [wrist, length + 2]])),
            rounded(np.array([[-wrist, length + 2], *heel, [anatomy.webs[4, 0] - 2, 30], webs[4]])),
            webs[3:0:-1],
        ]
    )
    arm = heading(np.pi + pose.wrist_angle) * pose.forearm_mm + (0, length)
    flare = (wrist + 0.06 * pose.forearm_mm, 0)
    forearm = np.array([[wrist, length - 6], arm + flare, arm - flare, [-wrist, length - 6]])
    thumb_valley = web_curve[np.argmin(np.linalg.norm(web_curve - web, axis=1))]
    return Outline([palm, forearm, *shapes], list(lines), np.vstack([thumb_valley, webs[1:4]]))


def _digit(anatomy: Anatomy, pose: Pose, index: int, base: Floats) -> tuple[Floats, Floats]:
    """A digit's centre line, and its polygon."""
    profile = anatomy.profiles[index]
    along = np.linspace(0, 1, 13)
    angles = pose.angles[index] + anatomy.bends[index] * (along - 0.3)
    forward = np.stack([np.sin(angles), -np.cos(angles)], 1)
    step = max(anatomy.lengths[index] * pose.reach[index] - profile[-1], 1) / 12
    line = base + np.vstack([[0, 0], np.cumsum(forward[:-1] * step, 0)])
    half_widths = np.interp(along * max(pose.reach[index], 0.3), np.linspace(0, 1, 7), profile)
    side = forward[:, ::-1] * (-1, 1) * half_widths[:, None]
    turn = angles[-1] + np.linspace(np.pi / 2, -np.pi / 2, 11)
    tip = line[-1] + half_widths[-1] * np.stack([np.sin(turn), -np.cos(turn)], 1)
    root = base - 18 * forward[0]
    return line, np.vstack([root + side[0], line + side, tip, (line - side)[::-1], root - side[0]])
