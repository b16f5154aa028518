"""The locator's loss, on a batch of `LocatorLessons`."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from veingate.recognition.palm.heatmaps import CENTRE, HEATMAPS, LEAN, LEFT, PEAK_RADIUS, TRAITS

_HEAT_SIGMA = 1.1  # In cells.


def locator_loss(output: Tensor, cells: Tensor, traits: Tensor) -> Tensor:
    side = math.isqrt((output.shape[1] - TRAITS) // HEATMAPS)
    logits = output[:, :-TRAITS].reshape(-1, HEATMAPS, side, side)
    return _landmark_loss(logits, cells) + _trait_loss(output[:, -TRAITS:], traits)


def _landmark_loss(logits: Tensor, cells: Tensor) -> Tensor:
    """Heatmaps should be Gaussians, and the door's way of reading a peak should be exact."""
    grid = torch.arange(logits.shape[-1], device=logits.device)
    dx, dy = grid - cells[..., 0, None], grid - cells[..., 1, None]
    across, down = (
        torch.exp((-(each**2) / (2 * _HEAT_SIGMA**2)).clamp(min=-30)) for each in (dx, dy)
    )
    target = down[..., None] * across[..., None, :]
    heat_loss = functional.binary_cross_entropy_with_logits(logits, target) * grid.numel() ** 2

    dx, dy = dx[:, LEFT:CENTRE, None, :], dy[:, LEFT:CENTRE, :, None]
    reach = PEAK_RADIUS + 0.5
    votes = torch.sigmoid(logits[:, LEFT:CENTRE]) * ((dx.abs() < reach) & (dy.abs() < reach))
    misses = (votes * dx).sum((2, 3)).abs() + (votes * dy).sum((2, 3)).abs()
    return heat_loss / 3.5 + 3 * (misses / (votes.sum((2, 3)) + 1e-4)).mean()


def _trait_loss(guesses: Tensor, traits: Tensor) -> Tensor:
    seen, truth, flags = ~traits[:, :1].isnan(), traits.nan_to_num(), slice(LEAN.start)
    wrong = functional.binary_cross_entropy_with_logits(
        guesses[:, flags], truth[:, flags], reduction="none"
    )
    askew = functional.smooth_l1_loss(guesses[:, LEAN], truth[:, LEAN], reduction="none", beta=0.5)
    return (seen * (2.5 * wrong + 1.5 * askew)).mean()
