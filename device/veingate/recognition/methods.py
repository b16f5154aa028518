"""The two halves of every recognizer, and which code serves which bundle."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, runtime_checkable

from veingate.arrays import Floats, Image
from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import Sighting


class Finder(Protocol):
    """One for each modality: from a frame to a crop."""

    def look(self, frame: Image) -> Sighting: ...


@runtime_checkable
class Tracker(Protocol):
    """A finder that gains from knowing where the hand was in the frame before."""

    def follow(self, frame: Image, last: Sighting) -> Sighting: ...


class Index(Protocol):
    """The enrolled hands, arranged for searching. Scores are calibrated for a whole hand."""

    def add(self, label: str, samples: Sequence[bytes]) -> None:
        """The label is new."""

    def remove(self, label: str) -> None: ...

    def score(self, label: str, probe: bytes) -> float: ...

    def nearest(self, probe: bytes) -> dict[str, float]:
        """The scores of a few labels, the best among them. The index is not empty."""


class Matcher(Protocol):
    """One for each method: from a crop to features, and from features to a score."""

    @property
    def feature_bytes(self) -> int: ...

    def describe(self, sighting: Sighting) -> bytes: ...

    def evidence(self, rows: Sequence[bytes], columns: Sequence[bytes]) -> Floats:
        """For every pair: symmetric, and higher for more alike. Calibration makes it a score."""

    def index(self) -> Index: ...


# Each class takes the bundle and the runtime.
_FINDERS = {
    "palm": "palm.finder.PalmFinder",
    "finger": "finger.finder.FingerFinder",
    "thermal": "thermal.finder.ThermalFinder",
}
_PALM_LOCATORS = {"hrnet": _FINDERS["palm"], "contour": "palm.contour_finder.ContourFinder"}
_MATCHERS = {
    "dense": "dense.matcher.DenseMatcher",
    "unet-eca": "vector.matcher.VectorMatcher",
    "mobilefacenet": "vector.matcher.VectorMatcher",
    "pca-lda": "vector.subspace.SubspaceMatcher",
    "ensemble": "vector.ensemble.EnsembleMatcher",
    "enn": "thermal.matcher.EnnMatcher",
}


def finder_for(bundle: Bundle, runtime: Runtime, locator: str | None = None) -> Finder:
    """`locator` finds palms instead of the one that the bundle names."""
    if locator is not None and (bundle.modality != "palm" or locator not in [*_PALM_LOCATORS]):
        raise VeingateError(
            f"A {bundle.modality} model has no locator {locator!r}. "
            f"Palms can choose between {' and '.join(_PALM_LOCATORS)}."
        )
    finders = _FINDERS | {"palm": _PALM_LOCATORS[locator or bundle.manifest.locator]}
    finder: Finder = _named(finders, bundle.modality, bundle)(bundle, runtime)
    return finder


def matcher_for(bundle: Bundle, runtime: Runtime) -> Matcher:
    matcher: Matcher = _named(_MATCHERS, bundle.manifest.method, bundle)(bundle, runtime)
    return matcher


def _named(classes: dict[str, str], key: str, bundle: Bundle) -> type:
    if key not in classes:
        raise VeingateError(f"{bundle.path} needs {key!r}, which this veingate lacks. Upgrade it.")
    module, _, name = classes[key].rpartition(".")
    found: type = getattr(import_module(f"veingate.recognition.{module}"), name)
    return found
