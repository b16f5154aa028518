"""Finds a hand: once in the whole frame, then precisely in an upright view."""

import math
from dataclasses import dataclass

from veingate.arrays import Floats, Image
from veingate.recognition.network import Network
from veingate.recognition.palm import heatmaps
from veingate.recognition.palm.heatmaps import CENTRE, FIST, LEAN, LEAN_SCALE, LEFT, RIGHT
from veingate.recognition.palm.placing import CLOSE_VIEW_DROP, CLOSE_VIEW_SPANS, Placing
from veingate.recognition.warping import Pyramid

SIDE = 128
_ZOOMS = (1, 2.2)  # A hand too small to see in the whole frame may still be in its middle.
_WORTH_A_CLOSER_LOOK = 0.12
_LEAST_CONFIDENCE = 0.45
_LEAST_FIST = 0.35
_MOST_MOVE = 0.3  # In spans. Beyond it the first look was poor, so the second was askew.


@dataclass(frozen=True)
class Look:
    """See `heatmaps` for the order of the lists."""

    points: list[complex]  # In frame pixels.
    confidences: list[float]
    traits: list[float]
    picture: Image  # What the network saw.

    @property
    def is_sure(self) -> bool:
        """The thumb is often out of the frame, and the centre is only needed roughly."""
        least = min(*self.confidences[LEFT:CENTRE], 3 * self.confidences[CENTRE])
        return least >= _LEAST_CONFIDENCE and self.points[LEFT] != self.points[RIGHT]

    @property
    def is_fist(self) -> bool:
        return self.confidences[FIST] > max(_LEAST_FIST, *self.confidences[:FIST])

    @property
    def tilt(self) -> float:
        """Degrees, from how much the palm is shortened in one direction."""
        widening, lengthening, skew = self._lean
        return math.degrees(math.acos(math.exp(-math.hypot(lengthening - widening, skew))))

    def rough(self) -> Placing:
        weights = [each**2 + 1e-4 for each in self.confidences[LEFT:FIST]]
        return Placing.rough(self.points[LEFT:FIST], weights)

    def exact(self) -> Placing:
        level = Placing.level(self.points[LEFT], self.points[RIGHT])
        return level.leaning(*self._lean)

    @property
    def _lean(self) -> list[float]:
        return [each / LEAN_SCALE for each in self.traits[LEAN]]


def locate(network: Network, frame: Pyramid) -> tuple[Look, Look | None]:
    """A wide look, and a close one if one is sure of an open hand."""
    height, width = frame.shape
    middle, wide = complex(width - 1, height - 1) / 2, []
    for zoom in _ZOOMS:
        side = max(frame.shape) / zoom
        wide.append(_look(network, frame, Placing(middle, side, side * 1j).view(1, 0, SIDE)))
        if wide[-1].is_fist:
            return wide[-1], None
        if sum(wide[-1].confidences[LEFT:FIST]) / (FIST - LEFT) >= _WORTH_A_CLOSER_LOOK:
            closer = look_closer(network, frame, wide[-1].rough())
            if closer.is_sure:
                return wide[0], closer
    return wide[0], None


def look_closer(network: Network, frame: Pyramid, guess: Placing) -> Look:
    closer = _look(network, frame, guess.view(CLOSE_VIEW_SPANS, CLOSE_VIEW_DROP, SIDE))
    found = closer.rough()
    moved = max(abs(found.origin - guess.origin), abs(found.across - guess.across))
    if moved > _MOST_MOVE * found.span:
        closer = _look(network, frame, found.view(CLOSE_VIEW_SPANS, CLOSE_VIEW_DROP, SIDE))
    return closer


def _look(network: Network, frame: Pyramid, view: Floats) -> Look:
    picture = frame.cut(view, (SIDE, SIDE))
    seen = heatmaps.read(network(heatmaps.network_input(picture)[None, None])[0])
    across, down, corner = map(complex, *view.tolist())
    points = [corner + at.real * across + at.imag * down for at in seen.points]
    return Look(points, seen.confidences, seen.traits, picture)
