"""The DET curve and the score histograms."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from veingate.evaluation.metrics import error_curves
from veingate.evaluation.pairs import Pairs
from veingate.recognition.calibration import Calibration


def plot(pairs: Pairs, calibration: Calibration, title: str, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    figures = {"det.png": _det(pairs), "scores.png": _histograms(pairs, calibration)}
    for name, figure in figures.items():
        figure.suptitle(title, parse_math=False)
        figure.savefig(folder / name, dpi=130)
    return [folder / name for name in figures]


def _det(pairs: Pairs) -> Figure:
    figure = Figure((6, 4.5), layout="constrained")
    axes = figure.subplots()
    # No errors at all is drawn at half an error, the edge of what the counts can show.
    floors = 0.5 / len(pairs.strangers), 0.5 / len(pairs.genuine)
    false_matches, false_non_matches = error_curves(pairs.genuine, pairs.strangers)
    axes.loglog(
        np.maximum([1, *false_matches], floors[0]),
        np.maximum([0, *false_non_matches], floors[1]),
        drawstyle="steps-post",
    )
    axes.set(xlabel="false match rate", ylabel="false non-match rate")
    axes.set(xlim=(0.8 * floors[0], 1), ylim=(0.8 * floors[1], 1))
    axes.grid(alpha=0.3)
    return figure


def _histograms(pairs: Pairs, calibration: Calibration) -> Figure:
    figure = Figure((6, 4.5), layout="constrained")
    axes = figure.subplots()
    scores = [
        np.fromiter(map(calibration.score, evidence.tolist()), float)
        for evidence in (pairs.strangers, pairs.genuine)
    ]
    labels = [f"{len(pairs.strangers):,} stranger pairs", f"{len(pairs.genuine):,} genuine pairs"]
    axes.hist(scores, 80, histtype="stepfilled", alpha=0.65, log=True, label=labels)
    axes.axvline(calibration.measured_to, color="grey", linestyle=":", label="extrapolated beyond")
    axes.set(xlabel="score", ylabel="pairs")
    axes.legend()
    return figure
