"""The one split of CASIA's whole hands that every palm study uses."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from studies.study import Bench
from veingate.arrays import Floats
from veingate.evaluation.image_set import list_hands
from veingate.evaluation.metrics import equal_error_rate
from veingate_models.trainer.hands import Hand
from veingate_models.trainer.method import Job, Method

COLLECTION, _TWIN = "palm-casia-940", "palm-casia-850"
LEARNING, KEPT_BACK, UNSEEN = slice(0, 28), slice(28, 34), slice(34, None)
_TESTED = 0.2


@dataclass(frozen=True)
class Split:
    learning: list[Hand]
    tested: list[Hand]  # The same hands' other pictures, as in the papers.
    kept_back: list[Hand]
    unseen: list[Hand]

    @classmethod
    def of(cls, bench: Bench, method: Method) -> "Split":
        hands, twins = (bench.hands(name, method, "palm") for name in (COLLECTION, _TWIN))
        learning, tested = [], []
        for number, (hand, twin) in enumerate(zip(hands[LEARNING], twins[LEARNING], strict=True)):
            both = Hand(hand.name, hand.paths + twin.paths, hand.sightings + twin.sightings)
            order = np.random.default_rng(number).permutation(len(both.paths))
            count = int(_TESTED * len(order) + number % 2)  # Two or three of twelve.
            learning.append(_some(both, order[count:]))
            tested.append(_some(both, order[:count]))
        return cls(learning, tested, hands[KEPT_BACK], hands[UNSEEN])

    @contextmanager
    def job(self, method: Method, epochs: int) -> Iterator[Job]:
        """For an ablation, which is measured in PyTorch and needs no bundle."""
        with tempfile.TemporaryDirectory() as folder:
            yield Job(method.manifest("palm"), self.learning, [], Path(folder), epochs=epochs)

    def unseen_eer(self, vectors: list[Floats]) -> float:
        """First sitting against second, of the pictures that passed the gate."""
        first = np.array([path.name[:2] == "s1" for hand in self.unseen for path in hand.paths])
        return _eer(vectors, first[:, None] & ~first)


def unseen_names(bench: Bench) -> list[str]:
    return list(list_hands(bench.data / COLLECTION))[UNSEEN]


def all_pairs_eer(vectors: list[Floats]) -> float:
    count = sum(map(len, vectors))
    return _eer(vectors, np.triu(np.ones((count, count), bool), 1))


def pair_counts(hands: list[Hand]) -> str:
    counts = np.array([len(hand.paths) for hand in hands])
    genuine, total = (counts * (counts - 1)).sum() // 2, counts.sum()
    strangers = total * (total - 1) // 2 - genuine
    return f"{total} test pictures, {genuine} genuine and {strangers:,} stranger pairs"


def _eer(vectors: list[Floats], compared: Floats) -> float:
    """Takes an array of vectors for each hand."""
    owners = np.repeat(np.arange(len(vectors)), [len(each) for each in vectors])
    units = np.concatenate(vectors).reshape(len(owners), -1)
    units = units / np.linalg.norm(units, axis=1, keepdims=True)
    cosines, same = units @ units.T, owners[:, None] == owners
    return equal_error_rate(cosines[compared & same], cosines[compared & ~same])


def _some(hand: Hand, takes: Floats) -> Hand:
    return Hand(hand.name, [hand.paths[at] for at in takes], [hand.sightings[at] for at in takes])
