"""Measures what spoiled pictures and the shortlist do to the error rates, on real hands.

python tools/robustness.py faults|handling|presentations|shortlist DIR [--modality M] [--cropped]
"""

from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from veingate import Recognizer
from veingate.evaluation import door, metrics, spoiling
from veingate.evaluation.image_set import Sample, by_identity, extract_all, list_images
from veingate.evaluation.pairs import compare_pairs
from veingate.evaluation.presentations import MANNERS, film, present
from veingate.recognition.calibration import threshold
from veingate.recognition.dense.features import ways_up
from veingate.recognition.dense.matcher import DenseMatcher
from veingate.recognition.dense.shortlist import KEPT, SKETCHES_KEPT
from veingate.recognition.images import grey
from veingate.recognition.runtime import Runtime
from veingate.service.protocol import Event
from veingate.simulation.player import rehearsal
from veingate.site import authorisation, enrolment
from veingate.site.creation import create_site
from veingate.site.members import Members

_SITE_HANDS = 5  # A small site has the lowest thresholds.
_LARGE_SITE = 10_000
_ADMIN = "admin-01"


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
    gallery = recognizer.gallery()
    for label, hand in by_identity([each for each in enrolled if each.template]).items():
        gallery.add(label, [each.template for each in hand])
    for spoil in (spoiling.careless, spoiling.cluttered, spoiling.steep, spoiling.cut_off):
        alter, outcomes = spoiling.spoiled(spoil), Counter()
        pairs = compare_pairs(recognizer, enrolled + extract_all(recognizer, later, alter))
        rate = metrics.equal_error_rate(pairs.genuine, pairs.strangers)
        for path in later:
            seen = recognizer.look(alter(path, grey(path)))
            if not seen.reason and (match := gallery.identify(recognizer.describe(seen))):
                outcomes["matched" if match.label == path.parent.name else "MISTAKEN"] += 1
            else:
                outcomes[seen.reason or f"unmatched, hint {seen.doubt}"] += 1
        click.echo(f"{spoil.__name__}: EER {rate:.2%}; of {len(later)}, {dict(outcomes)}")


def presentations(recognizer: Recognizer, clean: list[Sample]) -> None:
    """Half of the hands enrol at a simulated door. Members and strangers then take turns."""
    hands = list(by_identity(clean).values())
    members, strangers = ([each for hand in hands[n::2] for each in hand[3:]] for n in (0, 1))
    events: list[Event] = []
    with TemporaryDirectory() as folder, closing(create_site(Path(folder), by=_ADMIN)) as site:
        enrolled = Members(site)
        for hand in hands[::2]:
            allowed = authorisation.authorise(site, hand[0].identity, by=_ADMIN, consent=True)
            enrolment.enrol(enrolled, allowed, [enrolled.describe(each.path) for each in hand[:3]])
        for name, manner in MANNERS.items():
            rng, seconds, wrong = np.random.default_rng(0), [], 0
            with rehearsal(site, events.append) as rig:
                for pair in zip(members, strangers, strict=False):
                    own, other = (
                        present(rig, events, film(rng, grey(each.path), manner)) for each in pair
                    )
                    seconds += [own.seconds] if own.granted_to == pair[0].identity else []
                    wrong += own.granted_to not in (None, pair[0].identity)
                    wrong += other.granted_to is not None
            count = min(len(members), len(strangers))
            median, slow = np.percentile(seconds, [50, 95])
            click.echo(
                f"{name}: members refused {count - len(seconds)} of {count}; unlocked after "
                f"{median:.2f} s, 95 % by {slow:.2f} s; wrong grants {wrong} of {2 * count}"
            )


def shortlist(recognizer: Recognizer, clean: list[Sample]) -> None:
    """How many matches that a full search makes at 10,000 hands each stage would drop."""
    index = DenseMatcher(recognizer.bundle, Runtime()).index()
    hands = by_identity([each for each in clean if each.template])
    for label, hand in hands.items():
        index.add(label, [each.template.features for each in hand[:3]])
    keys = [(label, False) for label in hands]
    owners, probes = [], []
    for number, (label, hand) in enumerate(hands.items()):
        for features in (each.template.features for each in hand[3:]):
            if index.score(label, features) >= threshold(1e-4, _LARGE_SITE):
                owners.append(number)
                probes.append(index.coarse_views(features))
    ways = len(ways_up(recognizer.bundle.manifest.crop))
    sketches = np.array([index.shortlist.sketch_merits(each)[::ways] for each in probes])
    maps = np.array([index.shortlist.map_merits(each, keys) for each in probes])
    own = np.arange(len(hands)) == np.array(owners)[:, None]
    dropped, likely = np.zeros((2, len(probes)), bool)
    for merits, kept in ((sketches, SKETCHES_KEPT), (maps, KEPT / _LARGE_SITE / ways)):
        dropped |= (merits > merits[own][:, None]).sum(1) >= max(1, int(kept * len(hands)))
        # All probes' strangers together stand for a large site's, once each is on one scale.
        others = merits[~own].reshape(len(probes), -1)
        scaled = (merits - others.mean(1)[:, None]) / others.std(1)[:, None]
        likely |= scaled[own] < np.quantile(scaled[~own], 1 - kept)
    click.echo(
        f"Of {len(probes)} matches, lost among {len(hands)} hands: {dropped.sum()}; "
        f"against the pooled {(~own).sum():,} stranger pairs: {likely.sum()}"
    )


def _refusals(samples: list[Sample]) -> str:
    reasons = Counter(each.refusal for each in samples if each.refusal)
    return f"{reasons.total()} of {len(samples)} {dict(reasons) or ''}".strip()


_MEASURES = {each.__name__: each for each in (faults, handling, presentations, shortlist)}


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
