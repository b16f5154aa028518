"""Enrolling a hand at the door, and watching it happen."""

from fastapi import APIRouter
from starlette.responses import Response

from veingate.console import enrolling
from veingate.console.notice import notice
from veingate.console.pages.people import Somebody
from veingate.console.visit import Administrator

router = APIRouter()


@router.get("/people/{person_id}/enrol")
def consent_form(visit: Administrator, person: Somebody) -> Response:
    return visit.page("enrol", person=person, notice=notice(visit.site))


@router.post("/people/{person_id}/enrol")
def authorise(visit: Administrator, person: Somebody) -> Response:
    with visit.attempt():
        consent, guardian = visit.ticked("consent"), visit.text("guardian").strip()
        enrolling.authorise(
            visit.context, person.name, by=visit.by, consent=consent, guardian=guardian
        )
        return visit.go("/enrolment")
    return consent_form(visit, person)


@router.get("/enrolment")
def follow(visit: Administrator) -> Response:
    progress = enrolling.progress(visit.context)
    person = visit.site.store.people.named(progress.person or "")
    return visit.page("enrolment", progress=progress, person=person)


@router.post("/enrolment/start")
def start(visit: Administrator) -> Response:
    with visit.attempt():
        visit.context.door.start_enrolment()
        return visit.go("/enrolment")
    return follow(visit)


@router.post("/enrolment/cancel")
def cancel(visit: Administrator) -> Response:
    enrolling.cancel(visit.context, by=visit.by)
    return visit.go("/enrolment")
