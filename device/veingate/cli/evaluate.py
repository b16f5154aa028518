"""veingate evaluate"""

from importlib.util import find_spec
from pathlib import Path

import click

from veingate.cli.options import json_option
from veingate.cli.output import report, tell
from veingate.errors import VeingateError
from veingate.evaluation.image_set import extract_all, list_images
from veingate.evaluation.pairs import compare_pairs
from veingate.evaluation.report import in_words, measure
from veingate.recognition.bundle import MODALITIES
from veingate.recognition.recognizer import Recognizer


@click.command("evaluate")
@click.argument("folder", type=Path, metavar="DIR")
@click.option("--modality", type=click.Choice(MODALITIES, case_sensitive=False), default="palm")
@click.option("--cropped", is_flag=True, help="The pictures are regions of interest already.")
@click.option("--model", type=Path, metavar="PATH", help="A bundle other than the shipped one.")
@click.option("--plots", type=Path, metavar="DIR", help="Where to draw. [evaluation/NAME]")
@json_option
def command(
    folder: Path,
    modality: str,
    cropped: bool,
    model: Path | None,
    plots: Path | None,
    as_json: bool,
) -> None:
    """Measure error rates on DIR, which has one folder of pictures for each hand.

    Pictures named s1_*, s2_* and so on are compared across those sittings.
    """
    can_plot = find_spec("matplotlib") is not None
    if plots and not can_plot:
        raise VeingateError("--plots needs matplotlib. Install veingate with the extra `all`.")
    paths = list_images(folder)
    recognizer = Recognizer(modality, cropped=cropped, model=model)
    samples = extract_all(recognizer, paths)
    pairs = compare_pairs(recognizer, samples)
    result = measure(recognizer, folder, samples, pairs)
    report(result, in_words(result), as_json=as_json)
    if not can_plot:
        tell("For plots, install veingate with the extra `all`.")
        return
    from veingate.evaluation.plots import plot

    name = folder.resolve().name
    for path in plot(pairs, recognizer.bundle.calibration, name, plots or Path("evaluation", name)):
        tell(f"Drew {path}")
