"""The hands that a benchmark enrols, and the new frames that it then shows."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from veingate import Recognizer, Template
from veingate.arrays import Image
from veingate.evaluation.image_set import list_images
from veingate.recognition.images import read_image
from veingate.simulation.hands import render_hand, render_palm

_HANDS = 20  # Half of them are members.


@dataclass(frozen=True)
class Visitors:
    enrolled: dict[str, list[Template]]
    visits: list[tuple[str, Image]]


def rendered_visitors(recognizer: Recognizer) -> Visitors:
    def frame(identity: int, take: int) -> Image:
        if recognizer.bundle.modality == "palm":
            return render_palm(identity, take, (576, 768))[0]
        return render_hand(recognizer.bundle.modality, identity, take)

    hands = {f"hand-{n}": [frame(n, take) for take in range(6)] for n in range(_HANDS)}
    return _split(recognizer, hands)


def real_visitors(recognizer: Recognizer, folder: Path) -> Visitors:
    folders = groupby(list_images(folder), lambda path: path.parent.name)
    paths = [(name, list(group)) for name, group in folders][: 3 * _HANDS]
    return _split(recognizer, {name: [*map(read_image, group[:6])] for name, group in paths})


def _split(recognizer: Recognizer, hands: dict[str, list[Image]]) -> Visitors:
    enrolled = {}
    for name in list(hands)[::2]:
        sightings = [recognizer.look(frame) for frame in hands[name][:3]]
        if templates := [recognizer.describe(each) for each in sightings if not each.reason]:
            enrolled[name] = templates
    return Visitors(enrolled, [(name, frame) for name in hands for frame in hands[name][3:]])
