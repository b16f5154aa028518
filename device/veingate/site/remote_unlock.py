"""Unlock commands from the network: signed, short-lived and good for one use."""

import hmac
import secrets
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from veingate.errors import VeingateError
from veingate.site import ledger
from veingate.site.dropped import Dropped
from veingate.site.names import clean_name
from veingate.site.site import Site
from veingate.store.keys import new_id

CALLERS = "unlock_callers"  # A name in the store's state.
LARGEST_COMMAND = 1000
GOOD_FOR_MS = 5000
_REMEMBERED = 200


class Command(Struct, frozen=True, forbid_unknown_fields=True):
    by: str
    at: Annotated[int, Meta(ge=0, le=2**53)]  # Unix milliseconds.
    signature: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Caller(Struct, frozen=True):
    id: str
    sealed_key: bytes
    used: tuple[int, ...] = ()  # The latest `at` values, in order.


def callers(site: Site) -> dict[str, Caller]:
    kept = site.store.state.get(CALLERS, dict[str, Caller]) or {}
    withdrawn = site.store.ledger.subjects("withdrawn")
    return {name: caller for name, caller in kept.items() if caller.id not in withdrawn}


def give_key(site: Site, name: str, *, by: str) -> str:
    """A new key for one caller, in place of any that it had."""
    name, key = clean_name(name), secrets.token_hex(32)
    with ledger.taking_away(site):
        if name in callers(site):
            remove_key(site, name, by=by)
        caller = Caller(new_id(), site.store.keyring.key.seal(key.encode(), CALLERS))
        site.store.state.set(CALLERS, callers(site) | {name: caller})
        site.record("unlock_key_given", by=by, key=caller.id)
    return key


def remove_key(site: Site, name: str, *, by: str) -> None:
    with ledger.taking_away(site):
        if (caller := callers(site).get(clean_name(name))) is None:
            raise VeingateError(f"{name!r} has no unlock key. See `veingate mqtt show`.")
        ledger.note(site, "withdrawn", caller.id)
        site.store.state.set(CALLERS, callers(site))
        site.record("unlock_key_removed", by=by, key=caller.id)


def accept(site: Site, payload: bytes, *, retained: bool) -> str:
    """Who sent a command that may be obeyed now. Raises `Dropped` for any other."""
    if not site.settings.door.remote_unlock:
        raise Dropped("remote_unlock_off")
    try:
        command = _authentic(site, payload)
        _use_up(site, command)  # Even if it is refused below, so that it cannot come back.
    finally:
        if retained:
            raise Dropped("retained")
    now = site.now()
    if not now.trusted:
        raise Dropped("clock_untrusted")
    if abs(1000 * now.at - command.at) > GOOD_FOR_MS:
        raise Dropped("late")
    return command.by


def _authentic(site: Site, payload: bytes) -> Command:
    if len(payload) > LARGEST_COMMAND:
        raise Dropped("oversized")
    try:
        command = msgspec.json.decode(payload, type=Command)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Dropped("malformed") from error
    if (caller := callers(site).get(command.by)) is None:
        raise Dropped("unauthenticated")
    key = site.store.keyring.key.unseal(caller.sealed_key, CALLERS)
    signed = f"unlock {site.id} {command.at}".encode()
    if not hmac.compare_digest(hmac.digest(key, signed, "sha256").hex(), command.signature):
        raise Dropped("unauthenticated")
    return command


def _use_up(site: Site, command: Command) -> None:
    with site.write():
        known = callers(site)
        if (caller := known.get(command.by)) is None:
            raise Dropped("unauthenticated")
        forgotten = len(caller.used) == _REMEMBERED and command.at < caller.used[0]
        if forgotten or command.at in caller.used:
            raise Dropped("repeated")
        used = tuple(sorted((*caller.used, command.at))[-_REMEMBERED:])
        site.store.state.set(CALLERS, known | {command.by: replace(caller, used=used)})
