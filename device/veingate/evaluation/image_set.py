"""A folder of hands, and their templates."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from veingate.arrays import Image
from veingate.errors import Rejected, VeingateError
from veingate.recognition.images import grey
from veingate.recognition.recognizer import Recognizer
from veingate.recognition.template import Template

_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".tif", ".tiff", ".webp"}


@dataclass(frozen=True)
class Sample:
    path: Path
    template: Template | None
    refusal: str | None  # The gate's reason, where there is no template.

    @property
    def identity(self) -> str:
        """One hand or finger."""
        return self.path.parent.name

    @property
    def person(self) -> str:
        return person_of(self.identity)

    @property
    def sitting(self) -> int:
        named = re.match(r"s(\d+)[_-]", self.path.name, re.IGNORECASE)
        return int(named[1]) if named else 1


def person_of(identity: str) -> str:
    """`012_l` and `012_r` are one person's hands."""
    return re.sub(r"^(\d+)_.*", r"\1", identity)


def list_hands(folder: Path) -> dict[str, list[Path]]:
    """One folder a hand, in the order in which a person would count them."""
    if not folder.is_dir():
        raise VeingateError(f"{folder} is not a folder.")
    paths = [
        path
        for path in folder.glob("*/*")
        if path.suffix.lower() in _SUFFIXES
        and not any(part.startswith((".", "__MACOSX")) for part in path.parts[-2:])
    ]
    hands: dict[str, list[Path]] = {}
    for path in sorted(paths, key=lambda path: (_natural(path.parent.name), _natural(path.name))):
        hands.setdefault(path.parent.name, []).append(path)
    return hands


def list_images(folder: Path) -> list[Path]:
    """Enough of them for genuine pairs and for strangers."""
    hands = list_hands(folder)
    paths = [path for hand in hands.values() for path in hand]
    if len(hands) < 2 or len(paths) == len(hands):
        raise VeingateError(
            f"{folder} has {len(paths)} pictures in {len(hands)} folders. It needs a folder for "
            "each of two or more hands, with two or more pictures of a hand."
        )
    return paths


def extract_all(
    recognizer: Recognizer, paths: list[Path], alter: Callable[[Path, Image], Image] | None = None
) -> list[Sample]:
    """`alter` may spoil each picture first, to measure what that does."""
    samples = []
    for path in tqdm(paths, "describing", unit="image", leave=False, disable=None):
        frame = grey(path)
        try:
            template = recognizer.extract(alter(path, frame) if alter else frame)
            samples.append(Sample(path, template, None))
        except Rejected as refusal:
            samples.append(Sample(path, None, refusal.reason))
    return samples


def by_identity(samples: list[Sample]) -> dict[str, list[Sample]]:
    hands: dict[str, list[Sample]] = {}
    for sample in samples:
        hands.setdefault(sample.identity, []).append(sample)
    return hands


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())
