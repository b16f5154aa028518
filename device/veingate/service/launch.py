"""What it takes to start a door, and the check that nothing is missing."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from veingate.errors import VeingateError
from veingate.site.settings import SETTINGS_FILE, Settings

LAUNCH_VARIABLE = "VEINGATE_LAUNCH"
THERMAL_DRIVERS = ("senxor", "lepton", "infiray")


class Launch(Struct, frozen=True):
    """Handed to each process, so that one which restarts never reads a half-edited file."""

    folder: str
    settings: Settings
    as_json: bool
    part: str = ""
    links: tuple[int, ...] = ()
    beat: int = -1


def check_complete(settings: Settings, folder: Path) -> None:
    wiring, driver = settings.wiring, settings.camera.driver
    unlit = wiring.led_850 is None and wiring.led_940 is None and driver not in THERMAL_DRIVERS
    missing = {
        "`relay` under [wiring]": wiring.relay is None,
        "`driver` under [camera]": driver is None,
        "`led_850` or `led_940` under [wiring]": unlit,
    }
    if keys := [key for key, absent in missing.items() if absent]:
        raise VeingateError(
            f"{folder / SETTINGS_FILE} lacks {', '.join(keys)}. Fill in the hardware as in "
            "docs/install.md, or try the site without any: `veingate simulate`."
        )


@contextmanager
def only_door(folder: Path) -> Iterator[None]:
    """Two doors on one site would fight over its pins and its socket."""
    descriptor = os.open(folder, os.O_RDONLY)  # The folder itself, which a full disk still has.
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise VeingateError(
                f"A door is already running at {folder}. Stop it first: `systemctl stop veingate`."
            ) from None
        yield
    finally:
        os.close(descriptor)
