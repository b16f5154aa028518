"""Work that may block, kept out of the way of decisions."""

import threading
from collections import deque
from collections.abc import Callable

from veingate.store.files import StoreError

MOST_WAITING = 10_000  # Beyond this, the oldest jobs are dropped.
RETRY_SECONDS = 1.0
CLOSE_SECONDS = 0.5


class Clerk:
    """Does jobs in order. One that the store refuses is kept, and tried again."""

    def __init__(self, *, background: bool) -> None:
        """In a simulation there is no thread: `step` does the jobs."""
        self.troubles: dict[str, str] = {}
        self._jobs: deque[Callable[[], None]] = deque(maxlen=MOST_WAITING)
        self._refused: Callable[[], None] | None = None
        self._retry_at = float("-inf")
        self._wake = threading.Event()
        self._closing = False
        self._thread = threading.Thread(target=self._run, daemon=True) if background else None
        if self._thread:
            self._thread.start()

    def submit(self, job: Callable[[], None]) -> None:
        self._jobs.append(job)

    def step(self, now: float) -> None:
        if self._refused:
            if now < self._retry_at:
                return
            self._retry_at = now + RETRY_SECONDS
        elif not self._jobs:
            return
        if self._thread:
            self._wake.set()
        else:
            self._work()

    def close(self) -> None:
        self._closing = True
        if self._thread:
            self._wake.set()
            self._thread.join(CLOSE_SECONDS)
        else:
            self._work()

    def _run(self) -> None:
        closing = False
        while not closing:
            self._wake.wait()
            self._wake.clear()
            closing = self._closing
            self._work()

    def _work(self) -> None:
        while self._refused or self._jobs:
            job = self._refused or self._jobs.popleft()
            try:
                job()
            except StoreError as error:
                self._refused = job
                if error.reason != "store_busy":
                    self.troubles = {error.reason: str(error)}
                return
            self._refused, self.troubles = None, {}
