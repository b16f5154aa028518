"""The locator: a light HRNet of depthwise-separable blocks that draws landmark heatmaps."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from veingate.recognition.palm.heatmaps import HEATMAPS, TRAITS
from veingate_models.layers import convolution

# Most parameters sit in the coarsest branch, where each is used only 16 times a picture.
_WIDTHS = (16, 32, 64, 128)


def _separable(inputs: int, outputs: int, stride: int = 1, relu: bool = True) -> nn.Module:
    depthwise = nn.Conv2d(inputs, inputs, 3, stride, 1, groups=inputs, bias=False)
    return nn.Sequential(depthwise, convolution(inputs, outputs, 1, relu=relu))


class _Block(nn.Module):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(_separable(width, width, relu=n > 0) for n in range(depth)[::-1])
        )

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.body(features))


class _Merge(nn.Module):
    """Repeating cells, unlike a transposed convolution, keeps onnxruntime in its fast layout."""

    def __init__(self, coarser: int, finer: int, depth: int) -> None:
        super().__init__()
        self.up = nn.Sequential(convolution(coarser, finer, 1, relu=False), nn.Upsample(None, 2))
        self.own = _separable(finer, finer, relu=False)
        self.block = _Block(finer, depth)

    def forward(self, coarser: Tensor, finer: Tensor) -> Tensor:
        merged: Tensor = self.block(functional.relu(self.up(coarser) + self.own(finer)))
        return merged


class LightHRNet(nn.Module):
    """Branches at 1/4, 1/8, 1/16 and 1/32. Each opens the next, and later takes in its findings."""

    def __init__(self) -> None:
        super().__init__()
        fine, medium, coarse, coarsest = _WIDTHS
        self.open_fine = nn.Sequential(
            nn.Conv2d(1, fine, 6, 4, 1, bias=False), nn.BatchNorm2d(fine), nn.ReLU(inplace=True)
        )
        self.open_medium = nn.Sequential(convolution(fine, medium, 3, 2), _Block(medium, 2))
        self.open_coarse = nn.Sequential(_separable(medium, coarse, 2), _Block(coarse, 2))
        self.open_coarsest = nn.Sequential(
            _separable(coarse, coarsest, 2), *(_Block(coarsest, 2) for _ in range(3))
        )
        self.coarse = _Merge(coarsest, coarse, 2)
        self.medium = _Merge(coarse, medium, 2)
        self.fine = _Merge(medium, fine, 1)
        self.heatmaps = nn.Conv2d(fine, HEATMAPS, 1)
        self.traits = nn.Conv2d(coarsest, TRAITS, 1)
        assert self.heatmaps.bias is not None
        nn.init.constant_(self.heatmaps.bias, -4.5)  # Nearly every cell is background.

    def forward(self, pictures: Tensor) -> Tensor:
        """One row a picture: logits at a quarter of its side, then the whole hand's traits."""
        fine = self.open_fine(pictures)
        medium = self.open_medium(fine)
        coarse = self.open_coarse(medium)
        coarsest = self.open_coarsest(coarse)
        heatmaps = self.heatmaps(
            self.fine(self.medium(self.coarse(coarsest, coarse), medium), fine)
        )
        traits = self.traits(functional.adaptive_avg_pool2d(coarsest, 1))
        return torch.cat([heatmaps.flatten(1), traits.flatten(1)], 1)
