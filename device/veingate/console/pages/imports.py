"""Importing the membership list: upload, preview, confirm."""

import secrets
from typing import get_args

from fastapi import APIRouter
from starlette.datastructures import UploadFile
from starlette.responses import Response

from veingate.console.visit import Administrator, AdministratorVisit
from veingate.errors import VeingateError
from veingate.site import roster
from veingate.site.dates import DateOrder

router = APIRouter()


@router.get("/import")
def form(visit: Administrator) -> Response:
    return visit.page("import")


@router.post("/import")
def upload(visit: Administrator) -> Response:
    with visit.attempt():
        file = visit.form.get("file")
        if not isinstance(file, UploadFile) or not file.filename:
            raise VeingateError("Choose a CSV file first.")
        order = next((each for each in get_args(DateOrder) if each == visit.text("order")), None)
        key = secrets.token_hex(8)
        visit.session.previewed = {key: roster.read(file.file.read(), order)}
        return _preview(visit, key)
    return form(visit)


@router.post("/import/confirm")
def confirm(visit: Administrator) -> Response:
    key = visit.text("key")
    if key not in visit.session.previewed:
        visit.error = "That preview is out of date. Choose the file again."
        return form(visit)
    with visit.attempt():
        done = roster.apply(
            visit.site,
            visit.session.previewed[key],
            by=visit.by,
            whole_list=visit.ticked("whole_list"),
            mass_removal=visit.ticked("mass_removal"),
        )
        visit.session.previewed = {}
        counts = f"{len(done.added)} added, {len(done.changed)} changed, {len(done.ended)} ended"
        return visit.go("/people", f"Imported: {counts}.")
    return _preview(visit, key)


def _preview(visit: AdministratorVisit, key: str) -> Response:
    listed, whole_list = visit.session.previewed[key], visit.ticked("whole_list")
    return visit.page(
        "import_preview",
        changes=roster.preview(visit.site, listed, by=visit.by, whole_list=whole_list),
        ignored=listed.ignored_columns,
        whole_list=whole_list,
        key=key,
    )
