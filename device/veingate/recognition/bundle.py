"""A model bundle: a flat folder of networks, and `bundle.json`, which says how to use them."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from veingate.errors import VeingateError
from veingate.recognition.calibration import Calibration

MODALITIES = ("palm", "finger", "thermal")
MANIFEST = "bundle.json"
_FileName = Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*\Z")]
_Cells = Annotated[int, msgspec.Meta(ge=1, le=32)]
_Side = Annotated[int, msgspec.Meta(ge=1, le=1024)]


class Crop(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Lengths are in spans: between a palm's outer finger valleys, or across a finger."""

    shape: tuple[_Side, _Side]  # Rows and columns.
    spans: float  # Its width.
    drop: float = 0.0  # From a palm's valleys to the crop's centre.
    reversible: bool = False  # Either end may be up, as with a finger.


class Search(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How far the dense matcher looks. Pairs are down and across, in cells."""

    reach: tuple[_Cells, _Cells] = (8, 8)  # Of any block, slip included.
    slip: _Cells = 3  # Of a block from the shift that all share.
    coarse_reach: tuple[_Cells, _Cells] = (2, 2)  # Of the shortlist, in its own larger cells.
    usual_chance: float = 0.048  # The mean size of strangers' agreement, over that reach.
    mark_peaks: tuple[float, float] = (0.9, 1.4)  # See `window_print.explained`.
    faint_marks: float = 0.0  # The likeness that marks may add without showing such a peak.


class Manifest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1]
    modality: Literal["palm", "finger", "thermal"]
    method: str  # Names the describer and matcher.
    crop: Crop
    calibration: Calibration
    search: Search = Search()
    locator: Literal["hrnet", "contour"] = "hrnet"  # What finds a palm in a frame.
    vector_length: Annotated[int, msgspec.Meta(ge=0, le=65536)] = 0  # Of a describer's one vector.
    sha256: dict[_FileName, str] = {}  # Of every other file.


@dataclass(frozen=True)
class Bundle:
    path: Path
    manifest: Manifest
    _contents: dict[str, bytes]

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Bundle":
        path = Path(path)
        try:
            contents = {MANIFEST: (path / MANIFEST).read_bytes()}
            manifest = msgspec.json.decode(contents[MANIFEST], type=Manifest)
            contents |= {name: (path / name).read_bytes() for name in manifest.sha256}
        except OSError as error:
            raise VeingateError(
                f"{path} is not a whole model bundle: {error.filename}: {error.strerror}."
            ) from None
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise VeingateError(f"{path / MANIFEST} is damaged: {error}.") from None
        for name, digest in manifest.sha256.items():
            if hashlib.sha256(contents[name]).hexdigest() != digest:
                raise VeingateError(f"{path / name} is damaged. Copy the bundle again.")
        return cls(path, manifest, contents)

    @classmethod
    def write(cls, path: Path, manifest: Manifest, files: dict[str, bytes]) -> "Bundle":
        """Fills in the manifest's checksums."""
        digests = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
        encoded = msgspec.json.encode(msgspec.structs.replace(manifest, sha256=digests))
        path.mkdir(parents=True, exist_ok=True)
        for name, content in {**files, MANIFEST: msgspec.json.format(encoded) + b"\n"}.items():
            (path / name).write_bytes(content)
        return cls.open(path)

    def rewrite(
        self, path: Path, manifest: Manifest | None = None, files: dict[str, bytes] | None = None
    ) -> "Bundle":
        """Write this bundle with another manifest, or with some files replaced."""
        kept = {name: self.file(name) for name in self.manifest.sha256}
        return self.write(path, manifest or self.manifest, kept | (files or {}))

    @property
    def modality(self) -> str:
        return self.manifest.modality

    @property
    def calibration(self) -> Calibration:
        return self.manifest.calibration

    @property
    def kind(self) -> str:
        """Names what a template depends on. The locator and the calibration are left out."""
        about = self.manifest
        # Other precisions and runtimes are made from the float network, and agree with it.
        describer = about.sha256.get("describer.float32.onnx")
        parts = msgspec.json.encode([about.modality, about.method, about.crop, describer])
        return hashlib.sha256(parts).hexdigest()[:16]

    def files(self) -> dict[str, bytes]:
        return dict(self._contents)

    def file(self, name: str) -> bytes:
        if name not in self._contents:
            raise VeingateError(f"The model bundle {self.path} has no {name}.")
        return self._contents[name]

    def network(self, role: str, precision: str) -> bytes:
        return self.file(f"{role}.{precision}.onnx")


def shipped_path(modality: str) -> Path:
    if modality not in MODALITIES:
        raise VeingateError(f"Unknown modality {modality!r}. Use one of {', '.join(MODALITIES)}.")
    return Path(__file__).parent.parent / "weights" / modality
