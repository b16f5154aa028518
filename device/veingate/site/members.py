"""The enrolled hands, held in memory for searching and kept in step with the store."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from veingate.errors import Rejected
from veingate.progress import tracked
from veingate.recognition.recognizer import Recognizer
from veingate.recognition.template import Template
from veingate.site import models, thresholds
from veingate.site.site import Site
from veingate.store.credentials import Hand

if TYPE_CHECKING:
    from veingate.arrays import Image
    from veingate.recognition.gallery import Gallery
    from veingate.recognition.sighting import Sighting

CLEAR_LEAD = 1.0  # The next person must be ten times less remarkable a match.

Sample = dict[str, Template]  # One picture, as each describer in use sees it, by kind.


@dataclass(frozen=True)
class Answer:
    """Whose hand this is. A match is not a grant: ask `entry.decide`."""

    person_id: str | None = None
    hand_id: str | None = None
    score: float | None = None  # Of the nearest hand, even a stranger's. Never show it at the door.
    reason: str | None = None  # "unknown_hand" or "ambiguous_hand" when there is no person.


class Members:
    """For one thread. `tries` is how many frames one presentation may search.

    With `only`, a person's id, nobody else is loaded: that serves `verify` alone.
    """

    def __init__(self, site: Site, *, tries: int = 1, only: str | None = None) -> None:
        self.site = site
        self._tries = tries
        self._only = only
        self._generation: int | None = None
        self._recognizers: dict[str, Recognizer] = {}
        self._galleries: dict[str, Gallery] = {}
        self._hands: dict[str, Hand] = {}
        self._hands_of: defaultdict[str, set[Hand]] = defaultdict(set)
        self.refresh()

    def __len__(self) -> int:
        return len(self._hands)

    @property
    def recognizer(self) -> Recognizer:
        """The one for new enrolments. Use it to look at frames."""
        return self._recognizers[self._kind]

    @property
    def threshold(self) -> float:
        """The score that picks one person out of everybody."""
        return thresholds.to_identify(self.site, max(len(self), 1) * self._tries)

    def refresh(self) -> None:
        """Take in what changed in the store. Costs one small query if nothing did."""
        store = self.site.store
        with store.db.read():
            generation = store.state.generation
            if generation == self._generation:
                return
            hands = store.hands.of(self._only) if self._only else store.hands.all()
            stored = {hand.id: hand for hand in hands}
            current = self.site.model_kind
            kinds = {current, *(hand.kind for hand in stored.values())}
            for hand_id in self._hands.keys() - stored.keys():
                hand = self._hands.pop(hand_id)
                self._galleries[hand.kind].remove(hand_id)
                self._hands_of[hand.person_id].remove(hand)
            for kind in kinds - self._recognizers.keys():
                self._start(kind)
            self._kind = current
            for kind in self._recognizers.keys() - kinds:
                del self._recognizers[kind], self._galleries[kind]
            for hand in tracked([h for h in hands if h.id not in self._hands], "loading hands"):
                self._load(hand)
        self._generation = generation

    def describe(self, frame: Image, sighting: Sighting | None = None) -> Sample:
        """Raises `Rejected`. Pass what `recognizer.look` saw, if it has looked already."""
        current = self.recognizer
        sample = {self._kind: current.describe(sighting or current.look(frame))}
        for kind in self._recognizers.keys() - {self._kind}:
            try:
                sample[kind] = self._recognizers[kind].extract(frame)
            except Rejected:
                continue  # The older model's members get another chance with the next frame.
        return sample

    def nearest(self, sample: Sample) -> list[tuple[Hand, float]]:
        """The few nearest hands with their scores, best first, whatever the threshold."""
        self.refresh()
        found = [
            (self._hands[match.label], match.score)
            for kind in sample.keys() & self._galleries.keys()
            for match in self._galleries[kind].rank(sample[kind])
        ]
        return sorted(found, key=lambda pair: pair[1], reverse=True)

    def identify(self, sample: Sample) -> Answer:
        nearest = self.nearest(sample)
        if not nearest:
            return Answer(reason="unknown_hand")
        hand, score = nearest[0]
        if not self._reaches(hand, score, self.threshold):
            return Answer(score=score, reason="unknown_hand")
        if any(h.person_id != hand.person_id and score - s < CLEAR_LEAD for h, s in nearest):
            return Answer(score=score, reason="ambiguous_hand")
        return Answer(hand.person_id, hand.id, score)

    def verify(self, person_id: str, sample: Sample, guess_chance: float = 1.0) -> Answer:
        """Check a claim. `guess_chance` is that of the code that made it."""
        self.refresh()
        hands = self._hands_of.get(person_id, set())
        matches = [
            self._galleries[hand.kind].verify(hand.id, sample[hand.kind])
            for hand in hands
            if hand.kind in sample
        ]
        best = max(filter(None, matches), key=lambda match: match.score, default=None)
        if best is None:
            return Answer(reason="unknown_hand")
        needed = thresholds.to_verify(self.site, len(hands) * self._tries, guess_chance)
        if not self._reaches(self._hands[best.label], best.score, needed):
            return Answer(score=best.score, reason="unknown_hand")
        return Answer(person_id, best.label, best.score)

    def _reaches(self, hand: Hand, score: float, needed: float) -> bool:
        calibration = self._recognizers[hand.kind].bundle.calibration
        return score >= thresholds.with_margin(needed, calibration)

    def _start(self, kind: str) -> None:
        recognizer = models.recognizer(self.site, kind)
        # Thresholds are applied here, where the hands of every describer count together.
        self._galleries[kind] = recognizer.gallery(false_accept=1)
        self._recognizers[kind] = recognizer

    def _load(self, hand: Hand) -> None:
        load = self._recognizers[hand.kind].load
        templates = [load(stored) for stored in self.site.store.hands.templates(hand)]
        self._galleries[hand.kind].add(hand.id, templates)
        self._hands[hand.id] = hand
        self._hands_of[hand.person_id].add(hand)
