"""Whole presentations at a simulated door, as films made by moving still pictures."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from veingate.arrays import Image, Rng
from veingate.evaluation.spoiling import posed
from veingate.service.protocol import Event
from veingate.simulation.devices import FRAME_SECONDS
from veingate.simulation.player import advance
from veingate.simulation.rendering.canvas import heading
from veingate.simulation.rig import Rig

Film = Callable[[float], Image]  # The frame at so many seconds.

LONGEST_SECONDS = 3
_ARRIVAL_SECONDS = 0.5
_LEVELLING_SECONDS = 1.5
_BETWEEN_VISITS_SECONDS = 0.8


@dataclass(frozen=True)
class Manner:
    first_tilts: tuple[float, float]  # Degrees, from least to most.
    last_tilts: tuple[float, float]
    noise: float = 0.0  # Grey levels, besides the simulated camera's own.


MANNERS = {
    "steady": Manner((0, 25), (0, 10)),
    "careless": Manner((45, 65), (15, 45)),
    "noisy": Manner((0, 25), (0, 10), noise=6),
}


@dataclass(frozen=True)
class Outcome:
    granted_to: str | None
    seconds: float  # From when the hand set off from the frame's edge, to the decision.


def film(rng: Rng, still: Image, manner: Manner) -> Film:
    """The hand sweeps in at any angle, levels out, and trembles."""
    lean, turn, approach = rng.uniform(0, 2 * np.pi, 3)
    tilts = rng.uniform(*manner.first_tilts), rng.uniform(*manner.last_tilts)
    distance = rng.uniform(1.15, 1.5)

    def frame(seconds: float) -> Image:
        to_go = max(0, 1 - seconds / _ARRIVAL_SECONDS)
        tilt = float(np.interp(seconds, (0, _LEVELLING_SECONDS), tilts))
        aside = 0.7 * to_go**2 * heading(approach) + 0.004 * np.sin(np.array([7, 9]) * seconds)
        picture = posed(still, tilt, lean, turn, distance, aside)
        smear = 1 + np.abs(0.014 * len(still) * to_go * heading(approach))  # In a 4 ms exposure.
        picture = cv2.blur(picture, smear.astype(int).tolist())
        if not manner.noise:
            return picture
        grain = rng.standard_normal(still.shape, np.float32) * manner.noise
        return cv2.add(picture, grain, dtype=cv2.CV_8U)

    return frame


def present(rig: Rig, events: list[Event], shown: Film) -> Outcome:
    """Play the film until the door decides or the person gives up. The rig reports to `events`."""
    events.clear()
    start, decisions = rig.clock.elapsed, ("granted", "denied")
    while (seconds := rig.clock.elapsed - start) < LONGEST_SECONDS:
        if any(each.event in decisions for each in events):
            break
        rig.camera.show([shown(seconds)])
        advance(rig, rig.clock.elapsed + 2 * FRAME_SECONDS)  # Every second frame is lit.
    rig.camera.show([])
    advance(rig, rig.clock.elapsed + _BETWEEN_VISITS_SECONDS)
    return Outcome(next((each.person for each in events if each.event == "granted"), None), seconds)
