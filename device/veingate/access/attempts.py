"""Limits guessing. Hands and codes each have a limiter of their own."""

FREE_FAILURES = 5
FIRST_PAUSE_SECONDS = 30
LONGEST_PAUSE_SECONDS = 300
FORGET_SECONDS = 3600


class AttemptLimiter:
    def __init__(self, now: float, failures: int = 0, paused: bool = False) -> None:
        """A pause that a restart interrupted begins again: no clock survives a power cut."""
        self.failures = failures
        self.paused = paused
        self._failed_at = now

    def fail(self, now: float) -> None:
        self.failures += 1
        self.paused = self.failures >= FREE_FAILURES
        self._failed_at = now

    def succeed(self) -> None:
        self.failures = 0

    def step(self, now: float) -> None:
        waited = now - self._failed_at
        if self.paused and waited >= self._pause_seconds():
            self.paused = False
        if waited >= FORGET_SECONDS:
            self.failures = 0

    def _pause_seconds(self) -> float:
        doublings = min(max(self.failures - FREE_FAILURES, 0), 10)
        return min(FIRST_PAUSE_SECONDS << doublings, LONGEST_PAUSE_SECONDS)
