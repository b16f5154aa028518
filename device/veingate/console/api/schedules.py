"""Groups and holidays."""

from datetime import date

import msgspec
from fastapi import APIRouter
from pydantic import Field

from veingate.console.api.caller import Caller, Given
from veingate.site import groups
from veingate.site.entry import holidays

router = APIRouter(tags=["schedules"])


class Rules(Given):
    hours: str | None = Field(
        None, description="Null is round the clock.", examples=["mon-fri 08:00-18:00; sat 10-16"]
    )
    open_house: str | None = Field(None, description="When their arrival leaves it unlocked.")
    doors: tuple[str, ...] | None = Field(None, description="Null is every door.")


class Group(Rules):
    name: str


@router.get("/groups")
def list_groups(caller: Caller) -> list[Group]:
    known = caller.site.store.groups.all().values()
    return [Group(**msgspec.structs.asdict(group)) for group in known]


@router.put("/groups/{name:path}")
def set_group(caller: Caller, name: str, rules: Rules) -> Group:
    """Makes a group, or changes the fields that are given."""
    saved = groups.save(caller.site, name, by=caller.by, **rules.model_dump(exclude_unset=True))
    return Group(**msgspec.structs.asdict(saved))


@router.delete("/groups/{name:path}", status_code=204)
def remove_group(caller: Caller, name: str) -> None:
    """Refused while anybody is in it."""
    groups.remove(caller.site, name, by=caller.by)


@router.get("/holidays")
def list_holidays(caller: Caller) -> list[date]:
    return holidays(caller.site)


@router.put("/holidays/{day}", status_code=204)
def add_holiday(caller: Caller, day: date) -> None:
    groups.set_holidays(caller.site, [day], closed=True, by=caller.by)


@router.delete("/holidays/{day}", status_code=204)
def remove_holiday(caller: Caller, day: date) -> None:
    groups.set_holidays(caller.site, [day], closed=False, by=caller.by)
