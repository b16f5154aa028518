"""Times frame to decision under every runtime and precision, and names the fastest settings."""

import statistics
from itertools import product
from pathlib import Path

import click
from tqdm import tqdm

from benchmarking import machine
from benchmarking.recognition import decide
from benchmarking.visitors import real_visitors, rendered_visitors
from veingate import Recognizer, VeingateError
from veingate.recognition.runtime import LIBRARIES, PRECISIONS

_WORTH_A_CHANGE = 0.97  # Of the default's time.


@click.command(help=__doc__)
@click.option("--modality", type=click.Choice(["palm", "finger"]), default="palm")
@click.option("--model", type=Path, help="A bundle other than the shipped one.")
@click.option("--frames", type=Path, help="Real pictures, one folder a hand, instead of rendered.")
@click.option("--rounds", type=click.IntRange(1), default=3, help="Passes over the frames.")
def main(modality: str, model: Path | None, frames: Path | None, rounds: int) -> None:
    machine.keep_to_one_core()
    default = (LIBRARIES[0], None)
    recognizers = {default: Recognizer(modality, model=model)}
    for runtime, precision in product(LIBRARIES, (None, *PRECISIONS)):
        try:
            recognizers[runtime, precision] = Recognizer(
                modality, model=model, runtime=runtime, precision=precision
            )
        except VeingateError as error:
            click.echo(f"Left out {runtime}, {precision or 'default'}: {error}", err=True)
    usual = recognizers[default]
    visitors = real_visitors(usual, frames) if frames else rendered_visitors(usual)
    gallery = usual.gallery()
    for label, templates in visitors.enrolled.items():
        gallery.add(label, templates)

    answers = {choice: [] for choice in recognizers}
    # In turns, so that all meet the same heat and noise.
    for choice in tqdm(rounds * list(recognizers), "timing", leave=False, disable=None):
        for label, frame in visitors.visits:
            if decided := decide(recognizers[choice], gallery, frame):
                answers[choice].append(
                    (decided[0] == (label if label in gallery else None), *decided[1])
                )
    if not all(answers.values()):
        raise click.ClickException("No frame showed a usable hand.")

    click.echo(f"{modality}, {len(gallery)} hands, one core of {machine.describe()}; medians in ms")
    click.echo(f"{'runtime':13}{'precision':10}   locate describe   search    total  right")
    totals, right = {}, {}
    for choice, rows in answers.items():
        verdicts, *stages = zip(*rows, strict=True)
        medians = [1000 * statistics.median(stage) for stage in stages]
        totals[choice], right[choice] = medians[-1], sum(verdicts)
        click.echo(
            f"{choice[0]:13}{choice[1] or 'default':10}{''.join(f'{ms:9.2f}' for ms in medians)}"
            f"  {right[choice]} of {rounds * len(visitors.visits)}"
        )
    for name, reading in machine.heat().items():
        click.echo(f"{name}: {reading}")
    best = min((choice for choice in totals if right[choice] >= right[default]), key=totals.get)
    if totals[best] > _WORTH_A_CHANGE * totals[default]:
        click.echo("\nKeep the default settings.")
    else:
        click.echo("\nThe fastest that is right as often as the default, for veingate.toml:\n")
        click.echo(f'[recognition]\nruntime = "{best[0]}"')
        click.echo(f'precision = "{best[1]}"' if best[1] else "")
