"""What a study works with, and what it hands to the page."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from veingate import Recognizer
from veingate.evaluation import door, metrics
from veingate.evaluation.image_set import Sample, extract_all, list_hands
from veingate.evaluation.pairs import Pairs, compare_pairs
from veingate.evaluation.report import strangers_at_scores
from veingate_models.trainer.hands import Hand, look_at
from veingate_models.trainer.method import Method
from veingate_models.trainer.run import train_on_hands

Table = list[list[str]]  # The first row is the heading.


class Unseen(msgspec.Struct):
    """One model on people whom it has neither learned from nor been calibrated on."""

    hands: int
    genuine: int
    strangers: int
    eer: float
    eer_95: tuple[float, float]
    strangers_at: dict[int, int]  # Pairs that reach each score.
    door: door.DoorCounts
    int8_correlation: float | None  # Of int8 scores with float32 ones.


class Findings(msgspec.Struct):
    title: str
    paper: str  # Its headline, in a table's cell.
    ours: str  # Ours under the nearest protocol, likewise.
    section: list[str | Table]  # Paragraphs and tables: protocol, ablations, controls, verdict.
    # A study of a whole recognizer gives the rest too.
    bundle: str | None = None  # The name that `Bench.train` was given.
    modality: str = "palm"
    collection: str = ""  # Where the unseen people come from.
    unseen: Unseen | None = None
    shipped: Unseen | None = None  # On the same people.


@dataclass(frozen=True)
class Bench:
    data: Path
    runs: Path  # This study's own folder.

    def hands(self, collection: str, method: Method, modality: str) -> list[Hand]:
        """All of them, cropped for the method. Some may have no usable picture."""
        listed = list_hands(self.data / collection)
        return look_at(listed, method.manifest(modality), is_cropped(collection))[0]

    def once(self, name: str, work: Callable[[], dict]) -> dict:
        """Keeps the result, with its CPU `minutes`, so that a long study can be resumed."""
        path = self.runs / f"{name}.json"
        if not path.exists():
            started = time.process_time()
            result = work() | {"minutes": (time.process_time() - started) / 60}
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(msgspec.json.encode(result))
        return msgspec.json.decode(path.read_bytes())

    def train(
        self,
        name: str,
        method: Method,
        modality: str,
        hands: list[Hand],
        kept_back: list[Hand],
        epochs: int | None = None,
    ) -> dict:
        """What `veingate train --json` would print. The bundle is `runs / name`."""
        parts = method, method.manifest(modality), hands, kept_back, self.runs / name
        return self.once(name, lambda: train_on_hands(*parts, epochs=epochs))

    def unseen(
        self, name: str | None, modality: str, collection: str, identities: Collection[str]
    ) -> Unseen:
        """Measures the bundle `name`, or the shipped one, as `veingate evaluate` does."""
        listed = list_hands(self.data / collection)
        paths = [path for identity in listed if identity in identities for path in listed[identity]]

        def measured(precision: str | None) -> tuple[Recognizer, list[Sample], Pairs]:
            recognizer = Recognizer(
                modality,
                cropped=is_cropped(collection),
                model=name and self.runs / name,
                precision=precision,
            )
            samples = extract_all(recognizer, paths)
            return recognizer, samples, compare_pairs(recognizer, samples)

        recognizer, samples, pairs = measured(None)
        correlation = None
        if name and modality != "thermal":
            both = (_scores(recognizer, each) for each in (pairs, measured("float32")[2]))
            correlation = float(np.corrcoef(*both)[0, 1])
        return Unseen(
            hands=len(identities),
            genuine=len(pairs.genuine),
            strangers=len(pairs.strangers),
            eer=metrics.equal_error_rate(pairs.genuine, pairs.strangers),
            eer_95=metrics.equal_error_interval(pairs),
            strangers_at=strangers_at_scores(recognizer.bundle.calibration, pairs.strangers),
            door=door.door_protocol(recognizer, samples),
            int8_correlation=correlation,
        )


def percent(fraction: float) -> str:
    return f"{100 * fraction:.{2 if fraction < 0.1 else 1}f} %"


def beats(error: float, control: float) -> str:
    return "beats" if error < control else "ties with" if error == control else "does not beat"


def is_cropped(collection: str) -> bool:
    return "roi" in collection


def _scores(recognizer: Recognizer, pairs: Pairs) -> list[float]:
    evidence = np.concatenate([pairs.genuine, pairs.strangers])
    return [*map(recognizer.bundle.calibration.score, evidence[np.isfinite(evidence)].tolist())]
