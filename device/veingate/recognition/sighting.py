"""What one frame shows: where the hand is, how good the picture is, and the crop."""

from dataclasses import dataclass, field

import numpy as np

from veingate.arrays import Floats, Image
from veingate.recognition.warping import Pyramid


def _no_points() -> Floats:
    return np.empty((0, 2), np.float32)


@dataclass(frozen=True, eq=False)
class Sighting:
    reason: str | None  # None when usable, else a key of `errors.ADVICE`.
    level: float = 0.0  # The crop's mean, from 0 to 1.
    clipped: float = 0.0  # The fraction of the crop that is saturated.
    size: float = 0.0  # The hand's length, as a fraction of the frame's short side.
    offset: tuple[float, float] = (0.0, 0.0)  # From the frame's centre; its edges are at ±1.
    sharpness: float = 0.0  # 1 is the gate's limit, and more is sharper.
    doubt: str | None = None  # A key of `errors.ADVICE` that may explain a failure to match.
    tilt: float = 0.0  # Degrees from facing the camera, where the modality can tell.
    side: str | None = None  # "left" or "right", where the modality can tell.
    landmarks: Floats = field(default_factory=_no_points)  # Frame pixels.
    box: Floats = field(default_factory=_no_points)  # The crop's corners, in frame pixels.
    crop: Image = field(default_factory=lambda: np.empty((0, 0), np.uint8))
    frame: Pyramid | None = None  # What a vein crop was cut from.
    glimpsed: bool = False  # A fist or part of a hand: worth a hint, and nothing more.

    @property
    def present(self) -> bool:
        return self.reason != "no_hand" and not self.glimpsed


NO_HAND = Sighting("no_hand")
