"""The console's administrators and the API's tokens. A new site has none of either."""

import hashlib
import hmac
import secrets
import unicodedata

from msgspec.structs import replace

from veingate.errors import VeingateError
from veingate.site import ledger
from veingate.site.names import clean_name
from veingate.site.site import Site
from veingate.store.audit import THROUGH_TOKEN
from veingate.store.keys import new_id
from veingate.store.logins import Login
from veingate.store.people import name_key

SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 1000
_SALT_BYTES = 16


def administrators(site: Site) -> list[Login]:
    return _of_kind(site, "administrator")


def tokens(site: Site) -> list[Login]:
    return _of_kind(site, "token")


def add_administrator(site: Site, name: str, password: str, *, by: str) -> Login:
    name = clean_name(name)
    salt, digest = _new_password(name, password)
    with site.write():
        if known := _named(administrators(site), name):
            raise VeingateError(
                f"{known.name} is already an administrator. "
                "For a forgotten password, use `veingate admins password`."
            )
        login = Login(new_id(), "administrator", name, site.now().at, by, salt, digest)
        site.store.logins.put(login)
        site.record("administrator_added", by=by, login=login.id)
        # Only `by` can hold a name, so a second entry says whose login this is.
        site.record("administrator_joined", by=name, login=login.id)
    return login


def set_password(site: Site, name: str, password: str, *, by: str) -> Login:
    """This also signs the administrator out everywhere."""
    salt, digest = _new_password(name, password)
    with site.write():
        login = replace(administrator(site, name), salt=salt, digest=digest)
        site.store.logins.put(login)
        site.record("password_changed", by=by, login=login.id)
    return login


def remove_administrator(site: Site, name: str, *, by: str) -> list[Login]:
    """Returns the tokens that they made, which are revoked too."""
    with ledger.taking_away(site):
        login = administrator(site, name)
        if len(administrators(site)) == 1:
            raise VeingateError(f"{login.name} is the last administrator. Add another one first.")
        ledger.note(site, "withdrawn", login.id)
        site.record("administrator_removed", by=by, login=login.id)
        theirs = [token for token in tokens(site) if name_key(token.made_by) == name_key(name)]
        return [revoke_token(site, token.name, by=by) for token in theirs]


def administrator(site: Site, name: str) -> Login:
    if (login := _named(administrators(site), name)) is None:
        raise VeingateError(f"No administrator is called {name!r}. See `veingate admins list`.")
    return login


def check_password(site: Site, name: str, password: str) -> Login | None:
    """An unknown name takes as long as a wrong password."""
    login = _named(administrators(site), name)
    digest = _stretch(password, login.salt if login else bytes(_SALT_BYTES))
    return login if login and hmac.compare_digest(digest, login.digest) else None


def add_token(site: Site, name: str, *, by: str) -> str:
    """Returns the token itself, which cannot be shown again."""
    name, secret = clean_name(name), f"vg_{secrets.token_urlsafe(32)}"
    with site.write():
        if known := _named(tokens(site), name):
            raise VeingateError(f"A token is already called {known.name}. Choose another name.")
        digest = _token_digest(secret)
        site.store.logins.put(Login(new_id(), "token", name, site.now().at, by, b"", digest))
        site.record("token_added", by=by, token=name)
    return secret


def revoke_token(site: Site, name: str, *, by: str) -> Login:
    with ledger.taking_away(site):
        if (token := _named(tokens(site), name)) is None:
            raise VeingateError(f"No token is called {name!r}. See `veingate tokens list`.")
        ledger.note(site, "withdrawn", token.id)
        site.record("token_revoked", by=by, token=token.name)
    return token


def token_bearer(site: Site, secret: str) -> str | None:
    """The name under which this token's acts are logged, or None if it is no token."""
    digest = _token_digest(secret)
    for token in tokens(site):
        if hmac.compare_digest(digest, token.digest):
            return f"{token.made_by}{THROUGH_TOKEN}{token.name}"
    return None


def _of_kind(site: Site, kind: str) -> list[Login]:
    found = (login for login in site.store.logins.all() if login.kind == kind)
    return sorted(found, key=lambda login: name_key(login.name))


def _named(logins: list[Login], name: str) -> Login | None:
    return next((login for login in logins if name_key(login.name) == name_key(name)), None)


def _new_password(name: str, password: str) -> tuple[bytes, bytes]:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise VeingateError(
            f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters. "
            "Try four words."
        )
    if name_key(password) == name_key(name) or len(set(password)) < 4:
        raise VeingateError("That password is among the first a stranger would try. Use another.")
    salt = secrets.token_bytes(_SALT_BYTES)
    return salt, _stretch(password, salt)


def _stretch(password: str, salt: bytes) -> bytes:
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    return hashlib.scrypt(typed, salt=salt, n=2**14, r=8, p=5, dklen=32)  # 16 MB: a Pi has little.


def _token_digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
