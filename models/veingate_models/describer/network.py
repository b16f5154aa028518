"""The describer: a small convolutional network that draws a fine map and a coarse one."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from veingate.recognition.dense.describer import CHANNELS, COARSE_CHANNELS
from veingate_models.layers import convolution


class DenseDescriber(nn.Module):
    """Plain convolutions, which int8 runs fastest. A wide view tells scratches from veins."""

    def __init__(self, width: int = 32, wide: int = 48) -> None:
        super().__init__()
        # Folding 2×2 pixels into channels spares int8 its slow path for a single channel.
        self.stem = nn.Sequential(
            nn.PixelUnshuffle(2), convolution(4, 16, 3), convolution(16, width, 4, 2)
        )
        self.detail = convolution(width, width, 3)
        self.context = nn.Sequential(convolution(width, wide, 4, 2), convolution(wide, wide, 3))
        self.advice = convolution(wide, width, 1)
        self.fine = nn.Sequential(convolution(width, width, 3), nn.Conv2d(width, CHANNELS, 3, 1, 1))
        self.coarse = nn.Sequential(
            convolution(wide, wide, 3), nn.Conv2d(wide, COARSE_CHANNELS, 3, 1, 1)
        )

    def forward(self, crops: Tensor) -> Tensor:
        """The fine map's channels, then the coarse map folded to the same size."""
        stem = self.stem(crops)
        detail = self.detail(stem)
        context = self.context(detail)
        advice = functional.interpolate(self.advice(context), scale_factor=2.0)
        fine = self.fine(stem + detail + advice)
        return torch.cat([fine, functional.pixel_shuffle(self.coarse(context), 2)], 1)
