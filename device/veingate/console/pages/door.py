"""The door now: its state and health, and what its camera sees."""

import secrets
import time
from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from veingate.console import health
from veingate.console.streams import stream
from veingate.console.visit import Administrator
from veingate.errors import VeingateError
from veingate.service.checking.aim_advice import advice
from veingate.service.messages import View
from veingate.service.protocol import Update
from veingate.site import activity, log

RECENT_ENTRIES = 7
PLOTTED_DAYS = 14

router = APIRouter()


@router.get("/")
def overview(visit: Administrator) -> Response:
    return visit.page(
        "overview",
        days=activity.daily(visit.site, PLOTTED_DAYS),
        people=len(visit.site.store.people),
        concerns=health.of_site(visit.site),
        request_id=secrets.token_hex(8),
        **_live(visit),
    )


@router.get("/live/overview")
def live_overview(visit: Administrator) -> Response:
    return visit.page("overview_live", **_live(visit))


@router.post("/unlock")
def unlock(visit: Administrator) -> Response:
    with visit.attempt():
        visit.context.unlocking.unlock(visit.text("request_id"), time.time(), by=visit.by)
        return visit.go("/", "The door was unlocked.")
    return overview(visit)


@router.post("/confirm-clock")
def confirm_clock(visit: Administrator) -> Response:
    with visit.attempt():
        visit.site.confirm_clock(by=visit.by)
        return visit.go("/", "The clock is trusted until the computer restarts.")
    return overview(visit)


@router.get("/camera")
def camera(visit: Administrator) -> Response:
    return visit.page("camera")


@router.get("/live/camera")
async def live_camera(visit: Administrator) -> Response:
    def translate(update: Update) -> dict[str, object]:
        if isinstance(update, View):
            return {"outline": update.outline, "aspect": update.aspect, "advice": advice(update)}
        if visit.context.sessions.find(visit.session.id) is None:
            raise VeingateError("Signed out.")
        return {}

    return stream(visit.context, "camera", translate)


def _live(visit: Administrator) -> dict[str, Any]:
    state = visit.context.door_state()
    return {
        "state": state,
        "troubles": health.of_door(state),
        "today": activity.daily(visit.site, 1)[0],
        "events": list(log.events(visit.site, last=RECENT_ENTRIES))[::-1],
    }
