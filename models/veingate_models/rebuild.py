"""Rebuilds the shipped networks from rendered hands: `python -m veingate_models.rebuild --help`."""

from pathlib import Path

import click
import cv2
import numpy as np
import torch

from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.dense.blocks import ZERO
from veingate.recognition.palm.finder import NETWORK
from veingate_models.describer.lessons import DescriberLessons
from veingate_models.describer.loss import describer_loss
from veingate_models.describer.network import DenseDescriber
from veingate_models.export import exported, int8_product
from veingate_models.locator.lessons import LocatorLessons
from veingate_models.locator.loss import locator_loss
from veingate_models.locator.network import LightHRNet
from veingate_models.training import train

SEED = 1
_RECIPES = {  # Steps, and rendered hands.
    "locator": (18_000, 7_000),
    "palm": (16_000, 6_000),
    "finger": (3_000, 2_000),
}


def build_locator(steps: int, hands: int, checkpoint: Path) -> dict[str, bytes]:
    lessons = LocatorLessons(SEED, hands)
    torch.manual_seed(SEED)
    network = LightHRNet()
    train(network, lessons, locator_loss, steps=steps, rate=6e-3, seed=SEED, checkpoint=checkpoint)
    examples = [lessons(np.random.default_rng(batch))[0] for batch in range(4)]
    return exported(NETWORK, network, np.concatenate(examples), clip=False)


def build_describer(
    modality: str, shape: tuple[int, int], steps: int, hands: int, checkpoint: Path
) -> dict[str, bytes]:
    lessons = DescriberLessons(modality, SEED, hands)
    torch.manual_seed(SEED)
    network = DenseDescriber()
    train(
        network, lessons, describer_loss, steps=steps, rate=6e-3, seed=SEED, checkpoint=checkpoint
    )
    examples = np.concatenate([lessons(np.random.default_rng(batch))[0] for batch in range(4)])
    # Lessons are smaller than crops, and mirroring them keeps their statistics.
    crops = np.pad(examples, [(0, 0), (0, 0), (0, shape[0]), (0, shape[1])], "reflect")
    files = exported("describer", network, crops[..., : shape[0], : shape[1]].copy())
    return files | {"product.int8.onnx": int8_product(ZERO)}


@click.command()
@click.argument("network", type=click.Choice(list(_RECIPES)))
@click.option("--out", type=Path, help="The bundle to write. [runs/palm or runs/finger]")
@click.option("--runs", type=Path, default="runs", help="Where checkpoints are kept, to resume.")
@click.option("--steps", type=click.IntRange(1), help="Instead of the shipped network's.")
@click.option("--hands", type=click.IntRange(16), help="Instead of the shipped network's.")
def rebuild(
    network: str, out: Path | None, runs: Path, steps: int | None, hands: int | None
) -> None:
    """Train NETWORK, and write it into a bundle whose other parts are kept or are the shipped ones.

    A new describer needs a new calibration: see tools/calibrate.py.
    """
    cv2.setNumThreads(1)  # The pictures are too small to share out.
    modality = "finger" if network == "finger" else "palm"
    out = out or runs / modality
    steps, hands = steps or _RECIPES[network][0], hands or _RECIPES[network][1]
    checkpoint = runs / f"{network}-{steps}-{hands}.pt"
    runs.mkdir(parents=True, exist_ok=True)
    if network == "locator":
        files = build_locator(steps, hands, checkpoint)
    else:
        shape = Bundle.open(shipped_path(modality)).manifest.crop.shape
        files = build_describer(modality, shape, steps, hands, checkpoint)
    base = Bundle.open(out if out.exists() else shipped_path(modality))
    click.echo(f"Wrote {base.rewrite(out, files=files).path}")


if __name__ == "__main__":
    rebuild()
