"""The door protocol: enrol some hands through a gallery, and present everything else."""

from dataclasses import dataclass

from tqdm import tqdm

from veingate.evaluation.image_set import Sample, by_identity
from veingate.recognition.calibration import threshold
from veingate.recognition.recognizer import Recognizer

FALSE_ACCEPT = 1e-4
LARGE_SITE = 400
_ENROLMENT_PICTURES = 3
_MOST_SMALL_SITES = 10
_MOST_STRANGERS = 300  # At each small site.


@dataclass
class DoorCounts:
    members: int = 0  # Presentations by enrolled hands.
    refused: int = 0  # Counts the gate's refusals too.
    refused_at_400_hands: int = 0
    mistaken: int = 0  # Admitted as somebody else.
    nearest_is_right: int = 0
    strangers: int = 0  # Presentations that the gate passed.
    strangers_admitted: int = 0


def door_protocol(recognizer: Recognizer, samples: list[Sample]) -> DoorCounts:
    """Each half of the hands is enrolled in turn, and the other half are the strangers."""
    hands, counts = list(by_identity(samples).values()), DoorCounts()
    first, second = hands[: len(hands) // 2], hands[len(hands) // 2 :]
    for members, strangers in ((first, second), (second, first)):
        try_site(recognizer, members, [sample for hand in strangers for sample in hand], counts)
    return counts


def small_sites(recognizer: Recognizer, samples: list[Sample], size: int) -> DoorCounts:
    """A small site has a low threshold, and no crowd to compare a stranger with."""
    hands, counts = list(by_identity(samples).values()), DoorCounts()
    for start in range(0, len(hands) - size + 1, size)[:_MOST_SMALL_SITES]:
        others = [sample for hand in hands[:start] + hands[start + size :] for sample in hand]
        stride = len(others) // _MOST_STRANGERS + 1
        try_site(recognizer, hands[start : start + size], others[start % stride :: stride], counts)
    return counts


def try_site(
    recognizer: Recognizer, members: list[list[Sample]], strangers: list[Sample], counts: DoorCounts
) -> None:
    """Enrol each member's first pictures, present the rest and the strangers, and add up."""
    gallery, visits = recognizer.gallery(FALSE_ACCEPT), []
    for hand in members:
        taken = max(1, min(_ENROLMENT_PICTURES, len(hand) - 1))
        if templates := [sample.template for sample in hand[:taken] if sample.template]:
            gallery.add(hand[0].identity, templates)
        visits += hand[taken:]

    for sample in tqdm(visits, "members", unit="visit", leave=False, disable=None):
        best = next(iter(gallery.rank(sample.template)), None) if sample.template else None
        score = best.score if best else 0.0
        right = best is not None and best.label == sample.identity
        counts.members += 1
        counts.nearest_is_right += right
        counts.refused += score < gallery.threshold
        counts.refused_at_400_hands += score < threshold(FALSE_ACCEPT, LARGE_SITE)
        counts.mistaken += score >= gallery.threshold and not right
    for sample in tqdm(strangers, "strangers", unit="visit", leave=False, disable=None):
        if sample.template:
            counts.strangers += 1
            counts.strangers_admitted += gallery.identify(sample.template) is not None
