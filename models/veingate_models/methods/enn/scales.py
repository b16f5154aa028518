"""Moves a network's scales towards the way that the owner's hands vary between pictures."""

import numpy as np
from msgspec.structs import replace

from veingate.recognition.thermal.constants import Constants
from veingate.recognition.thermal.model import Model

# A few hands cannot fix a hundred scales alone, so the earlier ones count as this much evidence.
_PRIOR_PICTURES, _PRIOR_HANDS = 130, 10


def rescaled(earlier: Constants, hands: list[list[bytes]]) -> Constants:
    model = Model(earlier)
    inputs = [model.inputs(hand)[:, :-1].astype(np.float64) for hand in hands]
    means = np.array([each.mean(0) for each in inputs])
    strays = np.vstack([each - each.mean(0) for each in inputs])
    repeats, scatter = len(strays) - len(hands), strays.T @ strays + 1e-9 * np.eye(means.shape[1])
    share = repeats / (repeats + _PRIOR_PICTURES)
    variances, axes = np.linalg.eigh(scatter / np.diag(scatter).mean())
    # The symmetric root keeps each input near one feature, so that a ring spoils only a few.
    whitening = axes / np.sqrt(share * variances + 1 - share) @ axes.T
    offset = means.sum(0) / (len(hands) + _PRIOR_HANDS)
    rarities = np.abs((means - offset) @ whitening).mean(1)
    return replace(
        earlier,
        weights=(whitening @ earlier.weights).round(2).tolist(),
        average=(whitening @ (earlier.average + offset)).round(3).tolist(),
        most_rarity=round(1.5 * float(np.median(rarities)), 3),
    )
