"""Shows on a terminal that slow work is going on. Quick work shows nothing, and costs no import."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
_QUIET_SECONDS = 0.3


def tracked(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """The items, with a bar once they have taken a moment."""
    remaining, due_at = iter(items), time.monotonic() + _QUIET_SECONDS
    if not _watched():
        yield from remaining
        return
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() > due_at:
            from tqdm import tqdm

            total = len(items) if isinstance(items, Sized) else total
            yield from tqdm(remaining, doing, total, leave=False, initial=done, unit="")


@contextmanager
def waiting(doing: str) -> Iterator[None]:
    """Counts the seconds of one long step that cannot say how far it has got."""
    if not _watched():
        yield
        return
    ended = threading.Event()

    def show() -> None:
        if not ended.wait(_QUIET_SECONDS):
            from tqdm import tqdm

            # The cursor goes back, so that a line of output takes this one's place.
            with tqdm(desc=doing, leave=False, bar_format="{desc}: {elapsed}\r") as clock:
                while not ended.wait(_QUIET_SECONDS):
                    clock.refresh()

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _watched() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()
