"""What a method declares, what it is given, and what it hands back."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from veingate.recognition.bundle import Bundle, Crop, Manifest, shipped_path
from veingate.recognition.calibration import Calibration
from veingate.recognition.recognizer import Recognizer
from veingate_models.trainer.hands import Hand

_REFUSES_ALL = Calibration((1e6, 2e6), (0, 1), 0, 0)


@dataclass(frozen=True)
class Job:
    manifest: Manifest
    hands: list[Hand]  # To learn from.
    kept_back: list[Hand]  # Other people, to calibrate on. No weights may learn from them.
    workshop: Path  # For checkpoints. Only a job with the same pictures and settings finds them.
    seed: int = 0
    epochs: int | None = None

    def steps(self, batch: int, usual: int) -> int:
        """The length that was asked for, or else the usual one whatever the number of pictures."""
        return math.ceil(self.epochs * self.pictures / batch) if self.epochs else usual

    @property
    def pictures(self) -> int:
        return sum(len(hand.sightings) for hand in self.hands)

    def try_out(self, fitted: "Fitted", precision: str | None = None) -> Recognizer:
        """What a door would make of these files. It is for sightings, and locates nothing."""
        bundle = Bundle.write(self.workshop / "trial", fitted.manifest, fitted.files)
        return Recognizer(
            bundle.modality, cropped=bundle.modality != "thermal", model=bundle, precision=precision
        )


@dataclass(frozen=True)
class Fitted:
    manifest: Manifest
    files: dict[str, bytes]
    facts: Mapping[str, object] = field(default_factory=dict)  # For the report.
    calibrated: bool = False  # True if the method has put its own calibration in the manifest.


@dataclass(frozen=True)
class Method:
    name: str
    fit: Callable[[Job], Fitted]
    crops: Mapping[str, Crop | None]  # By modality, the usual one first. None is the shipped crop.
    least_pictures: int = 2  # Of each hand.
    by_contour: bool = False  # Palms are located by their contour, not by the network.

    def manifest(self, modality: str) -> Manifest:
        """That of a bundle that has learned nothing yet."""
        shipped = Bundle.open(shipped_path(modality)).manifest
        return replace(
            shipped,
            method=self.name,
            crop=self.crops[modality] or shipped.crop,
            calibration=_REFUSES_ALL,
            locator="contour" if self.by_contour and modality == "palm" else "hrnet",
            sha256={},
        )
