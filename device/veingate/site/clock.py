"""The wall clock that a site is given."""

import time
from pathlib import Path
from typing import Protocol


class Clock(Protocol):
    def now(self) -> float:
        """Unix seconds, right or wrong."""

    def confirmed(self) -> bool:
        """Whether a time server has set the clock since the computer started."""


class SystemClock:
    def now(self) -> float:
        return time.time()

    def confirmed(self) -> bool:
        # Without systemd this is a laptop or a container, whose host looks after the time.
        systemd = Path("/run/systemd")
        return (systemd / "timesync/synchronized").exists() or not (systemd / "system").exists()
