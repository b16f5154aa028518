"""The locator: a light HRNet of depthwise-separable blocks that draws landmark heatmaps."""

from torch import Tensor, nn
from torch.nn import functional

from veingate_models.layers import convolution

# Most parameters sit in the coarsest branch, where each is used only 16 times a picture.
_WIDTHS = (16, 32, 80, 208)


def _separable(inputs: int, outputs: int, stride: int = 1, relu: bool = True) -> nn.Module:
    depthwise = nn.Conv2d(inputs, inputs, 3, stride, 1, groups=inputs, bias=False)
    return nn.Sequential(depthwise, convolution(inputs, outputs, 1, relu=relu))


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_separable(width, width), _separable(width, width, relu=False))

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.body(features))


def _blocks(width: int, count: int) -> nn.Module:
    return nn.Sequential(*(_Block(width) for _ in range(count)))


def _up(inputs: int, outputs: int) -> nn.Module:
    """A 2×2 transposed convolution."""
    return nn.Sequential(nn.ConvTranspose2d(inputs, outputs, 2, 2), nn.BatchNorm2d(outputs))


class LightHRNet(nn.Module):
    """Branches at 1/4, 1/8, 1/16 and 1/32. Fine ones exchange early, and coarse ones late."""

    def __init__(self, landmarks: int) -> None:
        super().__init__()
        fine, medium, coarse, coarsest = _WIDTHS
        self.stem = nn.Sequential(convolution(1, fine, 3, 2), convolution(fine, fine, 3, 2))
        self.open_medium = nn.Sequential(convolution(fine, medium, 3, 2), _Block(medium))
        self.fine = _Block(fine)
        self.fine_to_medium = _separable(fine, medium, 2, relu=False)
        self.open_coarse = nn.Sequential(_separable(medium, coarse, 2), _Block(coarse))
        self.open_coarsest = nn.Sequential(_separable(coarse, coarsest, 2), _blocks(coarsest, 3))
        self.coarsest_to_coarse = _up(coarsest, coarse)
        self.coarse = _blocks(coarse, 2)
        self.coarse_to_medium = _up(coarse, medium)
        self.medium = _Block(medium)
        self.medium_to_fine = _up(medium, fine)
        self.heatmaps = nn.Conv2d(fine, landmarks, 1)
        self.head = nn.Sequential(_Block(fine), self.heatmaps)
        assert self.heatmaps.bias is not None
        nn.init.constant_(self.heatmaps.bias, -4.5)  # Nearly every cell is background.

    def forward(self, pictures: Tensor) -> Tensor:
        """Logits, at a quarter of the pictures' side."""
        stem = self.stem(pictures)
        fine = self.fine(stem)
        medium = functional.relu(self.open_medium(stem) + self.fine_to_medium(fine))
        coarse = self.open_coarse(medium)
        context = self.coarsest_to_coarse(self.open_coarsest(coarse))
        coarse = self.coarse(functional.relu(coarse + context))
        medium = self.medium(functional.relu(medium + self.coarse_to_medium(coarse)))
        logits: Tensor = self.head(functional.relu(fine + self.medium_to_fine(medium)))
        return logits
