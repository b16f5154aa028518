"""What all drivers share."""

import importlib
from typing import Any

from veingate.errors import VeingateError


class DeviceError(VeingateError):
    """A device is missing, busy or has stopped working."""


def driver_library(name: str, remedy: str) -> Any:
    """Import a library that exists only on some boards."""
    try:
        return importlib.import_module(name)
    except Exception as error:  # These libraries probe the board at import, and raise anything.
        raise DeviceError(f"Cannot load {name}: {error}. {remedy}") from error
