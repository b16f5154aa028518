"""The membership list: importing it with a preview, and exporting it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from veingate.errors import VeingateError
from veingate.progress import tracked
from veingate.site import codes, ledger, people
from veingate.site.dates import AmbiguousDate, DateOrder, read_date
from veingate.site.names import clean_name
from veingate.site.sharing import following
from veingate.site.site import Site
from veingate.site.spreadsheet import read_sheet
from veingate.store.people import Person, Standing, name_key

MASS_REMOVAL = 0.2  # Of the listed members. A list cut short looks like this.

_HEADINGS = {
    "name": ("name", "person", "full name", "member name"),
    "starts": ("starts", "start", "start date", "from", "valid from"),
    "until": ("until", "end", "end date", "expires", "expiry", "expiry date", "valid until"),
    "groups": ("groups", "group"),
    "state": ("state", "status", "active"),
    "code": ("code", "pin", "card"),
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings}
_STATES: dict[Standing, tuple[str, ...]] = {
    "active": ("", "active", "current", "yes", "y", "true", "1"),
    "left": ("left", "inactive", "expired", "lapsed", "cancelled", "no", "n", "false", "0"),
    "suspended": ("suspended",),
    "revoked": ("revoked", "banned"),
}
_STANDINGS = {word: standing for standing, words in _STATES.items() for word in words}


@dataclass(frozen=True)
class Row:
    number: int
    name: str
    terms: dict[str, Any]
    standing: Standing
    code: str


@dataclass(frozen=True)
class Roster:
    rows: list[Row]
    ignored_columns: list[str]


@dataclass
class Changes:
    """What an import does, by name."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    still_banned: list[str] = field(default_factory=list)
    ended: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # On an earlier list, and keeping access.
    mass_removal: bool = False


class _Preview(Exception):
    """Rolls the import back."""

    changes: Changes


def read(content: bytes, date_order: DateOrder | None = None) -> Roster:
    sheet = read_sheet(content, _COLUMNS, required="name")
    rows: dict[str, Row] = {}
    for number, cells in sheet.rows.items():
        try:
            row = _read_row(number, cells, date_order)
        except VeingateError as error:
            option = " Or give --date-order." if isinstance(error, AmbiguousDate) else ""
            raise VeingateError(f"Row {number}: {error}{option}") from error
        first = rows.setdefault(name_key(row.name), row)
        if (first.terms, first.standing, first.code) != (row.terms, row.standing, row.code):
            raise VeingateError(
                f"Rows {first.number} and {number} say different things about {row.name}. "
                "Delete one, or give two people different names."
            )
    return Roster(list(rows.values()), sheet.ignored_columns)


def preview(site: Site, roster: Roster, *, by: str, whole_list: bool = False) -> Changes:
    """Do the import and undo it, so that the preview cannot differ from the real thing."""
    done = _Preview()
    try:
        with site.write():
            done.changes = _carry_out(site, roster, by, whole_list)
            raise done
    except _Preview:
        return done.changes


def apply(
    site: Site, roster: Roster, *, by: str, whole_list: bool = False, mass_removal: bool = False
) -> Changes:
    """Import all or nothing. With `whole_list`, those only on earlier lists lose access."""
    with ledger.taking_away(site):
        changes = _carry_out(site, roster, by, whole_list)
        if changes.mass_removal and not mass_removal:
            raise VeingateError(
                f"This list would end {len(changes.ended)} memberships, so nothing was done. "
                "Check that it is complete; if it is, add --allow-mass-removal."
            )
        counts = {what: len(getattr(changes, what)) for what in ("added", "changed", "ended")}
        site.record("people_imported", None, by=by, **counts)
    return changes


def export(site: Site) -> Iterator[list[object]]:
    """A header and one row a person, in the form that `read` takes. Never a code or a template."""
    yield ["name", "state", "starts", "until", "groups", "hands", "codes"]
    for listed in people.listing(site):
        person = listed.person
        terms = [person.starts, person.until, "; ".join(person.groups)]
        yield [person.name, person.standing, *terms, listed.hands, listed.codes]


def _read_row(number: int, cells: dict[str, str], date_order: DateOrder | None) -> Row:
    if not cells.get("name"):
        raise VeingateError("the name is missing. Fill it in, or delete the row.")
    terms: dict[str, Any] = {
        column: read_date(cells[column], date_order) if cells[column] else None
        for column in ("starts", "until")
        if column in cells
    }
    if "groups" in cells:
        terms["groups"] = tuple(filter(None, map(str.strip, re.split("[;,]", cells["groups"]))))
    if (standing := _STANDINGS.get(cells.get("state", "").lower())) is None:
        raise VeingateError(f"{cells['state'][:40]!r} is no state. Use {', '.join(_STATES)}.")
    return Row(number, clean_name(cells["name"]), terms, standing, cells.get("code", ""))


def _carry_out(site: Site, roster: Roster, by: str, whole_list: bool) -> Changes:
    following.refuse_local_change(site)
    if not roster.rows and not whole_list:
        raise VeingateError("The list has a header but no people. Check that it was saved whole.")
    changes = Changes()
    everybody = {name_key(person.name): person for person in site.store.people.search()}
    members = sum(person.standing == "active" for person in everybody.values() if person.listed)
    for row in tracked(roster.rows, "taking in the list"):
        before = everybody.pop(name_key(row.name), None)
        try:
            changed = _take_row(site, row, before, by)
        except VeingateError as error:
            raise VeingateError(f"Row {row.number}: {error}") from error
        if before is None:
            changes.added.append(row.name)
        elif before.standing in ("suspended", "revoked") and row.standing == "active":
            changes.still_banned.append(before.name)
        elif before.standing == "active" and row.standing != "active":
            changes.ended.append(before.name)
        else:
            (changes.changed if changed else changes.unchanged).append(before.name)
    for person in tracked(everybody.values(), "ending memberships"):
        if person.listed and person.standing == "active":
            (changes.ended if whole_list else changes.absent).append(person.name)
            if whole_list:
                _end(site, person, by)
    few = max(MASS_REMOVAL * members, 1)
    changes.mass_removal = len(changes.ended) > few or not roster.rows
    return changes


def _take_row(site: Site, row: Row, before: Person | None, by: str) -> bool:
    """Returns whether anything changed."""
    if before is None:
        person = people.add(site, row.name, by=by, **row.terms)
    else:
        person = people.change(site, row.name, by=by, **row.terms)
    changed = person != before
    if not person.listed:
        site.store.people.put(replace(person, listed=True))
    if row.code and not codes.has(site, person, row.code):
        codes.give(site, person.name, row.code, by=by)
        changed = True
    match person.standing, row.standing:
        case "left", "active":  # The one standing that a list may lift.
            people.reinstate(site, person.name, by=by)
        case "active", "left":
            _end(site, person, by)
        case "active" | "left", "suspended":
            people.suspend(site, person.name, by=by)
        case "active" | "left" | "suspended", "revoked":
            people.revoke(site, person.name, by=by)
        case _:
            return changed
    return True


def _end(site: Site, person: Person, by: str) -> None:
    ledger.note(site, "left", person.id)
    site.record("person_left", person, by=by)
