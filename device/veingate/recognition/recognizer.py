"""The library's front door: pictures to templates to scores."""

import os
from collections.abc import Sequence

from veingate.arrays import Floats
from veingate.errors import Rejected, VeingateError
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.recognition.cropped import CroppedFinder
from veingate.recognition.gallery import Gallery
from veingate.recognition.images import Picture, grey
from veingate.recognition.methods import Finder, Tracker, finder_for, matcher_for
from veingate.recognition.runtime import Runtime
from veingate.recognition.sighting import Sighting
from veingate.recognition.template import Template


class Recognizer:
    """Runs one model bundle: the shipped one for `modality`, or the folder `model`.

    `cropped` says that the pictures are regions of interest already. `runtime` is "onnxruntime"
    or "litert", and `precision` "int8" or "float32", for every network. `locator` is "hrnet" or
    "contour", for palms. Templates work under every choice of these three.
    """

    def __init__(
        self,
        modality: str = "palm",
        *,
        cropped: bool = False,
        model: str | os.PathLike[str] | Bundle | None = None,
        threads: int = 1,
        runtime: str = "onnxruntime",
        precision: str | None = None,
        locator: str | None = None,
    ) -> None:
        shipped = shipped_path(modality)
        model = shipped if model is None else model
        self.bundle = model if isinstance(model, Bundle) else Bundle.open(model)
        if self.bundle.modality != modality:
            raise VeingateError(
                f"{self.bundle.path} is a {self.bundle.modality} model, not a {modality} one."
            )
        running = Runtime(threads, precision, runtime)
        if cropped and modality == "thermal":
            raise VeingateError("Hand geometry needs the whole hand, so it takes no crops.")
        self._kind = self.bundle.kind
        self._finder: Finder = (
            CroppedFinder(self.bundle) if cropped else finder_for(self.bundle, running, locator)
        )
        self._matcher = matcher_for(self.bundle, running)

    def extract(self, image: Picture) -> Template:
        """Raises `Rejected` when the picture shows no usable hand."""
        return self.describe(self.look(image))

    def look(self, image: Picture, last: Sighting | None = None) -> Sighting:
        """The first half of `extract`: locate, crop and judge. `last` is of the frame before."""
        if last is not None and last.present and isinstance(self._finder, Tracker):
            return self._finder.follow(grey(image), last)
        return self._finder.look(grey(image))

    def describe(self, sighting: Sighting) -> Template:
        """The second half of `extract`."""
        if sighting.reason is not None:
            raise Rejected(sighting.reason)
        return Template(self._kind, self._matcher.describe(sighting))

    def compare(self, template: Template, other: Template) -> float:
        """A symmetric score s: at most about one stranger's sample in 10^s would do as well."""
        return self.bundle.calibration.score(float(self.evidence([template], [other])[0, 0]))

    def evidence(self, rows: Sequence[Template], columns: Sequence[Template]) -> Floats:
        """The matcher's own measure for every pair, which calibration turns into a score."""
        return self._matcher.evidence(*([*map(self._features, each)] for each in (rows, columns)))

    def gallery(self, false_accept: float = 1e-4, tries: int = 1) -> Gallery:
        """`false_accept` is the chance that a stranger gets a match in `tries` searches."""
        return Gallery(self._matcher.index(), self._features, false_accept, tries)

    def load(self, stored: bytes) -> Template:
        """The reverse of `bytes(template)`."""
        template = Template.parse(stored)
        self._features(template)
        return template

    def _features(self, template: Template) -> bytes:
        if not isinstance(template, Template):
            raise VeingateError(f"Expected a template, not {type(template).__name__}.")
        if template.kind != self._kind:
            raise VeingateError(
                f"The template comes from another model bundle ({template.kind}) than "
                f"{self.bundle.path} ({self._kind}). Use that bundle, or enrol the hand again."
            )
        if len(template.features) != self._matcher.feature_bytes:
            raise VeingateError("The template has the wrong length. Enrol the hand again.")
        return template.features
