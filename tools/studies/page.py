"""Puts the findings together as docs/methods.md, and takes the timings."""

import time
from functools import cache
from pathlib import Path

import numpy as np

from benchmarking.machine import keep_to_one_core
from studies.study import Findings, Table, Unseen, percent
from veingate import Recognizer, Rejected
from veingate.evaluation.door import LARGE_SITE
from veingate.simulation.hands import render_hand, synthetic_templates

_FRAMES, _ROUNDS = 8, 4
_BUDGET_MS = 30

_INTRODUCTION = """\
# The published methods

veingate grew from five papers, and [`veingate train`](training.md) makes each one into a working
model. This page compares them with their papers and with the shipped recognizer. One command
rebuilds it from the collections named in [accuracy](accuracy.md):

```sh
python tools/compare_methods.py DATA
```

The first run trains for about an hour of one core, and keeps the results in `runs/`.
Later runs only retake the timings. No weights from these pictures ship with veingate."""

_PAPERS = """\
## Beside the papers

The papers' figures are context. They come from more hands and far longer training, and most test
on the very hands that they trained on. The palm studies share one split of CASIA's 50 people: 28
to learn from, 6 to calibrate on, and 16 never seen. As in the papers, the *closed set* is a random
fifth of those 28 people's pictures at 850 and 940 nm, so most have a twin in training."""

_UNSEEN = """\
## On people never seen

This is what a door needs. Each bundle runs in int8 through the protocols of `veingate evaluate`,
and a refused picture counts as an error. The door enrols half of the hands at `false_accept` 1e-4.
The last column correlates the scores of all pairs in int8 with those in float32.

A score s allows one stranger pair in 10^s. The trained vein networks rank most hands rightly, but
their scores fall short of the door's threshold. That is the price of a [cautious
calibration](training.md#calibration) on a handful of people."""

_SPEED = f"""\
## Speed and size

The median time from a rendered frame to a decision among {LARGE_SITE} hands, on one core of an AMD
EPYC server, against a budget of {_BUDGET_MS} ms. None of it was timed on a Raspberry Pi or a
Jetson. The size is that of the describer's files."""


def page(finished: dict[Path, Findings]) -> str:
    studies = list(finished.values())
    models = {runs / each.bundle: each for runs, each in finished.items() if each.bundle}
    papers = [[each.title, each.paper, each.ours] for each in studies if each.paper != "–"]
    blocks: list[str | Table] = [
        _INTRODUCTION,
        _PAPERS,
        [["Method", "The paper", "Ours, under the nearest protocol"], *papers],
        _UNSEEN,
        _unseen_table(studies),
        _SPEED,
        _speed_table(models),
    ]
    for each in studies:
        blocks += [f"## {each.title}", *each.section]
    return "\n\n".join(each if isinstance(each, str) else _table(each) for each in blocks) + "\n"


def _unseen_table(studies: list[Findings]) -> Table:
    groups: dict[str, list[Findings]] = {}
    for each in studies:
        if each.unseen:
            groups.setdefault(f"`{each.collection}`, {each.unseen.hands} hands", []).append(each)
    heading = "Model|EER (95 % interval)|Members refused|Taken for another|Strangers admitted"
    rows = [[*heading.split("|"), "Stranger pairs at score 2, 3, 4", "int8"]]
    for people, group in groups.items():
        pairs = f"{group[0].unseen.genuine:,} genuine pairs"
        rows.append([f"**{people}, {pairs}**", *[""] * 6])
        rows += [_unseen_row(each.title, each.unseen) for each in group]
        if group[-1].shipped:
            rows.append(_unseen_row("shipped", group[-1].shipped))
    return rows


def _unseen_row(name: str, result: Unseen) -> list[str]:
    door, (low, high) = result.door, result.eer_95
    reached = ", ".join(str(result.strangers_at[score]) for score in (2, 3, 4))
    return [
        name,
        f"{percent(result.eer)} ({100 * low:.1f} to {100 * high:.1f})",
        f"{door.refused:,} of {door.members:,}",
        str(door.mistaken),
        f"{door.strangers_admitted} of {door.strangers:,}",
        f"{reached} of {result.strangers:,}",
        f"{result.int8_correlation:.4f}" if result.int8_correlation else "–",
    ]


def _speed_table(models: dict[Path, Findings]) -> Table:
    named = [(each.title, each.modality, path) for path, each in models.items()]
    modalities = dict.fromkeys(modality for _, modality, _ in named)
    named += [(f"shipped, {modality}", modality, None) for modality in modalities]
    keep_to_one_core()
    rows = [["Model", "Frame to decision", "Within budget", "int8", "float32"]]
    for name, modality, path in named:
        recognizer = Recognizer(modality, model=path)
        took, files = _frame_to_decision_ms(recognizer), recognizer.bundle.files()
        sizes = [len(files.get(f"describer.{each}.onnx", b"")) for each in ("int8", "float32")]
        cells = [f"{size / 1e6:.2f} MB" if size else "–" for size in sizes]
        rows.append([name, f"{took:.1f} ms", "yes" if took <= _BUDGET_MS else "no", *cells])
    return rows


def _frame_to_decision_ms(recognizer: Recognizer) -> float:
    gallery = recognizer.gallery()
    # A search costs the same whoever is enrolled, and describing 400 hands would take minutes.
    hands = list(synthetic_templates(recognizer, 8, seed=0))
    for number in range(LARGE_SITE):
        gallery.add(f"member-{number}", hands[number % len(hands)])
    times = []
    for frame in _frames(recognizer.bundle.modality) * _ROUNDS:
        started = time.perf_counter()
        try:
            gallery.identify(recognizer.extract(frame))
        except Rejected:
            continue
        times.append(time.perf_counter() - started)
    return 1000 * float(np.median(times))


@cache
def _frames(modality: str) -> list[np.ndarray]:
    return [render_hand(modality, identity, 0) for identity in range(_FRAMES)]


def _table(rows: Table) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])
