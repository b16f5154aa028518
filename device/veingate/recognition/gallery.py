"""The enrolled hands, and the decision that a probe is one of them or a stranger's."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from veingate.errors import VeingateError
from veingate.recognition.calibration import threshold
from veingate.recognition.methods import Index
from veingate.recognition.template import Template

MOST_TEMPLATES = 64  # For one label.


@dataclass(frozen=True)
class Match:
    label: str
    score: float


class Gallery:
    """Made by `Recognizer.gallery`. Not safe to share between threads."""

    def __init__(
        self, index: Index, features: Callable[[Template], bytes], false_accept: float, tries: int
    ) -> None:
        self._verify_threshold = threshold(false_accept, tries)
        self._index = index
        self._features = features
        self._false_accept = false_accept
        self._tries = tries
        self._labels: set[str] = set()

    def __len__(self) -> int:
        return len(self._labels)

    def __contains__(self, label: object) -> bool:
        return label in self._labels

    @property
    def threshold(self) -> float:
        """The score that `identify` needs. Each hand is one more chance for a stranger."""
        return threshold(self._false_accept, len(self) * self._tries)

    def add(self, label: str, templates: Iterable[Template]) -> None:
        """Replace the label's templates, which must all show the same hand."""
        if not isinstance(label, str) or not isinstance(templates, Iterable):
            raise VeingateError("`add` takes a text label and a list of templates.")
        samples = [self._features(template) for template in templates]
        if not 1 <= len(samples) <= MOST_TEMPLATES:
            raise VeingateError(
                f"{label} needs 1 to {MOST_TEMPLATES} templates, and got {len(samples)}."
            )
        if label in self:
            self.remove(label)
        self._index.add(label, samples)
        self._labels.add(label)

    def remove(self, label: str) -> None:
        self._require(label)
        self._index.remove(label)
        self._labels.remove(label)

    def rank(self, template: Template) -> list[Match]:
        """The few nearest labels, best first, however poor their scores."""
        probe = self._features(template)
        scores = self._index.nearest(probe) if self._labels else {}
        return sorted((Match(*each) for each in scores.items()), key=lambda match: -match.score)

    def identify(self, template: Template) -> Match | None:
        """The hand that this is, or None for a stranger's."""
        ranked = self.rank(template)
        return ranked[0] if ranked and ranked[0].score >= self.threshold else None

    def verify(self, label: str, template: Template) -> Match | None:
        """A match if this is the hand that it claims to be."""
        self._require(label)
        score = self._index.score(label, self._features(template))
        return Match(label, score) if score >= self._verify_threshold else None

    def _require(self, label: str) -> None:
        if label not in self:
            raise VeingateError(f"No hand is enrolled as {label!r}.")
