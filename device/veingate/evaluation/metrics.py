"""Error rates, and how far the counts behind them can be trusted."""

import math

import numpy as np

from veingate.arrays import Floats
from veingate.evaluation.pairs import Pairs

_RESAMPLES = 300


def error_curves(genuine: Floats, strangers: Floats) -> tuple[Floats, Floats]:
    """False match and false non-match rates, with each genuine value as the threshold in turn."""
    thresholds = np.append(np.unique(genuine), np.inf)
    false_matches = 1 - np.searchsorted(np.sort(strangers), thresholds) / len(strangers)
    return false_matches, np.searchsorted(np.sort(genuine), thresholds) / len(genuine)


def equal_error_rate(genuine: Floats, strangers: Floats) -> float:
    return _crossing(*error_curves(genuine, strangers))


def misses_at(genuine: Floats, strangers: Floats, false_match_rate: float) -> int:
    """The genuine pairs lost at the lowest threshold that admits no more strangers than that."""
    first_refused = np.sort(strangers)[-1 - int(false_match_rate * len(strangers))]
    return int(np.count_nonzero(genuine <= first_refused))


def equal_error_interval(pairs: Pairs) -> tuple[float, float]:
    """The 95 % interval, resampled by person, since one person's pairs fail together."""
    thresholds = np.append(np.unique(pairs.genuine), np.inf)
    people = 1 + int(max(pairs.genuine_people.max(), pairs.stranger_people.max()))
    genuine_bins = np.searchsorted(thresholds, pairs.genuine)
    stranger_bins = np.searchsorted(thresholds, pairs.strangers, "right")
    # Millions of pairs fall in few bins, so weigh each (person, person, bin) once.
    shape = (people, people, len(thresholds))
    keys = np.ravel_multi_index((*pairs.stranger_people.T, stranger_bins), shape)
    keys, counts = np.unique(keys, return_counts=True)
    one, other, bins = np.unravel_index(keys, shape)

    rates = []
    for drawn in np.random.default_rng(0).multinomial(people, [1 / people] * people, _RESAMPLES):
        genuine = np.bincount(genuine_bins, drawn[pairs.genuine_people], len(thresholds))
        strangers = np.bincount(bins, counts * drawn[one] * drawn[other], len(thresholds))
        if genuine.any() and strangers.any():
            false_matches = 1 - strangers.cumsum() / strangers.sum()
            rates.append(_crossing(false_matches, (genuine.cumsum() - genuine) / genuine.sum()))
    low, high = np.percentile(rates, [2.5, 97.5])
    return float(low), float(high)


def upper_bound(errors: int, trials: int) -> float:
    """The highest rate that these counts allow at 95 % confidence, if trials are independent."""
    counts = np.arange(errors + 1)
    log_factorials = np.array([math.lgamma(count + 1) for count in counts])
    low, high = float(errors), 2.0 * errors + 4
    for _ in range(40):
        expected = (low + high) / 2
        chance = np.exp(counts * math.log(expected) - expected - log_factorials).sum()
        low, high = (expected, high) if chance > 0.05 else (low, expected)
    return min(1.0, high / trials) if trials else 1.0


def _crossing(false_matches: Floats, false_non_matches: Floats) -> float:
    """The lowest rate that one threshold holds both kinds of error to."""
    return float(np.maximum(false_matches, false_non_matches).min())
