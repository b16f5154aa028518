"""A U-Net draws the veins of the contour's square, and an ECA-ResNet makes them a vector."""

from functools import partial

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import update_bn

from veingate.arrays import Floats, Rng
from veingate.recognition.bundle import Crop
from veingate_models.embedding.learning import (
    Pupil,
    as_describer,
    delicate,
    learn_identities,
    outputs,
)
from veingate_models.embedding.lessons import BATCH, contrast_of
from veingate_models.jerman import vesselness
from veingate_models.methods.unet_eca.resnet import eca_resnet
from veingate_models.methods.unet_eca.unet import VeinUNet, dice_loss
from veingate_models.trainer.hands import Hand
from veingate_models.trainer.method import Fitted, Job, Method
from veingate_models.training import train

LOSSES = ("arcface", "triplet", "focal")
_USUAL_STEPS = 150
_VEIN_BATCH = 4
_VEIN_WINDOW = 64  # A vein is a local matter, and a window costs a third of a crop.


def vein_labels(hand: Hand) -> Floats:
    return np.array([vesselness(crop) > 0.5 for crop in hand.crops], np.float32)[:, None]


def learn_veins(job: Job, unet: VeinUNet, steps: int) -> VeinUNet:
    examples = np.concatenate([np.hstack([contrast_of(h), vein_labels(h)]) for h in job.hands])
    train(
        unet,
        partial(_vein_windows, examples),
        dice_loss,
        steps=steps,
        rate=3e-3,
        seed=job.seed,
        checkpoint=job.workshop / "veins.pt",
        warm_up=1 + steps // 10,
    )
    # Whole crops have other statistics than the windows, which are mostly padding when pooled.
    whole = torch.from_numpy(examples[:: len(examples) // (3 * BATCH) + 1, :1])
    update_bn(torch.split(whole, BATCH), unet)
    return unet


def learn_hands(
    job: Job,
    maps: list[Floats],
    width: int,
    losses: tuple[str, ...] = LOSSES,
    plain_average: bool = False,
) -> Pupil:
    torch.manual_seed(job.seed)
    network, steps = eca_resnet(width, plain_average), job.steps(BATCH, _USUAL_STEPS)
    rate = 0.008 / width**0.5  # A wider network takes smaller steps.
    return learn_identities(job, network, maps, losses=losses, steps=steps, rate=rate)


def learn(job: Job, width: int = 64) -> tuple[VeinUNet, Pupil]:
    """The U-Net first, and then it is frozen."""
    torch.manual_seed(job.seed)
    unet = learn_veins(job, VeinUNet(width // 4), job.steps(_VEIN_BATCH, 4 * _USUAL_STEPS))
    return unet, learn_hands(job, [outputs(unet, contrast_of(hand)) for hand in job.hands], width)


def fit(job: Job, width: int = 64) -> Fitted:
    return joined(job, *learn(job, width))


def joined(job: Job, unet: VeinUNet, pupil: Pupil) -> Fitted:
    both = nn.Sequential(unet, pupil.describer())
    return as_describer(job, both, job.steps(BATCH, _USUAL_STEPS), _with_decoder)


def _with_decoder(operators: list[str]) -> list[int]:
    """In int8, the U-Net's decoder can shift every map alike, and with it every score."""
    first_pooling = operators.index("ReduceMean")
    end = max(at for at in range(first_pooling) if operators[at] == "Sigmoid")
    return [*delicate(operators), *range(operators.index("Resize"), end + 1)]


def _vein_windows(examples: Floats, rng: Rng) -> tuple[Floats, Floats]:
    windows = []
    for example in examples[rng.integers(len(examples), size=_VEIN_BATCH)]:
        y, x = rng.integers(example.shape[-1] - _VEIN_WINDOW + 1, size=2)
        window = example[:, y : y + _VEIN_WINDOW, x : x + _VEIN_WINDOW]
        windows.append(np.rot90(window, int(rng.integers(4)), (1, 2)))
    pictures, labels = np.split(np.array(windows), 2, 1)
    return pictures, labels


# The contour fixes the square. These spans are its average, for when the network locates.
METHOD = Method("unet-eca", fit, {"palm": Crop((112, 112), 1.43, 0.79)}, by_contour=True)
