"""Which model bundles a site runs."""

import hashlib
from pathlib import Path

import msgspec

from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.site.site import Site
from veingate.store.files import locked, private_folder, replacing


def bundle(site: Site, kind: str | None = None) -> Bundle:
    """The bundle for templates of `kind`; by default, the one for new enrolments.

    A shipped bundle of the same kind is preferred: its locator and calibration may be newer.
    """
    kind = kind or site.model_kind
    shipped = Bundle.open(shipped_path(site.modality))
    return shipped if shipped.kind == kind else Bundle.open(_unpacked(site, kind))


def use(site: Site, path: Path, *, by: str) -> int:
    """Enrol with another bundle from now on. Returns how many hands still need an older one."""
    new = Bundle.open(path)
    check_modality(new, site.modality)
    _try_out(new)
    with site.write():
        keep(site, new)
        site.record("model_changed", by=by, kind=new.kind)
        return sum(hand.kind != new.kind for hand in site.store.hands.all())


def keep(site: Site, new: Bundle) -> None:
    site.store.models.put(new.kind, new.files())
    site.store.state.set("model", new.kind)
    site.store.models.drop_unused(new.kind)
    site.store.state.next_generation()


def check_modality(candidate: Bundle, modality: str) -> None:
    if candidate.modality != modality:
        raise VeingateError(
            f"{candidate.path} is a {candidate.modality} model, but the site is a {modality} "
            f"door. Choose a {modality} model, or make a new site."
        )


def _try_out(candidate: Bundle) -> None:
    """A bundle that cannot load must not reach the running door."""
    from veingate.recognition.recognizer import Recognizer

    Recognizer(candidate.modality, model=candidate.path)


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
