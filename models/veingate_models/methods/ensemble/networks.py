"""The six classifiers, and the describer that a door makes of them."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from veingate.arrays import Floats
from veingate.recognition.vector.feature_maps import SHAPE
from veingate_models.layers import convolution

VECTOR = 256
_POOLED = (64, 64, 64, 128)  # Filters of the 2×2 convolutions.
_WIDE = ((256,),) * 2 + ((128, 256),) * 4  # And of the 5×5 ones: network A twice, then network B.


class Classifier(nn.Module):
    def __init__(self, feature_map: int, fingers: int) -> None:
        super().__init__()
        self.describe, inputs = nn.Sequential(), 1
        for width in _POOLED:
            # Padded on all sides, a 2×2 convolution gains a row and a column, which pooling drops.
            # Pooling before the norm leaves that a quarter of the work.
            pooled = nn.Conv2d(inputs, width, 2, padding=1, bias=False), nn.MaxPool2d(2)
            self.describe.extend(nn.Sequential(*pooled, nn.BatchNorm2d(width), nn.ReLU(True)))
            inputs = width
        for width in _WIDE[feature_map]:
            self.describe.append(convolution(inputs, width, 5))
            inputs = width
        self.vector = nn.Linear(inputs * math.prod(SHAPE) // 4 ** len(_POOLED), VECTOR)
        self.describe.extend(nn.Sequential(nn.Flatten(), nn.Dropout(0.5), self.vector))
        self.name = nn.Linear(VECTOR, fingers)

    def forward(self, maps: Tensor) -> Tensor:
        logits: Tensor = self.name(self.describe(maps))
        return logits


class Describer(nn.Module):
    """The admitted networks' unit vectors end to end, each scaled by the root of its weight."""

    def __init__(self, classifiers: list[Classifier], weights: Floats, examples: Floats) -> None:
        super().__init__()
        self.scales = {at: math.sqrt(weight) for at, weight in enumerate(weights) if weight}
        self.parts = nn.ModuleList(each.describe for each in classifiers).cpu().eval()
        with torch.no_grad():
            self.means = [
                part(torch.from_numpy(examples[:, [at]])).mean(0)
                for at, part in enumerate(self.parts)
            ]

    def forward(self, maps: Tensor) -> Tensor:
        vectors = [
            scale * functional.normalize(self.parts[at](maps[:, at : at + 1]) - self.means[at])
            for at, scale in self.scales.items()
        ]
        return torch.cat(vectors, 1)
