"""Times frame to decision on one core, by stage and gallery size."""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from benchmarking import machine
from benchmarking.visitors import Visitors, real_visitors, rendered_visitors
from veingate import Gallery, Recognizer, Template
from veingate.recognition.bundle import MODALITIES
from veingate.recognition.runtime import LIBRARIES, PRECISIONS
from veingate.simulation.hands import synthetic_templates

_HERE = Path(__file__).parent
_STAGES = ("locate", "describe", "search", "total")


@click.command(help=__doc__)
@click.option("--modality", type=click.Choice(MODALITIES), default="palm")
@click.option("--hands", "sizes", type=click.IntRange(1), multiple=True, default=(10, 400, 1000))
@click.option("--frames", type=Path, help="Real pictures, one folder a hand, instead of rendered.")
@click.option("--model", type=Path, help="A bundle other than the shipped one.")
@click.option("--runtime", type=click.Choice(LIBRARIES), default=LIBRARIES[0])
@click.option("--precision", type=click.Choice(PRECISIONS), help="For every network.")
@click.option("--mediapipe", "peer", help="A Python that has mediapipe. [this one, if it has]")
@click.option("--rounds", type=click.IntRange(1), default=5, help="Passes over the frames.")
@click.option("--json", "as_json", is_flag=True)
def main(
    modality: str,
    sizes: tuple[int, ...],
    frames: Path | None,
    peer: str | None,
    rounds: int,
    as_json: bool,
    **choices: object,
) -> None:
    machine.keep_to_one_core()  # MediaPipe's process inherits it.
    peer = peer or (sys.executable if find_spec("mediapipe") else None)
    recognizer = Recognizer(modality, **choices)
    visitors = real_visitors(recognizer, frames) if frames else rendered_visitors(recognizer)
    crowd = synthetic_templates(recognizer, max(sizes), seed=0)
    others = list(tqdm(crowd, "filling the gallery", max(sizes), leave=False, disable=None))

    for size in sorted(sizes):
        enrolled = dict(list(visitors.enrolled.items())[:size])
        enrolled |= {f"other-{n}": others[n] for n in range(size - len(enrolled))}
        result = {"machine": machine.describe(), "modality": modality, "hands": size}
        with tempfile.TemporaryDirectory() as scratch:
            result |= _latency(recognizer, enrolled, visitors, rounds, peer, Path(scratch))
            result |= _start_up({"modality": modality, **choices}, enrolled, Path(scratch))
        result |= machine.heat()
        click.echo(json.dumps(result) if as_json else _in_words(result))


def _latency(
    recognizer: Recognizer,
    enrolled: dict[str, list[Template]],
    visitors: Visitors,
    rounds: int,
    peer: str | None,
    scratch: Path,
) -> dict[str, object]:
    gallery = recognizer.gallery()
    for label, templates in enrolled.items():
        gallery.add(label, templates)
    np.savez(scratch / "frames.npz", *(frame for _, frame in visitors.visits))
    seconds, right = defaultdict(list), defaultdict(list)
    peer_seconds: list[float] = []
    for _ in range(rounds):  # In turns, so that both programs meet the same heat and noise.
        decide(recognizer, gallery, visitors.visits[0][1])  # The peer gets a warm-up too.
        for label, frame in visitors.visits:
            kind = "member" if label in enrolled else "stranger"
            if decided := decide(recognizer, gallery, frame):
                seconds[kind].append(decided[1])
            right[kind].append((decided and decided[0]) == (label if kind == "member" else None))
        if peer:
            peer_seconds += _run(peer, "time_mediapipe.py", scratch / "frames.npz")

    result: dict[str, object] = {}
    for kind, rows in seconds.items():
        stages = dict(zip(_STAGES, map(_milliseconds, np.transpose(rows)), strict=True))
        result[kind] = {**stages, "right": sum(right[kind]), "frames": len(right[kind])}
    return result | ({"mediapipe": _milliseconds(peer_seconds)} if peer else {})


def decide(
    recognizer: Recognizer, gallery: Gallery, frame: np.ndarray
) -> tuple[str | None, list[float]] | None:
    """Who it is and each stage's seconds; None for a refused frame, whose time would flatter."""
    marks = [time.perf_counter()]
    sighting = recognizer.look(frame)
    marks.append(time.perf_counter())
    if sighting.reason:
        return None
    template = recognizer.describe(sighting)
    marks.append(time.perf_counter())
    match = gallery.identify(template)
    marks.append(time.perf_counter())
    return match and match.label, [*np.diff(marks), marks[-1] - marks[0]]


def _start_up(
    choices: dict[str, object], enrolled: dict[str, list[Template]], scratch: Path
) -> dict[str, float]:
    with (scratch / "hands").open("w") as stored:
        for templates in enrolled.values():
            print(*(bytes(template).hex() for template in templates), file=stored)
    started = time.time()
    ready_at, peak_mb = _run(
        sys.executable, "start_up.py", json.dumps(choices, default=str), scratch / "hands"
    )
    return {"ready_s": round(ready_at - started, 2), "peak_mb": round(peak_mb)}


def _run(python: str, script: str, *arguments: str | Path) -> list[float]:
    done = subprocess.run([python, _HERE / script, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"{script} failed under {python}:\n{done.stderr}")
    return list(json.loads(done.stdout.splitlines()[-1]))


def _milliseconds(seconds: list[float]) -> dict[str, float]:
    median, p99 = np.round(1000 * np.percentile(seconds, [50, 99]), 2).tolist()
    return {"median_ms": median, "p99_ms": p99}


def _in_words(result: dict) -> str:
    lines = [f"{result['modality']}, {result['hands']:,} hands, one core of {result['machine']}"]
    for kind in ("member", "stranger"):
        if times := result.get(kind):
            stages = [f"{s} {times[s]['median_ms']:.2f}/{times[s]['p99_ms']:.2f}" for s in _STAGES]
            tally = f"right for {times['right']} of {times['frames']}"
            lines.append(f"  {kind:8} ms, median/p99: {', '.join(stages)}; {tally}")
            if peer := result.get("mediapipe"):
                ratio = times["total"]["median_ms"] / peer["median_ms"]
                lines[-1] += f"; {ratio:.2f} × MediaPipe's {peer['median_ms']:.1f} ms"
    lines.append(f"  ready in {result['ready_s']} s, {result['peak_mb']} MB at most")
    lines += [f"  {name}: {result[name]}" for name in ("celsius", "throttled") if name in result]
    return "\n".join(lines)
