"""Which model bundles a site runs."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from veingate.errors import VeingateError
from veingate.recognition.bundle import MANIFEST, Bundle, shipped_path
from veingate.site.settings import RecognitionSettings
from veingate.site.site import Site
from veingate.store.files import StoreError, locked, private_folder, replacing

if TYPE_CHECKING:
    from veingate.recognition.recognizer import Recognizer


def bundle(site: Site, kind: str | None = None) -> Bundle:
    """The bundle for templates of `kind`; by default, the one for new enrolments.

    A site that chose the shipped bundle follows its upgrades, such as a better locator.
    """
    kind = kind or site.model_kind
    if site.store.state.get("own_model", str) != kind:
        shipped = Bundle.open(shipped_path(site.modality))
        if shipped.kind == kind:
            return shipped
    return Bundle.open(_unpacked(site, kind))


def recognizer(site: Site, kind: str) -> "Recognizer":
    """An older bundle runs on onnxruntime, since it may never have been converted for LiteRT."""
    chosen = site.settings.recognition
    if kind != site.model_kind:
        chosen = msgspec.structs.replace(chosen, runtime="onnxruntime")
    model = bundle(site, kind)
    try:
        return _running(model, chosen)
    except VeingateError as error:
        raise StoreError("model_unusable", str(error)) from error


def use(site: Site, path: Path, *, by: str) -> int:
    """Enrol with another bundle from now on. Returns how many hands still need an older one."""
    new = Bundle.open(path)
    check_modality(new, site.modality)
    _running(new, site.settings.recognition)  # One that cannot load must not reach the door.
    with site.write():
        keep(site, new)
        site.record("model_changed", by=by, kind=new.kind)
        return sum(hand.kind != new.kind for hand in site.store.hands.all())


def keep(site: Site, new: Bundle) -> None:
    site.store.models.put(new.kind, new.files())
    site.store.state.set("model", new.kind)
    shipped = (shipped_path(new.modality) / MANIFEST).read_bytes() == new.file(MANIFEST)
    site.store.state.set("own_model", "" if shipped else new.kind)
    site.store.models.drop_unused(new.kind)
    site.store.state.next_generation()


def check_modality(candidate: Bundle, modality: str) -> None:
    if candidate.modality != modality:
        raise VeingateError(
            f"{candidate.path} is a {candidate.modality} model, but the site is a {modality} "
            f"door. Choose a {modality} model, or make a new site."
        )


def _running(model: Bundle, chosen: RecognitionSettings) -> "Recognizer":
    from veingate.recognition.recognizer import Recognizer

    return Recognizer(model.modality, model=model, **msgspec.structs.asdict(chosen))


def _unpacked(site: Site, kind: str) -> Path:
    files = site.store.models.files(kind)
    name = hashlib.sha256(msgspec.msgpack.encode(files)).hexdigest()[:16]
    folder = site.folder / "models" / name
    for file_name, content in files.items():
        path = folder / Path(file_name).name
        if not path.exists() or path.read_bytes() != content:
            # The door and a command may both get here.
            with locked(private_folder(folder.parent) / "unpacking.lock", patience_s=60):
                private_folder(folder)
                with replacing(path) as file:
                    file.write(content)
    return folder
