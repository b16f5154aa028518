"""The attention-gated residual U-Net, which draws a crop's veins."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

_LEVELS = 5


class _Unit(nn.Module):
    """Two rounds of batch norm, ReLU and convolution."""

    def __init__(self, inputs: int, outputs: int, residual: bool) -> None:
        super().__init__()
        # On the picture itself, a first ReLU would throw its darker half away.
        before = [nn.BatchNorm2d(inputs), nn.ReLU(inplace=True)] if inputs > 1 else []
        self.layers = nn.Sequential(
            *before,
            nn.Conv2d(inputs, outputs, 3, 1, 1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(inplace=True),
            nn.Conv2d(outputs, outputs, 3, 1, 1),
        )
        self.shortcut = nn.Conv2d(inputs, outputs, 1, bias=False) if residual else None

    def forward(self, maps: Tensor) -> Tensor:
        changed: Tensor = self.layers(maps)
        return functional.relu(changed + self.shortcut(maps) if self.shortcut else changed)


class _Gate(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.skip = nn.Conv2d(channels, channels // 2, 1, bias=False)
        self.signal = nn.Conv2d(2 * channels, channels // 2, 1)
        self.attention = nn.Sequential(nn.ReLU(), nn.Conv2d(channels // 2, 1, 1), nn.Sigmoid())

    def forward(self, skip: Tensor, signal: Tensor) -> Tensor:
        attention: Tensor = self.attention(self.skip(skip) + self.signal(signal))
        return skip * attention


class VeinUNet(nn.Module):
    def __init__(self, width: int = 16, attention: bool = True, residual: bool = True) -> None:
        super().__init__()
        widths = [width << level for level in range(_LEVELS)]
        rising = widths[-2::-1]
        self.down = nn.ModuleList(_Unit(*pair, residual) for pair in pairwise([1, *widths]))
        self.gates = nn.ModuleList(_Gate(each) for each in rising if attention)
        self.up = nn.ModuleList(_Unit(3 * each, each, residual) for each in rising)
        self.veins = nn.Sequential(nn.Conv2d(width, 1, 1), nn.Sigmoid())

    def forward(self, crops: Tensor) -> Tensor:
        """Each pixel's chance of being a vein."""
        skips: list[Tensor] = []
        for unit in self.down:
            skips.append(unit(functional.max_pool2d(skips[-1], 2) if skips else crops))
        maps = skips.pop()
        for level, unit in enumerate(self.up):
            maps, skip = functional.interpolate(maps, None, 2.0, "bilinear"), skips.pop()
            maps = unit(torch.cat([self.gates[level](skip, maps) if self.gates else skip, maps], 1))
        veins: Tensor = self.veins(maps)
        return veins


def dice_loss(veins: Tensor, labels: Tensor) -> Tensor:
    loss: Tensor = 1 - (2 * (veins * labels).sum() + 1) / (veins.sum() + labels.sum() + 1)
    return loss
