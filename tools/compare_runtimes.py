"""Measures whether templates and scores agree across runtimes, on a folder of real hands."""

from itertools import product
from pathlib import Path

import click
import numpy as np

from veingate import Recognizer
from veingate.evaluation.image_set import extract_all, list_hands
from veingate.evaluation.metrics import equal_error_rate
from veingate.recognition.runtime import LIBRARIES


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--modality", type=click.Choice(["palm", "finger"]), default="palm")
@click.option("--hands", type=click.IntRange(2), default=60, help="The first so many.")
def main(folder: Path, modality: str, hands: int) -> None:
    pictures = list(list_hands(folder).values())[:hands]
    enrolling = [path for hand in pictures for path in hand[: len(hand) // 2]]
    visiting = [path for hand in pictures for path in hand[len(hand) // 2 :]]
    usual = Recognizer(modality)
    enrolled = [each for each in extract_all(usual, enrolling) if each.template]
    probes = {
        (runtime, precision): extract_all(
            Recognizer(modality, runtime=runtime, precision=precision), visiting
        )
        for runtime, precision in product(LIBRARIES, ("float32", None, "int8"))
    }
    kept = [n for n in range(len(visiting)) if all(each[n].template for each in probes.values())]
    same = np.array([[visiting[n].parent == each.path.parent for each in enrolled] for n in kept])
    print(f"{same.sum():,} genuine and {(~same).sum():,} stranger pairs")

    exact = None
    for (runtime, precision), samples in probes.items():
        evidence = usual.evidence(
            [samples[n].template for n in kept], [each.template for each in enrolled]
        )
        scores = np.vectorize(usual.bundle.calibration.score)(evidence)
        exact = scores if exact is None else exact
        print(
            f"{runtime:12}{precision or 'default':8}"
            f" refused {sum(not each.template for each in samples)} of {len(samples)},"
            f" EER {100 * equal_error_rate(evidence[same], evidence[~same]):.2f} %,"
            f" correlation {np.corrcoef(scores.ravel(), exact.ravel())[0, 1]:.4f},"
            f" among genuine pairs {np.corrcoef(scores[same], exact[same])[0, 1]:.4f},"
            f" best stranger {scores[~same].max():.1f}"
        )


if __name__ == "__main__":
    main()
