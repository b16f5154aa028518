"""Finding people, and everything that can be done to one."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query
from starlette.responses import Response

from veingate.console import downloads, words
from veingate.console.context import Shared
from veingate.console.visit import Administrator, AdministratorVisit
from veingate.site import codes, log, people, privacy
from veingate.site.backup import Taken, kept_until
from veingate.store.people import Person

PAGE_SIZE = 50
RECENT_ENTRIES = 10

router = APIRouter()


def _person(person_id: str, context: Shared, _: Administrator) -> Person:
    if (person := context.site.store.people.get(person_id)) is None:
        raise HTTPException(404, "There is no such person. They may have been erased.")
    return person


Somebody = Annotated[Person, Depends(_person)]


@router.get("/people")
def search(
    visit: Administrator, q: str = "", page: Annotated[int, Query(ge=1, le=10**6)] = 1
) -> Response:
    found = people.listing(visit.site, q, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    return visit.page(
        "people",
        found=found[:PAGE_SIZE],
        more=len(found) > PAGE_SIZE,
        total=len(visit.site.store.people),
        q=q,
        page=page,
    )


@router.get("/people.csv")
def export(visit: Administrator) -> Response:
    return downloads.people_file(visit.site, by=visit.by)


@router.get("/people/new")
def new(visit: Administrator) -> Response:
    return visit.page("person_new", blank=Person("", "", 0))


@router.post("/people/new")
def add(visit: Administrator) -> Response:
    with visit.attempt():
        terms = _changed_terms(visit, Person("", "", 0))
        person = people.add(visit.site, visit.text("name"), by=visit.by, **terms)
        return visit.go(f"/people/{person.id}", f"{person.name} is added. Now give them a way in.")
    return new(visit)


@router.get("/people/{person_id}")
def show(visit: Administrator, person: Somebody) -> Response:
    site = visit.site
    return visit.page(
        "person",
        person=person,
        listed=people.listed(site, person),
        shortest_alone=codes.shortest_alone(site),
        events=list(log.events(site, person=person.name, last=RECENT_ENTRIES))[::-1],
    )


@router.get("/people/{person_id}/records")
def records(visit: Administrator, person: Somebody) -> Response:
    return downloads.records_file(visit.site, person, by=visit.by)


@router.post("/people/{person_id}/terms")
def change(visit: Administrator, person: Somebody) -> Response:
    with visit.attempt(), visit.site.write():
        people.change(visit.site, person.name, by=visit.by, **_changed_terms(visit, person))
        if visit.text("name") != person.name:
            people.rename(visit.site, person.name, visit.text("name"), by=visit.by)
        return visit.go(f"/people/{person.id}", "Saved.")
    return show(visit, person)


@router.post("/people/{person_id}/code")
def give_code(visit: Administrator, person: Somebody) -> Response:
    with visit.attempt():
        alone = codes.give(visit.site, person.name, visit.text("code"), by=visit.by)
        works = "opens the door alone" if alone else "is short, so it needs their hand as well"
        return visit.go(f"/people/{person.id}", f"The new code {works}.")
    return show(visit, person)


@router.post("/people/{person_id}/standing/{act}")
def set_standing(
    visit: Administrator, person: Somebody, act: Literal["suspend", "revoke", "reinstate"]
) -> Response:
    do = {"suspend": people.suspend, "revoke": people.revoke, "reinstate": people.reinstate}[act]
    changed = do(visit.site, person.name, by=visit.by)
    return visit.go(f"/people/{person.id}", f"{changed.name} is {changed.standing}.")


Deletable = Literal["codes", "hands", "person"]


@router.get("/people/{person_id}/delete/{what}")
def ask_before_deleting(visit: Administrator, person: Somebody, what: Deletable) -> Response:
    return visit.page("person_delete", person=person, what=what)


@router.post("/people/{person_id}/delete/{what}")
def delete(visit: Administrator, person: Somebody, what: Deletable) -> Response:
    site, back = visit.site, f"/people/{person.id}"
    if what == "codes":
        codes.remove_all(site, person.name, by=visit.by)
        return visit.go(back, "Their codes no longer work.")
    if what == "hands":
        backups = privacy.remove_hands(site, person.name, by=visit.by)
        return visit.go(back, f"Their hands are deleted. {_still_held(visit, backups)}")
    backups = privacy.erase(site, person.name, by=visit.by)
    return visit.go("/people", f"The person is erased. {_still_held(visit, backups)}")


def _changed_terms(visit: AdministratorVisit, person: Person) -> dict[str, Any]:
    terms = {
        "starts": visit.day("starts"),
        "until": visit.day("until"),
        "groups": tuple(sorted(visit.texts("groups"))),
        "administrator": visit.ticked("administrator"),
        "extra_time": visit.ticked("extra_time"),
    }
    return {name: value for name, value in terms.items() if value != getattr(person, name)}


def _still_held(visit: AdministratorVisit, backups: list[Taken]) -> str:
    if not backups:
        return "No backup holds a copy."
    site, said = visit.site, []
    if ends := [end for taken in backups if (end := kept_until(site, taken))]:
        said.append(f"Scheduled backups hold a copy until {words.day(site.local(max(ends)))}.")
    if by_hand := len(backups) - len(ends):
        said.append(f"A copy stays in {words.counted(by_hand, 'backup')} taken by hand.")
    return " ".join(said)
