"""Measures what spoiled pictures and the shortlist do to the error rates, on real hands.

python tools/robustness.py faults|handling|shortlist DIR [--modality M] [--cropped]
"""

from collections import Counter
from pathlib import Path

import click
import numpy as np

from veingate import Recognizer
from veingate.evaluation import door, metrics, spoiling
from veingate.evaluation.image_set import Sample, by_identity, extract_all, list_images
from veingate.evaluation.pairs import compare_pairs
from veingate.recognition.dense.index import FRACTION_KEPT
from veingate.recognition.dense.matcher import DenseMatcher
from veingate.recognition.runtime import Runtime

_SITE_HANDS = 5  # A small site has the lowest thresholds.


def faults(recognizer: Recognizer, clean: list[Sample]) -> None:
    """The fault is on every probe, and on all enrolments or on one of each site's."""
    click.echo("fault: pictures refused; strangers admitted with all, then one, enrolment spoiled")
    for name, spoil in spoiling.SHARED_FAULTS.items():
        samples = extract_all(recognizer, [each.path for each in clean], spoiling.spoiled(spoil))
        good, bad = (list(by_identity(each).values()) for each in (clean, samples))
        all_spoiled, one_spoiled = door.DoorCounts(), door.DoorCounts()
        for start in range(0, len(bad), _SITE_HANDS)[:10]:
            end = start + _SITE_HANDS
            strangers = [sample for hand in bad[:start] + bad[end:] for sample in hand[-2:]]
            door.try_site(recognizer, bad[start:end], strangers, all_spoiled)
            door.try_site(recognizer, [bad[start], *good[start + 1 : end]], strangers, one_spoiled)
        admitted = [f"{n.strangers_admitted} of {n.strangers}" for n in (all_spoiled, one_spoiled)]
        members = f"members refused {all_spoiled.refused} of {all_spoiled.members}"
        click.echo(f"{name}: {_refusals(samples)}; {'; '.join(admitted)}; {members}")


def handling(recognizer: Recognizer, clean: list[Sample]) -> None:
    """The second sitting is spoiled, and the first is not."""
    enrolled = [each for each in clean if each.sitting == 1]
    later = [each.path for each in clean if each.sitting != 1]
    for spoil in (spoiling.careless, spoiling.cluttered):
        probes = extract_all(recognizer, later, spoiling.spoiled(spoil))
        pairs = compare_pairs(recognizer, enrolled + probes)
        rate = metrics.equal_error_rate(pairs.genuine, pairs.strangers)
        counts = f"{len(pairs.genuine)} and {len(pairs.strangers)} pairs"
        click.echo(f"{spoil.__name__}: EER {rate:.2%} on {counts}; refused {_refusals(probes)}")


def shortlist(recognizer: Recognizer, clean: list[Sample]) -> None:
    """How often a match that a full search makes at 10,000 hands ranks below the part kept."""
    matcher, gallery = DenseMatcher(recognizer.bundle, Runtime()), recognizer.gallery(1e-4 / 10_000)
    ranking, hands = matcher.shortlist(), by_identity([each for each in clean if each.template])
    for label, hand in hands.items():
        gallery.add(label, [each.template for each in hand[:3]])
        maps = [matcher.unpack(each.template.features)[1] for each in hand[:3]]
        ranking.add((label, False), maps)
    kept, lost = max(1, int(FRACTION_KEPT * len(hands))), []
    for label, hand in hands.items():
        for probe in (each.template for each in hand[3:] if gallery.verify(label, each.template)):
            best = ranking.best(matcher.unpack(probe.features)[1], kept)
            lost.append((label, False) not in best)
    click.echo(f"keeping {kept} of {len(hands)} hands lost {np.sum(lost)} of {len(lost)} matches")


def _refusals(samples: list[Sample]) -> str:
    reasons = Counter(each.refusal for each in samples if each.refusal)
    return f"{reasons.total()} of {len(samples)} {dict(reasons) or ''}".strip()


_MEASURES = {each.__name__: each for each in (faults, handling, shortlist)}


@click.command(help=__doc__)
@click.argument("measure", type=click.Choice(list(_MEASURES)))
@click.argument("folder", type=Path)
@click.option("--modality", type=click.Choice(["palm", "finger"]), default="palm")
@click.option("--cropped", is_flag=True)
@click.option("--hands", type=click.IntRange(2), help="Use only the first so many.")
def robustness(measure: str, folder: Path, modality: str, cropped: bool, hands: int | None) -> None:
    recognizer, paths = Recognizer(modality, cropped=cropped), list_images(folder)
    used = set(list(dict.fromkeys(path.parent for path in paths))[:hands])
    _MEASURES[measure](recognizer, extract_all(recognizer, [p for p in paths if p.parent in used]))


if __name__ == "__main__":
    robustness()
