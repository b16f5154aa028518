"""veingate train"""

from importlib.util import find_spec
from pathlib import Path

import click

from veingate.cli.options import json_option
from veingate.cli.output import report_fields, tell
from veingate.errors import VeingateError
from veingate.recognition.bundle import MODALITIES
from veingate_models.methods import NAMES


@click.command("train")
@click.argument("method", type=click.Choice(NAMES, case_sensitive=False), metavar="METHOD")
@click.argument("folder", type=Path, metavar="DIR")
@click.option(
    "--modality",
    type=click.Choice(MODALITIES, case_sensitive=False),
    help="What the pictures show. [what the method was made for]",
)
@click.option("--cropped", is_flag=True, help="The pictures are regions of interest already.")
@click.option("--out", type=Path, metavar="PATH", required=True, help="The bundle's folder.")
@click.option(
    "--epochs",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help="Passes over the pictures. [a few minutes' worth]",
)
@click.option("--seed", type=click.IntRange(0, 2**24), metavar="N", default=0)
@json_option
def command(
    method: str,
    folder: Path,
    modality: str | None,
    cropped: bool,
    out: Path,
    epochs: int | None,
    seed: int,
    as_json: bool,
) -> None:
    """Make a model bundle from DIR, which has one folder of pictures for each of 8 or more hands.

    METHOD is dense (fine-tunes the shipped model), unet-eca, mobilefacenet, pca-lda, ensemble or
    enn. Some hands are kept back to calibrate. Run an interrupted command again to resume it.
    """
    if not all(map(find_spec, ("torch", "onnx", "onnxscript"))):
        raise VeingateError(
            "Training needs PyTorch and ONNX. Install veingate with the extra `train` or `all`."
        )
    from veingate_models.trainer.run import train_on_folder

    outcome = train_on_folder(
        method, folder, out, modality=modality, cropped=cropped, epochs=epochs, seed=seed, tell=tell
    )
    report_fields(outcome, as_json=as_json)
