"""Fits a bundle's calibration to real strangers, and checks it on collections left out of the fit.

python tools/calibrate.py palm DATA [--model PATH] [--write]
"""

from pathlib import Path

import click
import msgspec

from veingate import Recognizer
from veingate.evaluation.image_set import extract_all, list_images
from veingate.evaluation.pairs import compare_pairs
from veingate.evaluation.report import strangers_at_scores
from veingate_models.calibration import fit_calibration

# Each set's collection. Sets of one collection share people or a camera.
_SETS = {
    "palm": {
        "palm-casia-940": "CASIA",
        "palm-casia-850": "CASIA",
        "palmroi-casia-850": "CASIA",
        "palmroi-casia-940": "CASIA",
        "palm-freepose": "free pose",
        "palmroi-polyu": "PolyU",
    },
    "finger": {"finger-sdumla": "SDUMLA", "fingerroi-usm-a": "FV-USM"},
}
# In scores, for cameras that none of these resembles. Finger rigs differ more from each other.
_MARGINS = {"palm": 0.2, "finger": 0.45}


@click.command(help=__doc__)
@click.argument("modality", type=click.Choice(list(_SETS)))
@click.argument("data", type=Path)
@click.option("--model", type=Path, help="A bundle other than the shipped one.")
@click.option("--write", is_flag=True, help="Save the calibration in the bundle.")
def calibrate(modality: str, data: Path, model: Path | None, write: bool) -> None:
    collections, strangers = _SETS[modality], {}
    for name in collections:
        recognizer = Recognizer(modality, cropped="roi" in name, model=model)
        samples = extract_all(recognizer, list_images(data / name))
        strangers[name] = compare_pairs(recognizer, samples).strangers

    margin = _MARGINS[modality]
    fitted = fit_calibration(list(strangers.values()), margin)
    click.echo("Strangers at scores 2 to 5, as a multiple of what each score promises:")
    for name, evidence in strangers.items():
        others = [
            strangers[other] for other in strangers if collections[other] != collections[name]
        ]
        for label, fit in (("left out", fit_calibration(others, margin)), ("in the fit", fitted)):
            counts = strangers_at_scores(fit, evidence)
            cells = [
                f"{counts[s] * 10**s / len(evidence):5.2f} ({counts[s]})" for s in (2, 3, 4, 5)
            ]
            click.echo(f"{name:18} {len(evidence):9,} pairs, {label:10} {'  '.join(cells)}")
    if write:
        bundle = recognizer.bundle
        bundle.rewrite(bundle.path, msgspec.structs.replace(bundle.manifest, calibration=fitted))


if __name__ == "__main__":
    calibrate()
