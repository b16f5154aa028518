"""The running door."""

from contextlib import closing
from typing import Literal

from fastapi import APIRouter, HTTPException
from pydantic import AwareDatetime, BaseModel, Field

from veingate.console import enrolling, health
from veingate.console.api.caller import Caller, Given
from veingate.service.checking.aim_advice import advice
from veingate.service.messages import View
from veingate.service.protocol import Mode
from veingate.service.reasons import Kind

_UPDATES_BEFORE_GIVING_UP = 5

router = APIRouter(tags=["door"])


class Trouble(BaseModel, from_attributes=True):
    kind: Kind
    reason: str
    remedy: str


class Door(BaseModel):
    name: str
    mode: Mode | Literal["stopped"]
    locked: bool | None = Field(description="Null when unknown, as it is while stopped.")
    door_open: bool | None = Field(description="Null without a door contact.")
    troubles: list[Trouble]


class Unlock(Given):
    id: str = Field(min_length=1, max_length=100, description="New for each request.")
    time: AwareDatetime = Field(description="When it was sent. It lapses after 10 s.")


@router.get("/door")
def get_door(caller: Caller) -> Door:
    """The door's state, and whatever needs attention."""
    state = caller.context.door_state()
    troubles = health.of_door(state) + health.of_site(caller.site)
    return Door(
        name=caller.site.settings.name,
        mode=state.mode if state else "stopped",
        locked=state.locked if state else None,
        door_open=state.door_open if state else None,
        troubles=[Trouble.model_validate(each) for each in troubles],
    )


@router.post("/door/unlock", status_code=204)
def unlock(caller: Caller, request: Unlock) -> None:
    """One ordinary pulse. Refused unless `remote_unlock = true` under [door]."""
    caller.context.unlocking.unlock(request.id, request.time.timestamp(), by=caller.by)


@router.get("/door/aim")
def aim(caller: Caller) -> dict[str, str]:
    """For each thing that an installer can change, "good" or what to do about it."""
    with closing(caller.context.door.follow(views=True)) as updates:
        for _ in range(_UPDATES_BEFORE_GIVING_UP):
            if isinstance(update := next(updates), View):
                return advice(update)
    raise HTTPException(409, "The camera sends no pictures. See /api/door.")


@router.get("/enrolment")
def get_enrolment(caller: Caller) -> enrolling.Progress:
    """How the enrolment that was authorised last is going."""
    return enrolling.progress(caller.context)


@router.post("/enrolment/start", status_code=204)
def start_enrolment(caller: Caller) -> None:
    """Start a waiting enrolment, as the kiosk or the enrol button would."""
    caller.context.door.start_enrolment()


@router.delete("/enrolment", status_code=204)
def cancel_enrolment(caller: Caller) -> None:
    enrolling.cancel(caller.context, by=caller.by)
