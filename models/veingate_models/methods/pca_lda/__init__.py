"""PCA and LDA of a finger's equalised pixels, thinned by intelligent water drops."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from msgspec.structs import replace
from torch import nn

from veingate.arrays import Floats, Image
from veingate.recognition.vector.subspace import equalised
from veingate_models.export import exported
from veingate_models.methods.pca_lda.neighbours import Neighbours
from veingate_models.methods.pca_lda.projection import Projection, fit_projection
from veingate_models.methods.pca_lda.selection import ITERATIONS, Search, select, water_drops
from veingate_models.trainer.method import Fitted, Job, Method

# Copies shifted by so many pixels teach LDA how one finger varies, even from a single picture.
_SHIFTS = ((0, 0), (6, 0), (-6, 0), (0, 8), (0, -8))
_MOST_JUDGED, _MOST_KNOWN = 64, 3  # Fingers, and pictures of each, that a subset is judged on.
_MOST_EXAMPLES = 200


@dataclass(frozen=True)
class Features:
    projection: Projection
    judge: Neighbours

    @classmethod
    def of(cls, fingers: list[list[Image]]) -> "Features":
        """Each finger's last crop is left out to judge subsets: LDA is perfect on its own crops."""
        fitted = [
            [_shifted(crop, *by) for crop in crops[:-1] for by in _SHIFTS] for crops in fingers
        ]
        projection = fit_projection(*rows_of(fitted))
        judged = fingers[:_MOST_JUDGED]
        known, labels = rows_of([crops[:-1][:_MOST_KNOWN] for crops in judged])
        probes, truths = rows_of([crops[-1:] for crops in judged])
        return cls(projection, Neighbours(projection(known), labels, projection(probes), truths))

    def selected(self, search: Search, iterations: int, seed: int) -> Floats:
        rng = np.random.default_rng(seed)
        return select(search, self.judge.fitness, self.judge.features, iterations, rng)


def rows_of(fingers: list[list[Image]]) -> tuple[Floats, Floats]:
    """The pixels of every crop, and its finger's number."""
    labels = np.repeat(np.arange(len(fingers)), [len(crops) for crops in fingers])
    return np.array([equalised(crop) for crops in fingers for crop in crops]), labels


def fit(job: Job) -> Fitted:
    fingers, iterations = [hand.crops for hand in job.hands], job.epochs or ITERATIONS
    features = Features.of(fingers)
    kept = features.selected(water_drops, iterations, job.seed)
    mean, axes = features.projection.mean, features.projection.axes[:, kept]
    layer = nn.Linear(*axes.shape)
    layer.load_state_dict({"weight": torch.tensor(axes.T), "bias": torch.tensor(-mean @ axes)})
    pixels = rows_of(fingers)[0]
    examples = pixels[:: len(pixels) // _MOST_EXAMPLES + 1]
    files = exported("describer", layer, np.vstack([examples, examples[:, ::-1]]))
    facts = {"iterations": iterations, "features": len(kept), "features_kept": axes.shape[1]}
    return Fitted(replace(job.manifest, vector_length=axes.shape[1]), files, facts)


def _shifted(crop: Image, across: int, along: int) -> Image:
    move = np.array([[1.0, 0, across], [0, 1, along]])
    return cv2.warpAffine(crop, move, crop.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


METHOD = Method("pca-lda", fit, {"finger": None})
