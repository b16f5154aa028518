"""Principal components and Fisher's discriminants, side by side in one linear map."""

from dataclasses import dataclass

import numpy as np
import torch

from veingate.arrays import Floats

_MOST_COMPONENTS = 128  # Of each sort.
_MOST_REDUCED = 256  # The principal components that the discriminants are sought among.
_RIDGE = 1e-3


@dataclass(frozen=True)
class Projection:
    mean: Floats
    axes: Floats  # A column for each feature, scaled to a deviation of 1.
    principal: int  # So many columns are principal components, and the rest discriminants.

    def __call__(self, pixels: Floats) -> Floats:
        return np.asarray((pixels - self.mean) @ self.axes)


def fit_projection(pixels: Floats, labels: Floats) -> Projection:
    """A principal component for each finger, and one discriminant fewer. Labels count from 0."""
    counts = np.bincount(labels)
    mean = pixels.mean(0)
    centred = pixels - mean
    reduced_count = min(len(pixels) - len(counts), _MOST_REDUCED)
    torch.manual_seed(0)
    components = torch.svd_lowrank(torch.from_numpy(centred), reduced_count, 4)[2].numpy()

    reduced = (centred @ components).astype(np.float64)
    centres = np.array([reduced[labels == finger].mean(0) for finger in range(len(counts))])
    within, between = np.cov((reduced - centres[labels]).T), np.cov(centres[labels].T)
    within += (_RIDGE * np.diag(within).mean() + 1e-9) * np.eye(reduced_count)
    whitening = np.linalg.inv(np.linalg.cholesky(within))
    directions = np.linalg.eigh(whitening @ between @ whitening.T)[1][:, ::-1]

    principal = min(len(counts), _MOST_COMPONENTS)
    discriminants = components @ whitening.T @ directions[:, : principal - 1]
    axes = np.hstack([components[:, :principal], discriminants]).astype(np.float32)
    return Projection(mean, axes / ((centred @ axes).std(0) + 1e-6), principal)
