"""Calibrates a new model on the few people whom it has not seen."""

import math
from dataclasses import dataclass

import numpy as np

from veingate.arrays import Floats
from veingate.recognition.calibration import Calibration
from veingate.recognition.recognizer import Recognizer
from veingate_models.trainer.hands import Hand

SCORES = (0.001, 0.05, 0.3, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0)
_EXTRAPOLATION = 2
_MOST_PICTURES = 120  # On each side of the table of pairs.
_DEVIATIONS_A_SCORE = 1.5  # What a fair model's strangers need. A bell curve's need about 1.
_DOUBT = 2.5  # Few hands may understate the deviation, and may hold no look-alikes.
_LEAST_SLOPE = 1e-3  # Keeps the curve rising for a model that sees all hands alike.


@dataclass(frozen=True)
class Trial:
    """A model's evidence on the hands kept back."""

    genuine: Floats
    strangers: Floats  # Among themselves.
    against_learned: Floats  # A network draws strangers towards the hands that it was taught.
    hands: int

    @property
    def measured_to(self) -> float:
        """Pictures of one hand are not independent, so it is pairs of hands that count."""
        return math.floor(10 * math.log10(self.hands * (self.hands - 1) / 2)) / 10


def try_on(recognizer: Recognizer, kept_back: list[Hand], learned: list[Hand]) -> Trial:
    kept, known = (_spread(hands) for hands in (kept_back, learned))
    rows, others = (
        [recognizer.describe(hands[hand].sightings[take]) for hand, take in chosen]
        for hands, chosen in ((kept_back, kept), (learned, known))
    )
    owners = np.array([hand for hand, _ in kept])
    among, same = recognizer.evidence(rows, rows), owners[:, None] == owners
    against = recognizer.evidence(rows, others).ravel()
    return Trial(among[np.triu(same, 1)], among[np.triu(~same)], against, len(set(owners)))


def cautious_calibration(trial: Trial) -> Calibration:
    curves = [_curve(each, trial.hands) for each in (trial.strangers, trial.against_learned)]
    evidence = tuple(np.max(curves, 0).round(6).tolist())
    return Calibration(
        evidence, SCORES, trial.measured_to, round(trial.measured_to + _EXTRAPOLATION, 1)
    )


def _curve(strangers: Floats, hands: int) -> Floats:
    """A straight tail, steep enough for the weakest models. docs/methods.md measures it."""
    scores = np.array(SCORES)
    slope = _DEVIATIONS_A_SCORE * (1 + _DOUBT / math.sqrt(hands)) * float(strangers.std())
    counted = np.quantile(strangers, 1 - 10**-scores)
    from_middle = np.median(strangers) + slope * (scores - math.log10(2))
    from_worst = strangers.max() + slope * (scores - math.log10(len(strangers)))
    return np.asarray(np.max([counted, from_middle, from_worst], 0) + _LEAST_SLOPE * scores)


def _spread(hands: list[Hand]) -> list[tuple[int, int]]:
    """Numbers of hands and of their pictures, with as many hands as there is room for."""
    takes = max(2, _MOST_PICTURES // len(hands))
    return [
        (number, int(take))
        for number, hand in enumerate(hands)
        for take in np.unique(np.linspace(0, len(hand.sightings) - 1, takes).round())
    ][:_MOST_PICTURES]
