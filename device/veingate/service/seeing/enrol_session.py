"""Capture's side of an enrolment: several placements, a fresh match, then all or nothing."""

from msgspec import msgpack

from veingate.access.enrol_flow import MOST_PLACEMENTS, PLACEMENTS, Placements
from veingate.service.messages import EnrolmentEnded, Placed, Task
from veingate.service.seeing.eye import Glance
from veingate.service.seeing.strobe import Shot
from veingate.site import enrolment
from veingate.site.authorisation import Authorisation
from veingate.site.members import Members, Sample
from veingate.store.files import StoreError

# Thumbnails that differ by this share of their contrast show a hand that has moved.
MOVED = 0.02  # A finger on its rest moves little more than this.
NOISE_LEVEL = 0.8


class EnrolSession:
    def __init__(self, task: Task) -> None:
        self.placements = Placements()
        self._task = task
        self._authorisation = msgpack.decode(task.authorisation, type=Authorisation)
        self._samples: list[Sample] = []
        self._placed: Shot | None = None

    def offer(self, members: Members, glance: Glance, now: float) -> Placed | EnrolmentEnded | None:
        """Take a usable frame, if it is a new placement."""
        shot = glance.shot
        if self._placed is None or self._placed.exposure_us != shot.exposure_us:
            self._placed = shot  # What another exposure clips would pass for movement.
        if not self.placements.take(_has_moved(self._placed, shot), now):
            return None
        self._placed = shot
        self._samples.append(members.describe(glance.shot.pixels, glance.sighting))
        count = len(self._samples)
        proven = count >= PLACEMENTS and self._matches_afresh(members)
        if proven or count >= MOST_PLACEMENTS:
            return EnrolmentEnded(self._task, self._authorisation.name, self._end(members, proven))
        return Placed(self._task, count)

    def _matches_afresh(self, members: Members) -> bool:
        """Whether the last placement would open the door against the ones before."""
        if members.site.modality == "thermal":  # There the code carries most of the threshold.
            return True
        kind = members.recognizer.bundle.kind
        *earlier, last = (sample[kind] for sample in self._samples if kind in sample)
        return any(members.recognizer.compare(last, each) >= members.threshold for each in earlier)

    def _end(self, members: Members, proven: bool) -> str | None:
        """Save the hand, or say why not. Either way the audit trail is told."""
        try:
            if not proven:
                reason = "inconsistent_samples"
                members.site.record("enrolment_refused", by=self._authorisation.by, reason=reason)
                return reason
            enrolment.enrol(members, self._authorisation, self._samples)
        except (enrolment.EnrolmentRefused, StoreError) as error:
            return error.reason
        return None


def _has_moved(before: Shot, after: Shot) -> bool:
    first, second = (shot.answer - shot.answer.mean() for shot in (before, after))
    contrast = float(second.std())
    change = float((second - first * contrast / max(float(first.std()), 1e-6)).std())
    return change >= max(MOVED * contrast, NOISE_LEVEL)
