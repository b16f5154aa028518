"""Curves in the plane. A point is a complex number, x + iy, so turning is multiplying."""

import numpy as np

from veingate.arrays import Floats

Points = Floats


def from_pairs(pairs: Floats) -> Points:
    return np.ascontiguousarray(pairs, np.float64).view(np.complex128).ravel()


def to_pairs(points: Points) -> Floats:
    return np.stack([points.real, points.imag], -1).astype(np.float32)


def arc_lengths(curve: Points) -> Floats:
    return np.concatenate([[0], np.abs(curve[1:] - curve[:-1]).cumsum()])


def perimeter(ring: Points) -> float:
    return float(arc_lengths(ring)[-1] + abs(ring[-1] - ring[0]))


def around(ring: Points, steps: int) -> tuple[Points, Points]:
    """For each point of a closed curve, those so many steps behind and ahead."""
    wrapped = np.concatenate([ring[-steps:], ring, ring[:steps]])
    return wrapped[: len(ring)], wrapped[2 * steps :]


def smoothed(ring: Points) -> Points:
    behind, ahead = around(ring, 1)
    return np.asarray((behind + 2 * ring + ahead) / 4)


def evenly_spaced(ring: Points) -> Points:
    """The closed curve with a point every unit of length."""
    closed = np.append(ring, ring[0])
    lengths = arc_lengths(closed)
    return np.asarray(np.interp(np.arange(int(lengths[-1])), lengths, closed))


def centre_of_gravity(ring: Points) -> complex:
    ahead = around(ring, 1)[1]
    areas = (ring.conj() * ahead).imag
    return complex(((ring + ahead) * areas).sum() / (3 * areas.sum()))


def chord(ring: Points) -> float:
    """How far a closed curve reaches along the real axis."""
    ahead = around(ring, 1)[1]
    crosses = (ring.imag > 0) != (ahead.imag > 0)
    start, step = ring[crosses], (ahead - ring)[crosses]
    return float(np.ptp(start.real - start.imag * step.real / step.imag))
