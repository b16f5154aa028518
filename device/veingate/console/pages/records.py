"""What has happened: the log, the plot, and backups."""

from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import Response

from veingate.console import downloads
from veingate.console.visit import Administrator
from veingate.site import activity, backup, log, status

PAGE_SIZE = 50
PLOTTED_DAYS = 30

router = APIRouter()


@router.get("/log")
def show_log(
    visit: Administrator,
    event: str = "",
    person: str = "",
    before: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
) -> Response:
    events = []
    with visit.attempt():
        filters = {"event": event or None, "before_id": before, "last": PAGE_SIZE + 1}
        events = list(log.events(visit.site, person=person.strip() or None, **filters))[::-1]
    return visit.page(
        "log",
        events=events[:PAGE_SIZE],
        more=len(events) > PAGE_SIZE,
        event=event,
        person=person,
        before=before,
    )


@router.get("/activity")
def show_activity(visit: Administrator) -> Response:
    again = status.should_enrol_again(visit.site)
    return visit.page(
        "activity",
        days=activity.daily(visit.site, PLOTTED_DAYS),
        again=sorted(again, key=lambda pair: pair[1] != "often_refused")[:PAGE_SIZE],
        again_count=len(again),
    )


@router.get("/backup")
def show_backups(visit: Administrator) -> Response:
    return visit.page("backup", taken=backup.taken(visit.site)[::-1][:PAGE_SIZE])


@router.post("/backup")
def download_backup(visit: Administrator) -> Response:
    with visit.attempt():
        passphrase, new = visit.repeated("passphrase"), visit.ticked("new_passphrase")
        return downloads.backup_file(visit.site, passphrase, by=visit.by, new_passphrase=new)
    return show_backups(visit)
