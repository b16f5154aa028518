"""The vein map: a small network, taught by the pixels on which two handcrafted detectors agree."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from veingate.arrays import Floats, Image, Rng
from veingate.recognition.vector.feature_maps import gabor, shrunk, standardised
from veingate_models.export import exported
from veingate_models.jerman import vesselness
from veingate_models.layers import convolution
from veingate_models.methods.ensemble.lessons import perturbed
from veingate_models.training import train

_STEPS, _BATCH, _WIDTH = 200, 8, 16
_VEIN_SCALE_PX = 1.5


def train_veins(crops: list[Image], seed: int, checkpoint: Path) -> dict[str, bytes]:
    def lessons(rng: Rng) -> list[Floats]:
        greys = [shrunk(perturbed(rng, crops[at])) for at in rng.integers(len(crops), size=_BATCH)]
        return [np.array([*map(each, greys)])[:, None] for each in (standardised, _votes)]

    torch.manual_seed(seed)
    hidden = (convolution(_WIDTH, _WIDTH, 3) for _ in range(2))
    network = nn.Sequential(convolution(1, _WIDTH, 7), *hidden, nn.Conv2d(_WIDTH, 1, 1))
    train(
        network,
        lessons,
        _loss,
        steps=_STEPS,
        rate=2e-2,
        seed=seed,
        checkpoint=checkpoint,
        warm_up=10,
    )
    examples = np.concatenate([lessons(np.random.default_rng(batch))[0] for batch in range(4)])
    return exported("veins", network.append(nn.Sigmoid()), examples)


def _votes(grey: Image) -> Floats:
    """1 where both detectors see a vein, 0 where neither does, and a half where they disagree."""
    response = gabor(grey)
    seen = vesselness(grey, _VEIN_SCALE_PX) > 0.5, response > np.median(response)
    return np.asarray(np.mean(seen, 0, np.float32))


def _loss(logits: Tensor, votes: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, votes, (votes != 0.5).float())
