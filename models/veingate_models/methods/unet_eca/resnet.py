"""The ResNet with efficient channel attention (ECA), which makes a vein map into a vector."""

import math

from torch import Tensor, nn
from torch.nn import functional

from veingate_models.layers import convolution

_BLOCKS = (3, 4, 6, 3)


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
        if stride > 1:  # As one strided 1×1 convolution, a narrow one crashes PyTorch 2.13 on x86.
            self.shortcut.extend(
                [nn.MaxPool2d(1, stride), convolution(inputs, outputs, 1, relu=False)]
            )

    def forward(self, maps: Tensor) -> Tensor:
        changed = self.layers(maps)
        means = functional.adaptive_avg_pool2d(changed, 1)
        weights = self.attention(means.flatten(1)[:, None, :, None]).sigmoid().reshape(means.shape)
        return functional.relu(changed * weights + self.shortcut(maps))


def eca_resnet(width: int = 64) -> nn.Sequential:
    """Its vector has 8 × `width` values."""
    layers, channels = nn.Sequential(convolution(1, width, 3)), width
    for stage, blocks in enumerate(_BLOCKS):
        for block in range(blocks):
            layers.append(_Block(channels, width << stage, 1 if block else 2))
            channels = width << stage
    return layers.extend([nn.AdaptiveAvgPool2d(1), nn.BatchNorm2d(channels), nn.Flatten()])
