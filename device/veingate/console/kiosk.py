"""The screen beside the door. It can do only what the keypad and the enrol button can."""

from functools import partial
from ipaddress import ip_address
from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Request
from starlette.responses import Response

from veingate.console import enrolling, screen
from veingate.console.context import Shared
from veingate.console.guard import LOOPBACK_NAMES, hostname
from veingate.console.streams import stream
from veingate.console.visit import Anybody
from veingate.site.codes import LONGEST

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip", "via")


async def _this_computer_only(request: Request) -> None:
    """It has no sign-in, yet names whoever enters and takes codes."""
    if not (
        request.client
        and ip_address(request.client.host).is_loopback
        and hostname(request.headers) in LOOPBACK_NAMES
        and not any(name in request.headers for name in _PROXY_HEADERS)
    ):
        raise HTTPException(403, "The kiosk opens only on the door's own computer, at localhost.")


router = APIRouter(prefix="/kiosk", dependencies=[Depends(_this_computer_only)])


@router.get("")
def page(visit: Anybody) -> Response:
    return visit.page("kiosk", longest_code=LONGEST)


@router.get("/stream")
async def follow(context: Shared) -> Response:
    return stream(context, enrolling.KIOSK, partial(screen.translate, context.site))


@router.post("/code", status_code=204)
def type_code(
    context: Shared, code: Annotated[str, Body(embed=True, min_length=1, max_length=LONGEST)]
) -> None:
    context.door.type_code(code)


@router.post("/agree", status_code=204)
def agree(context: Shared) -> None:
    """The door refuses unless an administrator has just authorised an enrolment."""
    context.door.start_enrolment()


@router.post("/decline", status_code=204)
def decline(context: Shared) -> None:
    enrolling.cancel(context, by=None)
