"""The describer's loss: each patch must find its twin among all patches of all hands."""

import torch
from torch import Tensor
from torch.nn import functional

from veingate.recognition.dense.describer import CHANNELS

_PLACE_PENALTY = 10.0


def describer_loss(raw: Tensor, shift: Tensor) -> Tensor:
    """`raw` holds first views and then second views, which are `shift` cells further on."""
    fine = _twin_loss(raw[:, :CHANNELS], shift, side=4, gap=1, margin=2, sharpness=32)
    coarse_map = functional.pixel_unshuffle(raw[:, CHANNELS:], 2)
    half_shift = torch.div(shift, 2, rounding_mode="trunc")
    return fine + 0.6 * _twin_loss(coarse_map, half_shift, side=2, gap=2, margin=1, sharpness=20)


def _twin_loss(
    raw: Tensor, shift: Tensor, *, side: int, gap: int, margin: int, sharpness: float
) -> Tensor:
    """A patch is `side` × `side` cells, `gap` apart. Anchors keep `margin` cells from the edge."""
    vectors = raw * torch.rsqrt(1 + raw.square().sum(1, keepdim=True))
    # Padding tells the network where a cell is, and strangers would match on that.
    place_energy = (vectors[0::2].mean(0) * vectors[1::2].mean(0)).sum(0).mean().relu()
    vectors = vectors - vectors.mean(0)
    if gap == 1:  # The door whitens the fine map, so broad patterns must earn nothing here.
        vectors = vectors - 0.8 * functional.avg_pool2d(vectors, 5, 1, 2, count_include_pad=False)
    first, second = vectors.chunk(2)

    reach = (side - 1) * gap + 1
    places = first.shape[-1] - reach + 1
    anchors = _patches(first[..., margin:-margin, margin:-margin], side, gap, stride=reach)
    logits = ((anchors * (sharpness / side**2)) @ _patches(second, side, gap, stride=1).T).float()
    starts = torch.arange(margin, places - margin, reach, device=raw.device)
    hands = torch.arange(len(first), device=raw.device)
    hand, y, x = torch.cartesian_prod(hands, starts - shift[1], starts - shift[0]).T

    # The twin's nearest neighbours are neither right nor wrong.
    ring = torch.tensor([(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]).to(raw.device)
    near_y, near_x = y[:, None] + ring[:, 0], x[:, None] + ring[:, 1]
    inside = (near_y >= 0) & (near_y < places) & (near_x >= 0) & (near_x < places)
    neighbours = ((hand[:, None] * places + near_y) * places + near_x) * inside
    logits.scatter_add_(1, neighbours, inside * -30.0)
    twins = (hand * places + y) * places + x
    return functional.cross_entropy(logits, twins) + _PLACE_PENALTY * place_energy


def _patches(maps: Tensor, side: int, gap: int, stride: int) -> Tensor:
    """One row for each patch. Slices run backwards several times faster than `unfold`."""
    cells, end = maps.permute(0, 2, 3, 1), maps.shape[-1] - (side - 1) * gap
    offsets = range(0, side * gap, gap)
    rows = torch.cat([cells[:, at : at + end : stride] for at in offsets], 3)
    return torch.cat([rows[:, :, at : at + end : stride] for at in offsets], 3).flatten(0, 2)
