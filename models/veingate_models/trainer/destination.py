"""Where a bundle is built, and how it takes its place only once it is whole."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from veingate.errors import VeingateError
from veingate.recognition.bundle import MANIFEST, Bundle, shipped_path
from veingate.store.files import flush


def check(out: Path) -> None:
    """`out` may be new, empty, or a bundle and nothing else."""
    if shipped_path("palm").resolve().parent in (out, *out.parents):
        raise VeingateError(f"{out} is among the shipped models. Choose another --out.")
    if os.path.ismount(out) or out == Path.cwd():
        raise VeingateError(f"{out} cannot be replaced as a whole. Name a new folder inside it.")
    if out.exists():
        names = {path.name for path in out.iterdir()} if out.is_dir() else {out.name}
        if foreign := names - (_bundle_files(out) if MANIFEST in names else set()):
            raise VeingateError(
                f"--out {out} would overwrite {min(foreign)}, which is no part of a model bundle. "
                "Choose a new or empty folder."
            )
    for folder in (out, out.parent):
        try:
            nearest = next(each for each in (folder, *folder.parents) if each.exists())
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            message = f"Cannot write to {folder}: {error.strerror}. Choose another --out."
            raise VeingateError(message) from None


def workshop(out: Path, fingerprint: str) -> Path:
    """Beside `out`, so that the bundle can move there in one step."""
    folder = out.with_name(f"{out.name}.training-{fingerprint}")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def deliver(built: Path, out: Path) -> Bundle:
    """`built` lies in the workshop, which is then cleared away."""
    check(out)  # Training takes long enough for somebody to have put things there.
    for path in built.iterdir():
        flush(path)
    earlier = built.with_name("earlier")
    if out.exists():
        shutil.rmtree(earlier, ignore_errors=True)
        out.rename(earlier)
    try:
        built.rename(out)
    except BaseException:
        with suppress(OSError):
            earlier.rename(out)
        raise
    flush(out.parent)
    shutil.rmtree(built.parent)
    return Bundle.open(out)


def _bundle_files(folder: Path) -> set[str]:
    try:
        return set(Bundle.open(folder).files())
    except VeingateError as error:
        message = f"{error} Training will not write over it: delete it, or choose another --out."
        raise VeingateError(message) from None
