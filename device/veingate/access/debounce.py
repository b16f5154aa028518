"""Turns a bouncing contact into a steady one."""

STEADY_SECONDS = 0.03  # Longer than contact bounce, shorter than the quickest press.


class Debounced:
    def __init__(self, on: bool) -> None:
        self.on = on
        self._differs_since: float | None = None

    def update(self, raw: bool, now: float) -> bool:
        """Take a reading, and say whether the contact has just come on."""
        if raw == self.on:
            self._differs_since = None
        elif self._differs_since is None:
            self._differs_since = now
        elif now - self._differs_since >= STEADY_SECONDS:
            self.on, self._differs_since = raw, None
            return raw
        return False
