"""Layers that the networks share."""

from torch import nn


def convolution(
    inputs: int, outputs: int, size: int, stride: int = 1, relu: bool = True
) -> nn.Sequential:
    """A convolution with batch norm, which export folds into it."""
    layers = nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
    )
    return layers.append(nn.ReLU(inplace=True)) if relu else layers
