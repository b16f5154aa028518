"""Where a hand lies in a frame, and the views that follow from that. Points are x + iy."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from veingate.arrays import Floats

CLOSE_VIEW_SPANS = 3.6  # The second look's side, in valley spans: wide enough for the thumb.
CLOSE_VIEW_DROP = 0.55  # Its centre, in spans from the valleys towards the wrist.
_USUAL_PLACES = (-0.5, -0.09j, 0.5, 0.95j)  # Of the three finger valleys and the palm's centre.


@dataclass(frozen=True)
class Placing:
    origin: complex  # Between the outer finger valleys.
    across: complex  # One span, from the left of them towards the right.
    down: complex  # One span, towards the wrist. A tilt shortens or skews it.

    @classmethod
    def level(cls, left: complex, right: complex) -> "Placing":
        return cls((left + right) / 2, right - left, (right - left) * 1j)

    @classmethod
    def rough(cls, points: list[complex], weights: list[float]) -> "Placing":
        """The best fit to the finger valleys and the centre, which one poor point cannot upset."""
        total = sum(weights)
        pairs = list(zip(weights, points, _USUAL_PLACES, strict=True))
        middle = sum(weight * point for weight, point, _ in pairs) / total
        usual = sum(weight * place for weight, _, place in pairs) / total
        pull = sum(weight * point * (place - usual).conjugate() for weight, point, place in pairs)
        across = pull / sum(weight * abs(place - usual) ** 2 for weight, _, place in pairs)
        return cls(middle - across * usual, across, across * 1j)

    def leaning(self, widening: float, lengthening: float, skew: float) -> "Placing":
        """The first two are logarithms of the palm's scale against the valleys', then radians."""
        down = self.down * cmath.exp(complex(lengthening, skew))
        return Placing(self.origin, self.across * math.exp(widening), down)

    @property
    def span(self) -> float:
        return abs(self.across)

    def view(self, spans: float, drop: float, side_px: int) -> Floats:
        """The affine map from an upright square, `drop` spans below the valleys, to the frame."""
        across, down = self.across * spans / side_px, self.down * spans / side_px
        corner = self.origin + drop * self.down - (across + down) * (side_px - 1) / 2
        return np.array(
            [[across.real, down.real, corner.real], [across.imag, down.imag, corner.imag]]
        )
