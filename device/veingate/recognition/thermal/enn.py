"""The extension neural network: a node for each hand, and an interval for each of its inputs."""

import numpy as np

from veingate.arrays import Floats


def intervals(samples: Floats, floors: Floats, caps: Floats) -> tuple[Floats, Floats]:
    """The centres and half-widths of a node that spans its samples."""
    low, high = samples.min(0), samples.max(0)
    return (high + low) / 2, np.clip((high - low) / 2, floors, caps)


def extension_distance(inputs: Floats, centres: Floats, half_widths: Floats) -> Floats:
    """The mean over the last axis of a term that is 0 at the centre and 1 on a bound."""
    return np.asarray((np.abs(inputs - centres) / half_widths).mean(-1))


class Nodes:
    """Adding or removing a node changes no other."""

    def __init__(self, inputs: int) -> None:
        self.labels: list[str] = []
        self._rows: dict[str, int] = {}
        self._weights = np.empty((2, 16, inputs), np.float32)  # Centres, then half-widths.

    def add(self, label: str, centres: Floats, half_widths: Floats) -> None:
        row = len(self.labels)
        if row == self._weights.shape[1]:
            self._weights = np.concatenate([self._weights, np.empty_like(self._weights)], 1)
        self._weights[:, row] = centres, half_widths
        self._rows[label] = row
        self.labels.append(label)

    def remove(self, label: str) -> None:
        last, row = self.labels.pop(), self._rows.pop(label)
        if last != label:
            self._weights[:, row] = self._weights[:, len(self.labels)]
            self.labels[row], self._rows[last] = last, row
        self._weights[:, len(self.labels)] = 0  # Nothing of an erased hand stays in memory.

    def node(self, label: str) -> Floats:
        """A view of its centres and half-widths."""
        return self._weights[:, self._rows[label]]

    def distances(self, inputs: Floats) -> Floats:
        """To every node, in the order of `labels`."""
        return extension_distance(inputs, *self._weights[:, : len(self.labels)])
