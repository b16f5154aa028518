"""The describer's loss: each patch must find its twin among all patches of all hands."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from veingate.recognition.dense import describer
from veingate.recognition.dense.describer import CELL_PX, CHANNELS, half_turn_signs

_PLACE_PENALTY = 10.0


@dataclass(frozen=True)
class _Patch:
    cell_px: int
    side: int  # Cells along an edge.
    gap: int  # From one of them to the next.
    sharpness: float
    local_cells: int  # The door subtracts the mean of this neighbourhood.

    @property
    def reach(self) -> int:
        return (self.side - 1) * self.gap + 1

    def cut(self, maps: Tensor, stride: int) -> Tensor:
        """One row for each patch. Slices run backwards several times faster than `unfold`."""
        cells, end = maps.permute(0, 2, 3, 1), maps.shape[-1] - self.reach + 1
        offsets = range(0, self.reach, self.gap)
        rows = torch.cat([cells[:, at : at + end : stride] for at in offsets], 3)
        return torch.cat([rows[:, :, at : at + end : stride] for at in offsets], 3).flatten(0, 2)


_FINE = _Patch(CELL_PX, side=4, gap=1, sharpness=32, local_cells=describer.LOCAL_CELLS)
_COARSE = _Patch(2 * CELL_PX, side=2, gap=2, sharpness=20, local_cells=describer.COARSE_LOCAL_CELLS)


def describer_loss(raw: Tensor, moves: Tensor, turn: Tensor) -> Tensor:
    """Takes the network's output for a batch of `DescriberLessons`, and that batch's labels."""
    fine, coarse = raw[:, :CHANNELS], functional.pixel_unshuffle(raw[:, CHANNELS:], 2)
    return _twin_loss(fine, moves, turn, _FINE) + 0.6 * _twin_loss(coarse, moves, turn, _COARSE)


def _twin_loss(raw: Tensor, moves: Tensor, turn: Tensor, patch: _Patch) -> Tensor:
    vectors = raw * torch.rsqrt(1 + raw.square().sum(1, keepdim=True))
    # Padding tells the network where a cell is, and strangers would match on that.
    place_energy = (vectors[0::2].mean(0) * vectors[1::2].mean(0)).sum(0).mean().relu()
    vectors = vectors - vectors.mean(0)
    size = patch.local_cells
    vectors = vectors - 0.8 * functional.avg_pool2d(vectors, size, 1, size // 2, False, False)
    first, second = vectors.chunk(2)
    if turn:
        signs = torch.from_numpy(half_turn_signs(raw.shape[1])).to(raw)
        second = second.flip(2, 3) * signs[:, None, None]

    places = raw.shape[-1] - patch.reach + 1
    hand, y, x = _twins(moves, places, patch)
    seen = (torch.minimum(x, y) >= 0) & (torch.maximum(x, y) < places)
    hand, y, x = hand[seen], y[seen], x[seen]
    anchors = patch.cut(first, stride=patch.reach)[seen] * (patch.sharpness / patch.side**2)
    logits = (anchors @ patch.cut(second, stride=1).T).float()

    # The twin's nearest neighbours are neither right nor wrong.
    ring = torch.tensor([(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]).to(raw.device)
    near_y, near_x = y[:, None] + ring[:, 0], x[:, None] + ring[:, 1]
    inside = (near_y >= 0) & (near_y < places) & (near_x >= 0) & (near_x < places)
    neighbours = ((hand[:, None] * places + near_y) * places + near_x) * inside
    logits.scatter_add_(1, neighbours, inside * -30.0)
    twins = (hand * places + y) * places + x
    return functional.cross_entropy(logits, twins) + _PLACE_PENALTY * place_energy


def _twins(moves: Tensor, places: int, patch: _Patch) -> tuple[Tensor, Tensor, Tensor]:
    """For each anchor: its hand, and the row and column where its twin starts."""
    starts = torch.arange(0, places, patch.reach, device=moves.device)
    hands = torch.arange(len(moves), device=moves.device)
    hand, y, x = torch.cartesian_prod(hands, starts, starts).T
    to_centre = patch.reach * patch.cell_px / 2 - 0.5
    centres = torch.stack([x, y], 1) * patch.cell_px + to_centre
    moved = (moves[hand, :, :2] * centres[:, None]).sum(2) + moves[hand, :, 2]
    x, y = torch.round((moved - to_centre) / patch.cell_px).long().T
    return hand, y, x
