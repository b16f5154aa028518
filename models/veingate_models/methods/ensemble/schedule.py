"""Who learns from which map and for how long, and how much each vote counts.

The paper's own formulas were not available. These behave as its text describes.
"""

import numpy as np

from veingate.arrays import Floats

_RELATED, _MOST_SHARED_EPOCHS = 3, 4
_MOST_SPEED_UP = 2
_LEAST_SCORE = 0.5


def shared_epochs(maps: Floats) -> list[list[int]]:
    """For each network, a map for each epoch: its three most similar, and more of the closer."""
    flat = maps.reshape(*maps.shape[:2], -1)  # Standardised, so products are correlations.
    similarities = np.abs(flat @ flat.transpose(0, 2, 1)).mean(0) + 1e-9
    np.fill_diagonal(similarities, 0)
    return [
        [
            int(other)
            for other in np.argsort(-row)[:_RELATED]
            for _ in range(max(1, round(_MOST_SHARED_EPOCHS * row[other] / row.max())))
        ]
        for row in similarities
    ]


def adjusted_epochs(nominal: int, losses: Floats) -> Floats:
    """A network that does well waits for the others."""
    factors = np.minimum(_MOST_SPEED_UP, losses / losses.mean())
    return np.asarray(np.maximum(1, nominal * factors + 1e-9), int)


def reweighted(weights: Floats, scores: Floats, losses: Floats) -> Floats:
    """Halfway to a target that rewards a network's score and penalises its loss."""
    target = (scores + 1e-9) * (1 - losses / losses.sum())
    return np.asarray((weights + target / target.sum()) / 2)


def admitted(weights: Floats, scores: Floats) -> Floats:
    """The weights of those that name most fingers rightly, which sum to 1 unless none does."""
    kept = weights * (scores > _LEAST_SCORE)
    return np.asarray(kept / (kept.sum() or 1))
