"""MobileFaceNet (Chen et al. 2018), for one grey channel of 112×112."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_LENGTH = 128
_STAGES = (  # Expansion, channels in widths, repeats, first stride.
    (2, 1, 5, 2),
    (4, 2, 1, 2),
    (2, 2, 6, 1),
    (4, 2, 1, 2),
    (2, 2, 2, 1),
)


class _QuickGradient(torch.autograd.Function):
    """PyTorch's own gradient of PReLU is not vectorised, and takes 40 % of a step on a CPU."""

    @staticmethod
    def forward(context: Any, maps: Tensor, slopes: Tensor) -> Tensor:
        context.save_for_backward(maps, slopes)
        return functional.prelu(maps, slopes)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        maps, slopes = context.saved_tensors
        above = torch.ops.aten.threshold_backward(gradient, maps, 0)
        below = gradient - above
        return above.addcmul_(below, slopes[:, None, None]), below.mul_(maps).sum((0, 2, 3))


class _PReLU(nn.PReLU):
    def forward(self, maps: Tensor) -> Tensor:
        prelu = _QuickGradient.apply if self.training else functional.prelu
        bent: Tensor = prelu(maps, self.weight.to(maps.dtype))
        return bent


def _layer(
    inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1, linear: bool = False
) -> nn.Sequential:
    padding = 1 if size == 3 else 0
    layers = nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )
    return layers if linear else layers.append(_PReLU(outputs))


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, expansion: int, stride: int) -> None:
        super().__init__()
        wide = inputs * expansion
        projection = _layer(wide, outputs, 1, linear=True)
        self.layers = nn.Sequential(
            _layer(inputs, wide, 1), _layer(wide, wide, 3, stride, groups=wide), projection
        )
        self._shortcut = stride == 1 and inputs == outputs
        if self._shortcut:  # Starting near the identity, it learns in far fewer steps.
            nn.init.constant_(projection.get_parameter("1.weight"), 0.1)

    def forward(self, maps: Tensor) -> Tensor:
        changed: Tensor = self.layers(maps)
        return maps + changed if self._shortcut else changed


def mobilefacenet(width: int = 64) -> nn.Sequential:
    layers = nn.Sequential(_layer(1, width, 3, 2), _layer(width, width, 3, groups=width))
    channels, last = width, 8 * width
    for expansion, widths, repeats, stride in _STAGES:
        for repeat in range(repeats):
            layers.append(_Bottleneck(channels, widths * width, expansion, 1 if repeat else stride))
            channels = widths * width
    layers.append(_layer(channels, last, 1))
    layers.append(_layer(last, last, 7, groups=last, linear=True))
    return layers.append(_layer(last, _LENGTH, 1, linear=True)).append(nn.Flatten())
