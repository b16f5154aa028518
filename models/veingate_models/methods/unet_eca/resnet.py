"""The ResNet with efficient channel attention (ECA), which makes a vein map into a vector."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from veingate_models.layers import convolution

_BLOCKS = (3, 4, 6, 3)
_LAST_SIDE = 7


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        second = convolution(outputs, outputs, 3, relu=False)
        # Starting near the identity, it learns in far fewer steps.
        nn.init.constant_(second.get_parameter("1.weight"), 0.2)
        self.layers = nn.Sequential(convolution(inputs, outputs, 3, stride), second)
        size = int((math.log2(outputs) + 1) / 2) | 1
        self.attention = nn.Conv2d(1, 1, (size, 1), padding=(size // 2, 0), bias=False)
        self.shortcut = nn.Sequential()
        if stride > 1:  # A strided 1×1 convolution would skip three pixels in four.
            self.shortcut.extend(
                [nn.AvgPool2d(stride), convolution(inputs, outputs, 1, relu=False)]
            )

    def forward(self, maps: Tensor) -> Tensor:
        changed = self.layers(maps)
        means = functional.adaptive_avg_pool2d(changed, 1)
        weights = self.attention(means.flatten(1)[:, None, :, None]).sigmoid().reshape(means.shape)
        return functional.relu(changed * weights + self.shortcut(maps))


class _Places(nn.Module):
    """Each channel's weight at each place. Not in the paper, whose average forgets where veins lie.

    A network can win that back from the padding at the edges, but not in minutes of training.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        broad = torch.randn(1, channels, 3, 3)
        smooth = functional.interpolate(broad, _LAST_SIDE, mode="bilinear", align_corners=True)
        self.weight = nn.Parameter(smooth)

    def forward(self, maps: Tensor) -> Tensor:
        return maps * self.weight


def eca_resnet(width: int = 64, plain_average: bool = False) -> nn.Sequential:
    """Its vector has 8 × `width` values."""
    layers, channels = nn.Sequential(convolution(1, width, 3)), width
    for stage, blocks in enumerate(_BLOCKS):
        for block in range(blocks):
            layers.append(_Block(channels, width << stage, 1 if block else 2))
            channels = width << stage
    if not plain_average:
        layers.append(_Places(channels))
    return layers.extend([nn.AdaptiveAvgPool2d(1), nn.BatchNorm2d(channels), nn.Flatten()])
