"""The two heads that read an embedding, and the three losses."""

from collections.abc import Collection

import torch
from torch import Tensor, nn
from torch.nn import functional

_ARC_MARGIN, _ARC_SCALE = 0.5, 30.0
_TRIPLET_MARGIN = 0.3
_FOCUS = 2


class _Cosines(nn.Module):
    def __init__(self, length: int, classes: int) -> None:
        super().__init__()
        self.centres = nn.Parameter(0.01 * torch.randn(classes, length))

    def forward(self, vectors: Tensor) -> Tensor:
        return functional.normalize(vectors) @ functional.normalize(self.centres).T


class Heads(nn.Module):
    """They serve training alone. A door keeps the embedding, so it can enrol anybody."""

    def __init__(self, length: int, classes: int, losses: Collection[str]) -> None:
        super().__init__()
        self.plain = nn.Linear(length, classes)
        self.margin = _Cosines(length, classes)
        self._losses = losses

    def forward(self, vectors: Tensor, labels: Tensor) -> Tensor:
        with torch.autocast(vectors.device.type, enabled=False):  # Angles need the precision.
            each = {
                "arcface": arcface(self.margin(vectors), labels),
                "triplet": hard_triplet(functional.normalize(vectors), labels),
                "focal": focal(self.plain(vectors), labels),
            }
        return torch.stack([each[name] for name in self._losses]).sum()


def arcface(cosines: Tensor, labels: Tensor) -> Tensor:
    angles = cosines.gather(1, labels[:, None]).clamp(-0.9999, 0.9999).acos()
    harder = (angles + _ARC_MARGIN).clamp(max=torch.pi).cos()
    return functional.cross_entropy(
        _ARC_SCALE * cosines.scatter(1, labels[:, None], harder), labels
    )


def hard_triplet(units: Tensor, labels: Tensor) -> Tensor:
    """Each vector's farthest positive against its nearest negative."""
    distances = (2 - 2 * units @ units.T).clamp(min=1e-6).sqrt()
    same = labels[:, None] == labels
    farthest, nearest = (distances * same).amax(1), distances.masked_fill(same, 2).amin(1)
    return (_TRIPLET_MARGIN + farthest - nearest).relu().mean()


def focal(logits: Tensor, labels: Tensor) -> Tensor:
    surprise = functional.cross_entropy(logits, labels, reduction="none")
    return ((1 - (-surprise).exp()) ** _FOCUS * surprise).mean()
