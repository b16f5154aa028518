"""The course of an enrolment at the door. The button alone leads nowhere."""

from typing import Literal

PLACEMENTS = 3  # The last must be a fresh match for the others.
MOST_PLACEMENTS = 6
PLACEMENT_GAP_SECONDS = 0.35
PATIENCE_SECONDS = {"idle": float("inf"), "waiting_for_administrator": 15, "enrolling": 45}

Phase = Literal["idle", "waiting_for_administrator", "enrolling"]


class EnrolFlow:
    def __init__(self) -> None:
        self.phase: Phase = "idle"
        self.placements = 0
        self._ends_at = float("inf")

    def enter(self, phase: Phase, now: float) -> None:
        if phase != self.phase:  # Pressing again buys no more time.
            self.phase, self.placements, self._ends_at = phase, 0, now + PATIENCE_SECONDS[phase]

    def lapse(self, now: float) -> str | None:
        """The reason to give up, once this phase has lasted too long."""
        if now < self._ends_at:
            return None
        return "enrolment_timeout" if self.phase == "enrolling" else "not_authorised"


class Placements:
    """Counts a hand as placed again once it has left, or has clearly moved."""

    def __init__(self) -> None:
        self._placed_at = float("-inf")
        self._has_left = True

    def hand_left(self) -> None:
        self._has_left = True

    def take(self, moved: bool, now: float) -> bool:
        """Whether this good frame is a new placement."""
        if not (self._has_left or (moved and now - self._placed_at >= PLACEMENT_GAP_SECONDS)):
            return False
        self._placed_at, self._has_left = now, False
        return True
