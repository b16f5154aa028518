"""What it means to follow another site: no local changes, and a limit on how old the copy gets."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from veingate.errors import VeingateError
from veingate.site.mqtt_settings import STALE_AFTER_HOURS
from veingate.site.sharing.cards import Card
from veingate.site.sharing.letters import Cursor, Reader
from veingate.site.site import Site
from veingate.store.people import Person

FOLLOWING = "following"  # A name in the store's state.
SHARED = "shared-"  # Begins the id of a hand that was enrolled at the manager.


class Following(Struct, frozen=True):
    manager: Card
    reader: Reader | None = None  # The manager's.
    cursor: Cursor | None = None
    heard_at: float | None = None
    unheard_s: float = 0.0  # Running time since then, for a door whose clock is not trusted.


def current(site: Site) -> Following | None:
    return site.store.state.get(FOLLOWING, Following)


def update(site: Site, **changes: Any) -> None:
    with site.write():
        if following := current(site):
            site.store.state.set(FOLLOWING, replace(following, **changes))


def age_s(site: Site, following: Following) -> float | None:
    """How long ago the manager last vouched for the copy. None if it never has."""
    if following.heard_at is None:
        return None
    return max(site.now().at - following.heard_at, following.unheard_s)


def stale_after_hours(site: Site) -> int:
    return site.settings.mqtt.stale_after_hours if site.settings.mqtt else STALE_AFTER_HOURS


def is_stale(site: Site) -> bool:
    following = current(site)
    return ((following and age_s(site, following)) or 0) > 3600 * stale_after_hours(site)


def own_reader(site: Site) -> Reader:
    return Reader(site.model_kind, site.settings.optics)


def needs_own_enrolment(site: Site, following: Following) -> bool:
    return following.reader is not None and not own_reader(site).fits(following.reader)


def awaits_hand(site: Site, person: Person) -> bool:
    """Whether the manager has a hand for this person that this door will get, or has got."""
    following = current(site)
    return bool(following and person.consent and not needs_own_enrolment(site, following))


def refuse_local_change(site: Site) -> None:
    if following := current(site):
        raise VeingateError(
            f"This door follows {following.manager.name}, which manages the people. "
            "Make the change there."
        )


def check_may_enrol(site: Site, name: str) -> None:
    """A door that cannot use the manager's hands enrols its own, for the manager's people."""
    following = current(site)
    if following and not (needs_own_enrolment(site, following) and site.store.people.named(name)):
        refuse_local_change(site)
