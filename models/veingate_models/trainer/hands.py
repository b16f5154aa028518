"""The owner's pictures as the door would crop them, and who is kept back to calibrate."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from veingate.arrays import Image
from veingate.errors import VeingateError
from veingate.evaluation.image_set import person_of
from veingate.recognition.bundle import Bundle, Manifest
from veingate.recognition.cropped import CroppedFinder
from veingate.recognition.images import grey
from veingate.recognition.methods import finder_for
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import Sighting

LEAST_HANDS = 8
_LEAST_KEPT_BACK, _PART_KEPT_BACK = 4, 0.25


@dataclass(frozen=True)
class Hand:
    """One hand or finger, and those of its pictures that passed the gate."""

    name: str
    paths: list[Path]
    sightings: list[Sighting]

    @property
    def crops(self) -> list[Image]:
        return [sighting.crop for sighting in self.sightings]


def check_counts(folder: Path, listed: Mapping[str, Sequence[Path]], least_pictures: int) -> None:
    if len(listed) < LEAST_HANDS:
        raise VeingateError(
            f"Too few hands: {folder} has {len(listed)} folders with pictures. Training needs at "
            f"least {LEAST_HANDS} identities, with one folder for each hand or finger."
        )
    if short := [name for name, paths in listed.items() if len(paths) < least_pictures]:
        raise VeingateError(
            f"This method needs at least {least_pictures} pictures of each hand, and these "
            f"folders of {folder} have fewer: {_some(short)}. Add pictures, or move them away."
        )


def look_at(
    listed: Mapping[str, Sequence[Path]], manifest: Manifest, cropped: bool
) -> tuple[list[Hand], Counter[str]]:
    """Every hand, even one with no usable picture, and the gate's reasons for refusing."""
    bundle = Bundle(Path(manifest.method), manifest, {})
    finder = CroppedFinder(bundle) if cropped else finder_for(bundle, Runtime())
    hands, refusals = [], Counter[str]()
    for name, paths in tqdm(listed.items(), "cropping", unit="hand", leave=False, disable=None):
        seen = {path: replace(finder.look(grey(path)), frame=None) for path in paths}
        refusals.update(each.reason for each in seen.values() if each.reason)
        passed = {path: each for path, each in seen.items() if not each.reason}
        hands.append(Hand(name, list(passed), list(passed.values())))
    return hands, refusals


def usable(
    hands: list[Hand], refusals: Counter[str], least_pictures: int, tell: Callable[[str], None]
) -> list[Hand]:
    enough = [hand for hand in hands if len(hand.paths) >= least_pictures]
    reasons = ", ".join(f"{count} {reason}" for reason, count in refusals.most_common())
    if len(enough) < LEAST_HANDS:
        raise VeingateError(
            f"Only {len(enough)} hands have {least_pictures} or more usable pictures, and training "
            f"needs {LEAST_HANDS}. Refused: {reasons}. Check --modality and --cropped."
        )
    if refusals:
        tell(f"Pictures left out, as a door would refuse them: {reasons}.")
    if short := [hand.name for hand in hands if len(hand.paths) < least_pictures]:
        tell(f"Hands left out, with too few usable pictures: {_some(short)}.")
    return enough


def split(hands: list[Hand], seed: int) -> tuple[list[Hand], list[Hand]]:
    """Those to learn from and those kept back: whole people, unless there are too few for that."""
    wanted = max(_LEAST_KEPT_BACK, round(_PART_KEPT_BACK * len(hands)))
    for owners in ([person_of(hand.name) for hand in hands], [hand.name for hand in hands]):
        counts, kept = Counter(owners), set[str]()
        for owner in np.random.default_rng(seed).permutation(list(counts)).tolist():
            if sum(counts[each] for each in kept) < wanted:
                kept.add(owner)
        if 2 * sum(counts[each] for each in kept) <= len(hands):
            break
    pairs = list(zip(hands, owners, strict=True))
    learning = [hand for hand, owner in pairs if owner not in kept]
    return learning, [hand for hand, owner in pairs if owner in kept]


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
