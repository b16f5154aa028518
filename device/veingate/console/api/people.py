"""People, and their ways in."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Query
from pydantic import BaseModel, Field
from starlette.responses import Response

from veingate.console import downloads, enrolling
from veingate.console.api.caller import Caller, Given
from veingate.site import codes, people, privacy
from veingate.site.backup import Taken, kept_until
from veingate.site.site import Site
from veingate.store.people import Person

router = APIRouter(prefix="/people", tags=["people"])


class Terms(Given):
    starts: date | None = None
    until: date | None = Field(None, description="The last day of access.")
    groups: tuple[str, ...] = Field((), description="With none, they may enter at all hours.")
    doors: tuple[str, ...] | None = Field(None, description="Null is every door.")
    administrator: bool = Field(False, description="May authorise an enrolment at the door.")
    extra_time: bool = Field(False, description="Gets a longer unlock.")

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(people.TERMS), exclude_unset=True)


class NewPerson(Terms):
    name: str


class Change(Terms):
    name: str | None = None


class Member(Terms):
    id: str
    name: str
    state: str = Field(description="active, not_started, expired, suspended or revoked.")
    hands: int
    codes: int


class NewCode(Given):
    code: str
    with_hand: bool = Field(False, description="It never opens alone, however long.")


class CodeGiven(BaseModel):
    opens_alone: bool


class Consent(Given):
    consent: bool = Field(description="They have read the site's notice and agreed.")
    guardian: str | None = None


class HeldInBackup(BaseModel):
    path: str
    until: date | None = Field(description="Null for one taken by hand.")


def _person(caller: Caller, person: Annotated[str, Path(description="An id or a name.")]) -> Person:
    table = caller.site.store.people
    if (found := table.get(person) or table.named(person)) is None:
        raise HTTPException(404, f"Nobody has the id or name {person!r}.")
    return found


Somebody = Annotated[Person, Depends(_person)]


@router.get("")
def list_people(
    caller: Caller,
    search: str = "",
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[Member]:
    """Those whose name contains `search`, in order of name."""
    return [_as_member(each) for each in people.listing(caller.site, search, limit, offset)]


@router.post("", status_code=201)
def add_person(caller: Caller, new: NewPerson) -> Member:
    """They have no way in until they get a code or enrol a hand."""
    if known := caller.site.store.people.named(new.name):
        raise HTTPException(409, f"{known.name} is already here.")
    return _member(caller.site, people.add(caller.site, new.name, by=caller.by, **new.given()))


@router.get("/{person}")
def get_person(caller: Caller, who: Somebody) -> Member:
    return _member(caller.site, who)


@router.patch("/{person}")
def change_person(caller: Caller, who: Somebody, change: Change) -> Member:
    """Changes only the fields that are given. A ban stays as it is."""
    with caller.site.write():
        who = people.change(caller.site, who.name, by=caller.by, **change.given())
        if change.name is not None and change.name != who.name:
            who = people.rename(caller.site, who.name, change.name, by=caller.by)
    return _member(caller.site, who)


@router.delete("/{person}")
def erase_person(caller: Caller, who: Somebody) -> list[HeldInBackup]:
    """Deletes a person for good. Lists the backups that still hold them."""
    return _held(caller.site, privacy.erase(caller.site, who.name, by=caller.by))


@router.post("/{person}/suspend")
def suspend_person(caller: Caller, who: Somebody) -> Member:
    return _member(caller.site, people.suspend(caller.site, who.name, by=caller.by))


@router.post("/{person}/revoke")
def revoke_person(caller: Caller, who: Somebody) -> Member:
    return _member(caller.site, people.revoke(caller.site, who.name, by=caller.by))


@router.post("/{person}/reinstate")
def reinstate_person(caller: Caller, who: Somebody) -> Member:
    return _member(caller.site, people.reinstate(caller.site, who.name, by=caller.by))


@router.post("/{person}/codes", status_code=201)
def give_code(caller: Caller, who: Somebody, new: NewCode) -> CodeGiven:
    alone = codes.give(caller.site, who.name, new.code, by=caller.by, with_hand=new.with_hand)
    return CodeGiven(opens_alone=alone)


@router.delete("/{person}/codes", status_code=204)
def remove_codes(caller: Caller, who: Somebody) -> None:
    codes.remove_all(caller.site, who.name, by=caller.by)


@router.post("/{person}/enrolment", status_code=202)
def enrol_hand(caller: Caller, who: Somebody, given: Consent) -> enrolling.Progress:
    """Lets them enrol one hand at the door, within 2 minutes. Follow it at /api/enrolment."""
    enrolling.authorise(caller.context, who.name, by=caller.by, **given.model_dump())
    return enrolling.progress(caller.context)


@router.delete("/{person}/hands")
def remove_hands(caller: Caller, who: Somebody) -> list[HeldInBackup]:
    """Withdraws their consent. Membership and codes stay."""
    return _held(caller.site, privacy.remove_hands(caller.site, who.name, by=caller.by))


@router.get("/{person}/records")
def get_records(caller: Caller, who: Somebody) -> Response:
    """All that is held about a person, bar templates and code hashes."""
    return downloads.records_file(caller.site, who, by=caller.by)


def _member(site: Site, person: Person) -> Member:
    return _as_member(people.listed(site, person))


def _as_member(listed: people.Listed) -> Member:
    fields = {name: getattr(listed.person, name) for name in ("id", "name", *people.TERMS)}
    return Member(state=listed.state, hands=listed.hands, codes=listed.codes, **fields)


def _held(site: Site, backups: list[Taken]) -> list[HeldInBackup]:
    ends = ((taken.path, kept_until(site, taken)) for taken in backups)
    return [HeldInBackup(path=p, until=site.local(end).date() if end else None) for p, end in ends]
