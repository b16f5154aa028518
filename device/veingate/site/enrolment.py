"""The rules for enrolling a hand, whether its pictures come from files or from the door."""

from collections.abc import Sequence
from itertools import combinations

from msgspec.structs import replace

from veingate.errors import VeingateError
from veingate.recognition.calibration import threshold
from veingate.site import people
from veingate.site.authorisation import Authorisation
from veingate.site.members import Members, Sample
from veingate.site.site import Site
from veingate.store.credentials import Hand
from veingate.store.keys import new_id
from veingate.store.people import Person

MOST_SAMPLES = 10
MOST_HANDS = 10  # Ten fingers.


class EnrolmentRefused(VeingateError):
    """The hand was not enrolled and nothing was saved. `reason` is a stable code."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def enrol(members: Members, authorisation: Authorisation, samples: Sequence[Sample]) -> Person:
    """Save one hand and record `enrolled`, or record `enrolment_refused` and raise.

    A hand that the person has enrolled before is replaced.
    """
    site = members.site
    try:
        check_consistent(members, samples)
        with site.write():
            return _save(members, authorisation, samples)
    except EnrolmentRefused as refusal:
        person = site.store.people.named(authorisation.name)
        site.record("enrolment_refused", person, by=authorisation.by, reason=refusal.reason)
        raise


def check_sample_count(count: int) -> None:
    if not 0 < count <= MOST_SAMPLES:
        raise VeingateError(f"Give 1 to {MOST_SAMPLES} pictures of one hand, not {count}.")


def check_consistent(members: Members, samples: Sequence[Sample]) -> None:
    """Every sample must be joined to the others by matches that two hands would rarely reach."""
    check_sample_count(len(samples))
    recognizer = members.recognizer
    kind = recognizer.bundle.kind
    _check_model(kind, samples)
    pairs = list(combinations(range(len(samples)), 2))
    shape_only = members.site.modality == "thermal"
    needed = threshold(1e-2, 1) if shape_only else threshold(1e-3, max(len(pairs), 1))
    alike = [
        {a, b} for a, b in pairs if recognizer.compare(samples[a][kind], samples[b][kind]) >= needed
    ]
    joined = {0}
    for _ in samples:
        joined = joined.union(*(pair for pair in alike if pair & joined))
    if apart := sorted(set(range(len(samples))) - joined):
        raise EnrolmentRefused(
            "inconsistent_samples",
            f"Picture {apart[0] + 1} does not match the first. Use the same hand each time, "
            "flat and still, and enrol the other hand separately.",
        )


def _save(members: Members, authorisation: Authorisation, samples: Sequence[Sample]) -> Person:
    site, store = members.site, members.site.store
    kind = site.model_kind
    person = _authorised_person(site, authorisation)
    replaced = _same_hands(members, person, samples)
    _check_model(kind, samples)
    if person and len(store.hands.of(person.id)) - len(replaced) >= MOST_HANDS:
        raise EnrolmentRefused(
            "too_many_hands",
            f"{person.name} has {MOST_HANDS} enrolments. "
            "Clear them with `veingate people remove-hands`.",
        )
    person = person or people.add(site, authorisation.name, by=authorisation.by)
    hand = Hand(new_id(), person.id, kind, site.now().at, site.settings.optics)
    store.hands.add(hand, [bytes(sample[kind]) for sample in samples])
    for old in replaced:
        store.hands.delete(old.id)
    person = replace(person, consent=authorisation.consent)
    store.people.put(person)
    store.models.drop_unused(kind)
    site.record(
        "enrolled",
        person,
        by=authorisation.by,
        samples=len(samples),
        replaced=bool(replaced),
        consent_notice=authorisation.consent.notice,
    )
    return person


def _authorised_person(site: Site, authorisation: Authorisation) -> Person | None:
    """Who the authorisation is for, unless they were banned or erased after it was given."""
    person = site.store.people.named(authorisation.name)
    gone = authorisation.person_id not in (None, person and person.id)
    if gone or (person and person.standing in ("revoked", "suspended")):
        raise EnrolmentRefused(
            "not_authorised", f"{authorisation.name} has been banned or erased in the meantime."
        )
    return person


def _same_hands(members: Members, person: Person | None, samples: Sequence[Sample]) -> set[Hand]:
    """The person's earlier enrolments of this hand. Refuses a hand that is somebody else's."""
    if members.site.modality == "thermal":  # Shapes are too alike to tell.
        return set()
    same = {
        hand
        for sample in samples
        for hand, score in members.nearest(sample)
        if score >= members.threshold
    }
    for hand in same:
        if person is None or hand.person_id != person.id:
            owner = members.site.store.people.get(hand.person_id)
            raise EnrolmentRefused(
                "duplicate_hand",
                f"This hand is already enrolled for {owner and owner.name}. If that is a mistake, "
                "clear it with `veingate people remove-hands`.",
            )
    return same


def _check_model(kind: str, samples: Sequence[Sample]) -> None:
    if any(kind not in sample for sample in samples):
        raise EnrolmentRefused("model_changed", "The site's model has just changed. Start again.")
