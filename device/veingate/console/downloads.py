"""Files to save: a backup, the membership list, and one person's records."""

import io
import os
import shutil
from collections.abc import Iterator
from typing import BinaryIO

import msgspec
from starlette.responses import Response, StreamingResponse

from veingate.errors import VeingateError
from veingate.site import backup, privacy, roster
from veingate.site.site import Site
from veingate.site.spreadsheet import write_sheet
from veingate.store.archive import CHUNK_BYTES
from veingate.store.files import private_folder
from veingate.store.keys import new_id
from veingate.store.people import Person

_FOLDER = "downloaded"


def clear_leftovers(site: Site) -> None:
    """Of a backup that was being written when the console was killed."""
    shutil.rmtree(site.folder / _FOLDER, ignore_errors=True)


def backup_file(site: Site, passphrase: str, *, by: str, new_passphrase: bool) -> Response:
    # A slip of the finger would otherwise lock every later scheduled backup.
    if not new_passphrase and backup.would_change_passphrase(site, passphrase):
        raise VeingateError(
            "This is not the passphrase of the earlier backups. "
            "Type that one, or say that this is a new passphrase."
        )
    name = f"veingate-{site.local(site.now().at):%Y-%m-%d}-{new_id()[:6]}.backup"
    path = private_folder(site.folder / _FOLDER) / name
    try:
        backup.take(site, path, passphrase, by=by)
        file = path.open("rb")
    finally:
        path.unlink(missing_ok=True)  # Retention would never reach a copy left here.
    headers = _attachment(name) | {"Content-Length": str(os.fstat(file.fileno()).st_size)}
    return StreamingResponse(_chunks(file), 200, headers, "application/octet-stream")


def people_file(site: Site, *, by: str) -> Response:
    text = io.StringIO()
    write_sheet(text, roster.export(site))
    site.record("people_exported", by=by)
    return Response(text.getvalue().encode("utf-8-sig"), 200, _attachment("people.csv"), "text/csv")


def records_file(site: Site, person: Person, *, by: str) -> Response:
    held = msgspec.json.format(msgspec.json.encode(privacy.records(site, person.name)))
    site.record("records_exported", person, by=by)
    return Response(held, 200, _attachment("records.json"), "application/json")


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
