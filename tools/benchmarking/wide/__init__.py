"""Times every feature through each interface, at a usual size and at ten times that.

A row is marked if it makes a person wait over a second with no sign of progress, or if it grows
faster than its input.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from tqdm import tqdm

from benchmarking import machine
from benchmarking.wide import commands, library, web
from benchmarking.wide.stopwatch import Timing
from benchmarking.wide.workload import prepared
from veingate.recognition.bundle import MODALITIES

_INTERFACES = {"library": library, "command": commands, "web": web}
_LARGE = 10
_MOST_GROWTH = 13  # Of CPU time; a little over ten, for caches and noise.
_LONGEST_SILENCE_S = 1


@click.command(help=__doc__)
@click.option("--modality", "modalities", type=click.Choice(MODALITIES), multiple=True)
@click.option("--interface", "interfaces", type=click.Choice(list(_INTERFACES)), multiple=True)
@click.option("--people", type=click.IntRange(20), default=1000, help="At the usual size.")
@click.option("--json", "as_json", is_flag=True)
def main(modalities: tuple[str], interfaces: tuple[str], people: int, as_json: bool) -> None:
    if not as_json:
        click.echo(f"{machine.describe()}; {people:,} and {_LARGE * people:,} people")
        click.echo(f"{'':50}{'usual: wall, CPU ms':>20}{'large: wall, CPU ms':>21} growth  peak")
    for modality in modalities or MODALITIES:
        usual, large = (
            _time(modality, scale, people, interfaces or tuple(_INTERFACES))
            for scale in (1, _LARGE)
        )
        for feature in usual:
            row = _row(f"{modality} {feature}", usual[feature], large[feature])
            click.echo(json.dumps(row) if as_json else _in_words(row))


def _time(modality: str, scale: int, people: int, interfaces: tuple[str]) -> dict[str, Timing]:
    with TemporaryDirectory() as folder:
        work = prepared(Path(folder), modality, scale, people)
        timings = (
            (f"{interface}: {feature}", timing)
            for interface in interfaces
            for feature, timing in _INTERFACES[interface].time_all(work)
        )
        return dict(tqdm(timings, f"{modality} ×{scale}", leave=False, disable=None))


def _row(feature: str, usual: Timing, large: Timing) -> dict:
    growth = large.cpu_s / max(usual.cpu_s, 1e-3)
    marks = {
        "silent": max(usual.silent_s, large.silent_s) > _LONGEST_SILENCE_S,
        "grows": growth > _MOST_GROWTH,
    }
    return {
        "feature": feature,
        "usual": usual._asdict(),
        "large": large._asdict(),
        "growth": round(growth, 1),
        "marks": [mark for mark, earned in marks.items() if earned],
    }


def _in_words(row: dict) -> str:
    times = [row[size][clock] for size in ("usual", "large") for clock in ("wall_s", "cpu_s")]
    peak = f"{row['large']['peak_mb']} MB" if row["large"]["peak_mb"] else ""
    cells = "".join(f"{1000 * seconds:10.1f}" for seconds in times)
    marks = " ".join(row["marks"]).upper()
    return f"{row['feature']:51}{cells}{row['growth']:6.1f}× {peak:>7} {marks}".rstrip()
