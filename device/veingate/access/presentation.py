"""One showing of a hand, which gets at most one decision."""

GONE_SECONDS = 0.5
# Every search is a chance for a stranger, so the threshold is set for this many.
TRIES = 3
TRY_GAP_SECONDS = 0.3  # Neighbouring frames are alike. Spacing the tries gives each a new pose.
PATIENCE_SECONDS = 0.7  # How much longer a further try waits for a hand that is held badly.
HINT_AFTER_SECONDS = 0.4  # A hand on its way in is always badly placed for a moment.
HINT_GAP_SECONDS = 1.5


class Presentation:
    def __init__(self, now: float) -> None:
        self.decided = False
        self.tries = 0
        self.hinted = False
        self._seen_at = now
        self._next_try_at = now
        self._next_hint_at = now + HINT_AFTER_SECONDS
        self._hint: str | None = None

    def see(self, now: float) -> None:
        self._seen_at = now

    def is_over(self, now: float) -> bool:
        return now - self._seen_at >= GONE_SECONDS

    def may_try(self, now: float, *, doubtful: bool = False) -> bool:
        """The first try never waits, since most hands match even when held badly."""
        patience = PATIENCE_SECONDS if doubtful and self.tries else 0
        return not self.decided and now >= self._next_try_at + patience

    def tried(self, matched: bool, now: float) -> None:
        self.tries += 1
        self.decided = matched or self.tries >= TRIES
        self._next_try_at = now + TRY_GAP_SECONDS

    def should_hint(self, reason: str, now: float) -> bool:
        """Whether to tell the person about a poor frame. Advice is neither repeated nor rushed."""
        if self.decided or now < self._next_hint_at or reason == self._hint:
            return False
        self.hinted, self._hint, self._next_hint_at = True, reason, now + HINT_GAP_SECONDS
        return True
