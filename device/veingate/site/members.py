"""The enrolled hands, held in memory for searching and kept in step with the store."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from veingate.errors import Rejected
from veingate.recognition.calibration import threshold
from veingate.recognition.recognizer import Recognizer
from veingate.recognition.template import Template
from veingate.site import models
from veingate.site.door_settings import LOOSEST_FALSE_ACCEPT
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
    """For one thread. `tries` is how many frames one presentation may search."""

    def __init__(self, site: Site, *, tries: int = 1, threads: int = 1) -> None:
        self.site = site
        self._tries = tries
        self._threads = threads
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
        return threshold(self.site.settings.door.false_accept, max(len(self), 1) * self._tries)

    def refresh(self) -> None:
        """Take in what changed in the store. Costs one small query if nothing did."""
        store = self.site.store
        with store.db.read():
            generation = store.state.generation
            if generation == self._generation:
                return
            stored = {hand.id: hand for hand in store.hands.all()}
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
            for hand in stored.values():
                if hand.id not in self._hands:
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
        if not score >= self.threshold:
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
        false_accept = self.site.settings.door.false_accept
        if self.site.modality == "thermal":  # Shape is weak evidence, so the code does its share.
            false_accept = min(false_accept / guess_chance, LOOSEST_FALSE_ACCEPT)
        if not best.score >= threshold(false_accept, len(hands) * self._tries):
            return Answer(score=best.score, reason="unknown_hand")
        return Answer(person_id, best.label, best.score)

    def _start(self, kind: str) -> None:
        recognizer = models.recognizer(self.site, kind, self._threads)
        # Thresholds are applied here, where the hands of every describer count together.
        self._galleries[kind] = recognizer.gallery(false_accept=1)
        self._recognizers[kind] = recognizer

    def _load(self, hand: Hand) -> None:
        load = self._recognizers[hand.kind].load
        templates = [load(stored) for stored in self.site.store.hands.templates(hand)]
        self._galleries[hand.kind].add(hand.id, templates)
        self._hands[hand.id] = hand
        self._hands_of[hand.person_id].add(hand)
