"""Teaches a network to tell hands apart, and makes it a bundle's describer."""

from collections.abc import Collection

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from veingate.arrays import Floats
from veingate_models.embedding.lessons import BATCH, TAKES, IdentityLessons, contrast_of
from veingate_models.embedding.losses import Heads
from veingate_models.export import Choice, exported
from veingate_models.trainer.method import Fitted, Job
from veingate_models.training import train

_RANGE_EXAMPLES = 24
_MOST_WHITENING_BATCHES, _NORM_BATCHES = 30, 10
_WHITENING_FLOOR = 0.2  # As a part of the mean variance. It keeps noise from being magnified.


class Pupil(nn.Module):
    """The heads ride along, so that the optimiser and the checkpoints include them."""

    def __init__(self, network: nn.Module, heads: Heads) -> None:
        super().__init__()
        self.network, self.heads = network, heads
        self.whitening: nn.Module = nn.Identity()  # Fitted after training.

    def describer(self) -> nn.Module:
        return nn.Sequential(self.network, self.whitening)

    def forward(self, pictures: Tensor) -> Tensor:
        vectors: Tensor = self.network(pictures)
        return vectors


def learn_identities(
    job: Job,
    network: nn.Module,
    hands: list[Floats],
    *,
    losses: Collection[str],
    steps: int,
    rate: float,
) -> Pupil:
    lessons = IdentityLessons(hands)
    pupil = Pupil(network, Heads(outputs(network, hands[0][:1]).size, lessons.classes, losses))
    train(
        pupil,
        lessons,
        pupil.heads,
        steps=steps,
        rate=rate,
        seed=job.seed,
        checkpoint=job.workshop / "describer.pt",
        warm_up=1 + steps // 10,
    )
    count = min(steps + 1, _MOST_WHITENING_BATCHES)
    batches = [lessons(np.random.default_rng(at))[0] for at in range(count)]
    # After few steps, the batch norms' running means lag far behind the weights.
    update_bn([*map(torch.from_numpy, batches[:_NORM_BATCHES])], network)
    pupil.whitening = _whitening(network, np.concatenate(batches), hands)
    return pupil


@torch.no_grad()
def outputs(network: nn.Module, pictures: Floats) -> Floats:
    batches = torch.split(torch.from_numpy(pictures), BATCH)
    return torch.cat([network.eval()(batch) for batch in batches]).numpy()


def _whitening(network: nn.Module, pictures: Floats, hands: list[Floats]) -> nn.Linear:
    """Evens out the ways in which one hand varies. A short training crowds all into a few axes."""
    vectors = outputs(network, pictures).astype(np.float64)
    within = np.cov((vectors[0::TAKES] - vectors[1::TAKES]).T)
    variances, axes = np.linalg.eigh(within / (np.trace(within) / len(within) + 1e-12))
    weights = axes / np.sqrt(variances + _WHITENING_FLOOR) @ axes.T
    as_they_are = np.concatenate([hand[:: len(hand) // 3 + 1] for hand in hands])[: len(pictures)]
    layer = nn.Linear(*weights.shape)
    layer.weight.data = torch.from_numpy(weights).float()
    layer.bias.data = torch.from_numpy(-weights @ outputs(network, as_they_are).mean(0)).float()
    return layer


def delicate(operators: list[str]) -> list[int]:
    """Whitening would magnify int8's rounding, and a lone batch norm gains nothing from it."""
    return [at for at, name in enumerate(operators) if name in ("BatchNormalization", "Gemm")]


def as_describer(job: Job, network: nn.Module, steps: int, left_exact: Choice = delicate) -> Fitted:
    hands = [job.hands[at % len(job.hands)] for at in range(_RANGE_EXAMPLES)]
    rng = np.random.default_rng(job.seed)
    examples = np.stack([rng.choice(contrast_of(hand)) for hand in hands])
    return Fitted(
        replace(job.manifest, vector_length=outputs(network, examples[:1]).size),
        exported("describer", network, examples, left_exact, clip=False),
        {"epochs": round(steps * BATCH / job.pictures, 1)},
    )
