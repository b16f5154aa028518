"""Open a door with your hand."""

from importlib import import_module
from typing import TYPE_CHECKING

from veingate.errors import Rejected, VeingateError

if TYPE_CHECKING:
    from veingate.recognition.gallery import Gallery, Match
    from veingate.recognition.recognizer import Recognizer
    from veingate.recognition.template import Template

__all__ = ["Gallery", "Match", "Recognizer", "Rejected", "Template", "VeingateError"]

# Loaded on first use: the lock process and most commands need neither NumPy nor a model.
_HOMES = {
    "Gallery": "gallery",
    "Match": "gallery",
    "Recognizer": "recognizer",
    "Template": "template",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'veingate' has no attribute {name!r}")
    return getattr(import_module(f"veingate.recognition.{_HOMES[name]}"), name)
