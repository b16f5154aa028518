"""Ways in which a real doorway spoils a picture, to measure what each does to the error rates."""

import zlib
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from veingate.arrays import Floats, Image, Rng
from veingate.simulation.rendering import optics
from veingate.simulation.rendering.canvas import blur, clouds, heading

Spoil = Callable[[Rng, Floats], Floats]


def _window(frame: Floats, seed: int) -> tuple[Rng, tuple[int, ...]]:
    """The same marks fall on every frame, since they are on the camera and not on the hand."""
    return np.random.default_rng(seed), frame.shape


def _scratched(width_px: int, depth: float, count: int) -> Spoil:
    return lambda _, frame: (
        frame
        * (1 - depth * blur(optics.scratches(*_window(frame, 3), count, width_px), width_px / 3))
    )


def _smudged(size_px: float, depth: float) -> Spoil:
    return lambda _, frame: frame * (1 + depth * clouds(*_window(frame, 3), size_px))


def _far(scale: float) -> Spoil:
    def spoil(_: Rng, frame: Floats) -> Floats:
        small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        spare = np.subtract(frame.shape, small.shape)
        return np.pad(small, [(each // 2, each - each // 2) for each in spare], "edge")

    return spoil


def careless(rng: Rng, frame: Floats) -> Floats:
    """Turned to any angle, tilted by up to 25 degrees, and up to half as far away again."""
    return _held(rng, frame, rng.uniform(0, 25))


def steep(rng: Rng, frame: Floats) -> Floats:
    """The same, tilted by 35 to 60 degrees."""
    return _held(rng, frame, rng.uniform(35, 60))


def cut_off(rng: Rng, frame: Floats) -> Floats:
    """Moved by a fifth to a half of the frame, in any direction."""
    move = heading(rng.uniform(0, 2 * np.pi)) * rng.uniform(0.2, 0.5) * frame.shape[::-1]
    return cv2.warpAffine(frame, np.column_stack([np.eye(2), move]), frame.shape[::-1])


def _held(rng: Rng, frame: Floats, tilt_degrees: float) -> Floats:
    lean, turn = rng.uniform(0, 2 * np.pi, 2)
    return posed(frame, tilt_degrees, lean, turn, rng.uniform(1.15, 1.5))


def posed(
    frame: Floats,
    tilt_degrees: float,
    lean: float,
    turn: float,
    distance: float,
    aside: Floats | tuple[float, float] = (0, 0),
) -> Floats:
    """The picture as a flat card. `lean` is its tilt's direction, and `aside` is in widths."""
    height, width = frame.shape
    focal = 1.2 * width
    tilt = np.radians(tilt_degrees) * np.array([np.cos(lean), np.sin(lean), 0])
    plane = cv2.Rodrigues(np.array([0, 0, turn], float))[0] @ cv2.Rodrigues(tilt)[0]
    placed = np.column_stack([plane[:, :2], [*np.multiply(aside, width), focal * distance]])
    lens = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    centred = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    return cv2.warpPerspective(frame, lens @ placed @ centred, (width, height))


def cluttered(rng: Rng, frame: Floats) -> Floats:
    """A dark backdrop replaced by a busy one that is about as bright as the hand."""
    darkest, hand = np.percentile(frame, [25, 85])
    cover = np.clip((blur(frame, 1) - darkest) / (hand - darkest) * 5 - 0.8, 0, 1)
    backdrop = hand * (0.4 + 1.5 * optics.clutter(rng, (frame.shape[0], frame.shape[1])))
    return np.asarray(cover * frame + (1 - cover) * backdrop)


# What two strangers' pictures may share. Each goes up to, and then past, the quality gate.
SHARED_FAULTS: dict[str, Spoil] = {
    "blur of 3 px": lambda _, frame: blur(frame, 3),
    "blur of 4.5 px": lambda _, frame: blur(frame, 4.5),
    "blur of 6 px": lambda _, frame: blur(frame, 6),
    "motion of 15 px": lambda _, frame: cv2.blur(frame, (15, 1)),
    "glare, 2.2 times": lambda _, frame: frame * 2.2,
    "glare, 3 times": lambda _, frame: frame * 3,
    "darkness, a fifth": lambda _, frame: frame / 5,
    "darkness, a tenth": lambda _, frame: frame / 10,
    "distance, 2.5 times": _far(0.4),
    "distance, 10 times": _far(0.1),
    "5 deep scratches": _scratched(3, 0.5, 5),
    "12 faint scratches": _scratched(3, 0.12, 12),
    "12 wide scratches": _scratched(6, 0.25, 12),
    "faint smudge": _smudged(16, 0.03),
    "heavy smudge": _smudged(9, 0.06),
}


def spoiled(spoil: Spoil) -> Callable[[Path, Image], Image]:
    """For `extract_all`. Each file gets its own repeatable luck."""

    def alter(path: Path, frame: Image) -> Image:
        rng = np.random.default_rng(zlib.crc32(f"{path.parent.name}/{path.name}".encode()))
        return optics.expose(rng, spoil(rng, frame.astype(np.float32)), level=1, noise=0.3)

    return alter
