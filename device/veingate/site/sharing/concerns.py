"""What an administrator should know about the broker and the other doors, as (reason, words)."""

from collections.abc import Iterator

from veingate.site.sharing import doors, following
from veingate.site.sharing.following import Following
from veingate.site.site import Site

_BROKER_PROBLEM = "broker_problem"


def note_broker_problem(site: Site, problem: str | None) -> None:
    """The link leaves word in the store, where `status` finds it."""
    site.store.state.set(_BROKER_PROBLEM, problem or "")


def concerns(site: Site) -> Iterator[tuple[str, str]]:
    if site.rehearsal:  # A copy has no link.
        return
    if site.settings.mqtt and (problem := site.store.state.get(_BROKER_PROBLEM, str)):
        yield "broker_unreachable", problem
    if state := following.current(site):
        yield from _of_a_follower(site, state)
    late = [
        door.name
        for door in doors.paired(site)
        if doors.state(site, door) not in ("up_to_date", "receiving_hands")
    ]
    if late:
        yield (
            "doors_behind",
            f"These doors have not confirmed the present list: {', '.join(late)}. They may admit "
            "somebody who was revoked. See `veingate doors list`, and check their network.",
        )


def _of_a_follower(site: Site, state: Following) -> Iterator[tuple[str, str]]:
    name, age_s = state.manager.name, following.age_s(site, state)
    if age_s is None:
        yield (
            "manager_silent",
            f"{name} has never answered. Check that it has run `veingate doors add`, and that "
            "both sites have the same broker under [mqtt].",
        )
    elif age_s > doors.SILENT_AFTER_S:
        yield (
            "manager_silent",
            f"{name} has not answered for {age_s / 3600:.1f} hours. Past "
            f"{following.stale_after_hours(site)} hours this door admits nobody. Check the "
            "broker, and `veingate doors list` there.",
        )
    if following.needs_own_enrolment(site, state) and not site.store.hands.counts():
        yield (
            "needs_own_enrolment",
            f"This door has another model or other optics than {name}, so it needs its own "
            "enrolment. Codes work. Enrol each member here with `veingate enroll`.",
        )
