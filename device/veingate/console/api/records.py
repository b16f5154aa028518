"""The site as a whole: its membership list, its log and its backup."""

from datetime import date
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from veingate.console import downloads
from veingate.console.api.caller import Caller, Given
from veingate.site import activity, log, roster, status
from veingate.site.dates import DateOrder

_CSV_BODY = {"required": True, "content": {"text/csv": {"schema": {"type": "string"}}}}

router = APIRouter(tags=["records"])


class Entry(BaseModel, extra="allow"):
    entry: int = Field(description="Grows by one with each entry.")
    time: str
    event: str
    person: str | None = None
    reason: str | None = None
    by: str | None = None


class Day(BaseModel):
    date: date
    entries: int
    refusals: int


class ShouldEnrolAgain(BaseModel):
    id: str
    name: str
    why: str = Field(description="often_refused, older_model or other_camera.")


class Passphrase(Given):
    passphrase: str
    new_passphrase: bool = Field(False, description="Scheduled backups use it from now on.")


async def _content(request: Request, _: Caller) -> bytes:
    return await request.body()


@router.post("/import", openapi_extra={"requestBody": _CSV_BODY})
def import_list(
    caller: Caller,
    content: Annotated[bytes, Depends(_content)],
    apply: Annotated[bool, Query(description="Without it, this is only a preview.")] = False,
    whole_list: Annotated[bool, Query(description="End those on earlier lists only.")] = False,
    mass_removal: Annotated[bool, Query(description="Allow ending over a fifth.")] = False,
    date_order: DateOrder | None = None,
) -> roster.Changes:
    """Takes CSV with a `name` column, all or nothing. It never lifts a ban."""
    site, by, listed = caller.site, caller.by, roster.read(content, date_order)
    if apply:
        return roster.apply(site, listed, by=by, whole_list=whole_list, mass_removal=mass_removal)
    return roster.preview(site, listed, by=by, whole_list=whole_list)


@router.get("/export", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export_list(caller: Caller) -> Response:
    return downloads.people_file(caller.site, by=caller.by)


@router.get("/log", response_model_exclude_unset=True)
def read_log(
    caller: Caller,
    after: Annotated[int | None, Query(ge=0, lt=2**63, description="An `entry`.")] = None,
    person: str | None = None,
    event: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[Entry]:
    """The newest entries, or with `after` the next ones; oldest first either way."""
    last = limit if after is None else None
    found = log.events(caller.site, person=person, event=event, after_id=after, last=last)
    return [Entry(**each) for each in islice(found, limit)]


@router.get("/activity")
def get_activity(caller: Caller, days: Annotated[int, Query(ge=1, le=366)] = 30) -> list[Day]:
    """Entries and refusals, day by day."""
    return [Day(**day._asdict()) for day in activity.daily(caller.site, days)]


@router.get("/enrol-again")
def list_who_should_enrol_again(caller: Caller) -> list[ShouldEnrolAgain]:
    found = status.should_enrol_again(caller.site)
    return [ShouldEnrolAgain(id=person.id, name=person.name, why=why) for person, why in found]


@router.post(
    "/backup",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def download_backup(caller: Caller, given: Passphrase) -> Response:
    """The whole site in one encrypted file, for `veingate restore`."""
    return downloads.backup_file(caller.site, by=caller.by, **given.model_dump())
