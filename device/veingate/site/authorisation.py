"""An administrator's word that one named person, who has consented, may enrol a hand."""

from itertools import count

from msgspec import Struct, msgpack

from veingate.errors import VeingateError
from veingate.site.names import clean_name
from veingate.site.sharing import following
from veingate.site.site import Site
from veingate.store.people import Consent

LAPSES_AFTER_S = 120
_PENDING = "pending_enrolment"


class Authorisation(Struct, frozen=True):
    name: str
    person_id: str | None  # None for a newcomer, who is added only if the enrolment succeeds.
    by: str
    consent: Consent
    clock_reading: float


def authorise(
    site: Site, name: str, *, by: str, consent: bool, guardian: str | None = None
) -> Authorisation:
    """Every way of enrolling starts here, before any picture is taken or read."""
    name = clean_name(name)
    following.check_may_enrol(site, name)
    if not consent:
        raise VeingateError(
            f"{name} must read the site's notice and agree before a hand is captured. Then add "
            "--consent. Somebody who declines can have a code: `veingate people add --code -`."
        )
    person = site.store.people.named(name)
    if person and person.standing in ("revoked", "suspended"):
        raise VeingateError(
            f"{person.name} is {person.standing}. Use `veingate people reinstate` first."
        )
    given = Consent(site.settings.consent_notice, site.now().at, guardian and clean_name(guardian))
    return Authorisation(
        person.name if person else name, person.id if person else None, by, given, site.clock.now()
    )


def offer(site: Site, authorisation: Authorisation) -> None:
    """Leave it for the door to claim. It replaces any that is waiting."""
    with site.write():
        sealed = site.store.keyring.key.seal(msgpack.encode(authorisation), _PENDING)
        site.store.state.set(_PENDING, sealed)
        person = site.store.people.named(authorisation.name)
        site.record("enrolment_authorised", person, by=authorisation.by)


def pending(site: Site) -> Authorisation | None:
    with site.store.db.read():
        if (sealed := site.store.state.get(_PENDING, bytes)) is None:
            return None
        found = msgpack.decode(site.store.keyring.key.unseal(sealed, _PENDING), type=Authorisation)
    return found if 0 <= site.clock.now() - found.clock_reading <= LAPSES_AFTER_S else None


def claim(site: Site) -> Authorisation | None:
    """Take the waiting authorisation, which nobody can then take again."""
    with site.write():
        found = pending(site)
        withdraw(site)
    return found


def withdraw(site: Site) -> None:
    site.store.state.delete(_PENDING)


def unused_name(site: Site) -> str:
    """A name for somebody enrolled at the door, where none can be typed."""
    names = (f"newcomer-{number:02}" for number in count(1))
    return next(name for name in names if site.store.people.named(name) is None)
