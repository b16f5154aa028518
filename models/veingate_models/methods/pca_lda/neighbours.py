"""The three nearest neighbours, for hundreds of subsets of the features at once."""

import numpy as np

from veingate.arrays import Floats

_FAR = np.float32(1e9)
_TIE_BREAK = 1e-4  # Less than one probe's share of the accuracy.


class Neighbours:
    """Known samples, and probes to name by them. A subset is a row of booleans."""

    def __init__(self, known: Floats, labels: Floats, probes: Floats, truths: Floats) -> None:
        self.features = known.shape[1]
        self._labels, self._truths = labels, truths
        # A subset's squared distances are a sum of these, so all subsets take one product.
        self._squares = np.square(probes.T[:, :, None] - known.T[:, None], dtype=np.float32)
        self._own = truths[:, None] == labels

    def right(self, subsets: Floats) -> Floats:
        """For each subset and probe, whether the vote names the right finger."""
        return self._vote(self._distances(subsets))

    def fitness(self, subsets: Floats) -> Floats:
        """Accuracy, with ties broken by how far the nearest wrong sample lies beyond the right."""
        rows = subsets.reshape(-1, self.features)
        distances = self._distances(rows)
        own, other = (
            np.sqrt((distances + _FAR * hidden).min(2)) for hidden in (~self._own, self._own)
        )
        tie_break = _TIE_BREAK * (1 + np.tanh((other - own).mean(1)))
        return np.asarray(self._vote(distances).mean(1) + tie_break).reshape(subsets.shape[:-1])

    def _distances(self, subsets: Floats) -> Floats:
        return np.tensordot(subsets.astype(np.float32), self._squares, 1)

    def _vote(self, distances: Floats) -> Floats:
        labels, weights = [], []
        for _ in range(3):
            nearest = distances.argmin(2, keepdims=True)
            labels.append(self._labels[nearest])
            weights.append(1 / (np.sqrt(np.take_along_axis(distances, nearest, 2)) + 1e-9))
            np.put_along_axis(distances, nearest, _FAR, 2)
        outvoted = (labels[1] == labels[2]) & (weights[1] + weights[2] > weights[0])
        return np.asarray(np.where(outvoted, labels[1], labels[0])[..., 0] == self._truths)
