"""Groups, their hours, and holidays."""

from fastapi import APIRouter
from starlette.responses import Response

from veingate.console.visit import Administrator
from veingate.errors import VeingateError
from veingate.site import groups
from veingate.site.entry import holidays
from veingate.store.people import name_key

router = APIRouter(prefix="/schedules")


@router.get("")
def show(visit: Administrator, edit: str = "") -> Response:
    known = visit.site.store.groups.all()
    return visit.page(
        "schedules",
        groups=known.values(),
        edited=known.get(name_key(edit or visit.text("edit"))),
        holidays=holidays(visit.site),
    )


@router.post("/group")
def save_group(visit: Administrator) -> Response:
    with visit.attempt():
        name = visit.text("edit") or visit.text("name")
        if not visit.text("edit") and name_key(name) in visit.site.store.groups.all():
            raise VeingateError(f"There is already a group {name!r}. Use its Edit button.")
        rules = {rule: visit.text(rule).strip() or None for rule in ("hours", "open_house")}
        group = groups.save(visit.site, name, by=visit.by, **rules)
        return visit.go("/schedules", f"Saved {group.name}.")
    return show(visit)


@router.post("/remove-group")
def remove_group(visit: Administrator) -> Response:
    with visit.attempt():
        groups.remove(visit.site, visit.text("name"), by=visit.by)
        return visit.go("/schedules", "The group is removed.")
    return show(visit)


@router.post("/holiday")
def set_holiday(visit: Administrator) -> Response:
    with visit.attempt():
        if (day := visit.day("day")) is None:
            raise VeingateError("Choose the day.")
        groups.set_holidays(visit.site, [day], closed=not visit.ticked("remove"), by=visit.by)
        return visit.go("/schedules", "The holidays are saved.")
    return show(visit)
