"""Measure thermal bundles at each sensor's size, on a folder of hands and on rendered ones."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from veingate import Recognizer
from veingate.evaluation.metrics import equal_error_rate
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.thermal.constants import Constants
from veingate.recognition.thermal.enn import Nodes
from veingate.recognition.thermal.model import Model
from veingate.simulation.rendering.thermal import SENSOR_SHAPES, render_thermal
from veingate_models.enn_bundle import ENROLMENT
from veingate_models.enn_hands import Hand, pictured_hands, rendered_hands
from veingate_models.enn_learning import learn

DOOR_SCORE = 2.5  # One stranger in 100 who knows a code, over three tries.
RENDERED = range(0, 200, 2)  # The build uses none of these identities.


def figures(model: Model, hands: list[Hand], *, learning: bool) -> str:
    """Enrol each hand's first pictures, and present the others to every node."""
    nodes, samples, labels = Nodes(len(model.floors)), [], []
    for number, hand in enumerate(hands):
        if enrolled := [each for each in hand[:ENROLMENT] if each]:
            nodes.add(str(number), *model.node(model.inputs(enrolled)))
            samples += enrolled
            labels += [str(number)] * len(enrolled)
    if not samples:
        return "every picture refused"
    if learning:
        learn(nodes, model.inputs(samples), labels)
    genuine, strangers, right = [], [], 0
    for number, hand in enumerate(hands):
        own = np.array(nodes.labels) == str(number)
        for probe in hand[ENROLMENT:]:
            evidence = np.full(len(own), -np.inf)
            if probe:
                inputs = model.inputs([probe])[0]
                evidence = model.evidence(nodes.distances(inputs), inputs)
                strangers += evidence[~own].tolist()
                right += own[evidence.argmax()]
            genuine.append(evidence[own].max(initial=-np.inf))
    score = model.constants.node_calibration.score
    return (
        f"rank-1 {right}/{len(genuine)}, "
        f"EER {equal_error_rate(np.array(genuine), np.array(strangers)):.2%}; at {DOOR_SCORE}: "
        f"{sum(score(each) < DOOR_SCORE for each in genuine)} members refused, "
        f"{sum(score(each) >= DOOR_SCORE for each in strangers)}/{len(strangers)} strangers passed"
    )


def median_ms(job: Callable[[int], object]) -> str:
    times = []
    for turn in range(200):
        started = time.perf_counter()
        job(turn)
        times.append(1000 * (time.perf_counter() - started))
    return f"{statistics.median(times):.2f} ms (slowest {max(times):.2f})"


def speed() -> None:
    recognizer = Recognizer("thermal")
    frames = [render_thermal(identity, take) for identity in range(10) for take in range(3)]
    templates, gallery = [recognizer.extract(frame) for frame in frames], recognizer.gallery()
    for number in range(1000):
        gallery.add(str(number), templates[number % 10 * 3 :][:3])
    jobs: dict[str, Callable[[int], object]] = {
        "frame to decision": lambda n: gallery.identify(recognizer.extract(frames[n % 30])),
        "add a node": lambda n: gallery.add(f"new-{n}", templates[:3]),
        "remove a node": lambda n: gallery.remove(str(n)),
    }
    for name, job in jobs.items():
        click.echo(f"160×120, 1,000 hands, {name}: {median_ms(job)}")


@click.command(help=__doc__)
@click.option("--hands", "folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", "models", type=Path, multiple=True, help="Besides the shipped one.")
@click.option("--speed", "timed", is_flag=True, help="Time the shipped bundle instead.")
def main(folder: Path | None, models: tuple[Path, ...], timed: bool) -> None:
    if timed:
        speed()
        return
    networks = {
        path.name: Model(Constants.of(Bundle.open(path)))
        for path in (shipped_path("thermal"), *models)
    }
    sets = {f"{folder.name}, full size": pictured_hands(folder)} if folder else {}
    for shape in SENSOR_SHAPES[::-1]:
        size = f"{shape[1]}×{shape[0]}"
        if folder:
            sets[f"{folder.name}, {size}"] = pictured_hands(folder, shape)
        sets[f"rendered, {size}"] = rendered_hands(RENDERED, shape, seed=0)
    for name, hands in sorted(sets.items()):
        pictures = [each for hand in hands for each in hand]
        click.echo(f"{name}: {pictures.count(None)} of {len(pictures)} pictures refused")
        for title, model in networks.items():
            click.echo(f"  {title}: {figures(model, hands, learning=False)}")
            click.echo(f"  {title}, after learning: {figures(model, hands, learning=True)}")


if __name__ == "__main__":
    main()
