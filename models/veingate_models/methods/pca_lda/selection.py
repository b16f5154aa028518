"""Global best selection: many searches for a good subset, and the features that recur in them.

All runs advance together. Arrays are by run, then by drop or particle, then by feature.
"""

from collections.abc import Callable

import numpy as np

from veingate.arrays import Floats, Rng

Fitness = Callable[[Floats], Floats]  # From 0 to 1, for each subset.
Search = Callable[[Fitness, int, int, int, Rng], Floats]

RUNS, ITERATIONS = 30, 100
_LEAST_COUNT = 5  # Runs whose best subset must hold a feature.
_DROPS, _PARTICLES = 20, 50
_SOIL, _VELOCITY = 1000.0, 100.0  # At the start.
_LOCAL_RATE, _GLOBAL_RATE = 0.01, 0.09
_OWN_PULL, _SWARM_PULL, _MOST_SPEED = 0.7, 0.5, 4


def select(search: Search, fitness: Fitness, features: int, iterations: int, rng: Rng) -> Floats:
    """Which features are kept."""
    size = max(min(10, features - 1), features // 8)  # The paper's 10 of 79, or that share.
    counts = search(fitness, features, size, iterations, rng).sum(0)
    return np.asarray((counts >= _LEAST_COUNT) | _highest(counts, size))


def water_drops(fitness: Fitness, features: int, size: int, iterations: int, rng: Rng) -> Floats:
    """Each run's best subset. Drops prefer features with little soil, and good ones wash it off."""
    soil, runs = np.full((RUNS, features), _SOIL), np.arange(RUNS)
    best, best_fitness = np.zeros((RUNS, features), bool), np.full(RUNS, -1.0)
    for _ in range(iterations):
        subsets = _flow(soil, size, rng)
        fitnesses = fitness(subsets)
        velocity = _VELOCITY + 1000 / (0.01 + np.maximum((subsets * soil[:, None]).sum(2), 0))
        loads = 1 / (0.01 + 1 / (np.maximum(fitnesses, 1e-6) * velocity))
        for drop in range(_DROPS):
            soil -= _LOCAL_RATE * subsets[:, drop] * (soil + loads[:, drop, None])
        leader = runs, fitnesses.argmax(1)
        soil -= _GLOBAL_RATE * subsets[leader] * (soil + loads[leader][:, None])
        better = fitnesses[leader] > best_fitness
        best[better], best_fitness[better] = subsets[leader][better], fitnesses[leader][better]
    return best


def particle_swarm(fitness: Fitness, features: int, size: int, iterations: int, rng: Rng) -> Floats:
    """The paper's baseline: each run's best subset, by binary particle swarm optimisation."""
    shape, runs = (RUNS, _PARTICLES, features), np.arange(RUNS)
    speeds, own_best = np.zeros(shape, np.float32), np.zeros(shape, bool)
    own_fitness = np.full(shape[:2], -1.0)
    for _ in range(iterations):
        draws = rng.random((3, *shape), np.float32)
        subsets = _highest(1 / (1 + np.exp(-speeds)) - draws[0], size)
        fitnesses = fitness(subsets)
        better = fitnesses > own_fitness
        own_best[better], own_fitness[better] = subsets[better], fitnesses[better]
        best, places = own_best[runs, own_fitness.argmax(1)], subsets.astype(np.float32)
        speeds += _OWN_PULL * draws[1] * (own_best - places)
        speeds += _SWARM_PULL * draws[2] * (best[:, None] - places)
        speeds = speeds.clip(-_MOST_SPEED, _MOST_SPEED)
    return np.asarray(best)


def _flow(soil: Floats, size: int, rng: Rng) -> Floats:
    """Every drop starts anywhere, and then takes unvisited features by roulette."""
    unvisited = np.repeat(soil[:, None], _DROPS, 1).astype(np.float32)
    chances = np.ones_like(unvisited)
    for _ in range(size):
        wheel = chances.cumsum(2)
        spin = rng.random((RUNS, _DROPS, 1)) * wheel[..., -1:]
        np.put_along_axis(unvisited, (wheel > spin).argmax(2, keepdims=True), np.inf, 2)
        chances = 1 / (0.01 + (unvisited - np.minimum(unvisited.min(2, keepdims=True), 0)))
    return np.asarray(np.isinf(unvisited))


def _highest(values: Floats, count: int) -> Floats:
    chosen = np.zeros(values.shape, bool)
    np.put_along_axis(chosen, np.argpartition(-values, count - 1)[..., :count], True, -1)
    return chosen
