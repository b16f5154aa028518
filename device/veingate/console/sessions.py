"""Signing in. Sessions live in memory, so a restart signs everybody out."""

import math
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from veingate.errors import VeingateError
from veingate.site import logins
from veingate.site.roster import Roster
from veingate.site.site import Site
from veingate.store.logins import Login
from veingate.store.people import name_key

SESSION_SECONDS = 12 * 3600
FAILURES_A_NAME, FAILURES_AN_ADDRESS = 5, 20
FAILURE_COUNTS_FOR_SECONDS = 300


class TooManyAttempts(VeingateError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"Too many attempts. Try again in {math.ceil(seconds / 60)} min.")
        self.seconds = math.ceil(seconds)


@dataclass
class Session:
    login: Login
    ends_at: float
    id: str = field(default_factory=secrets.token_urlsafe)
    csrf: str = field(default_factory=secrets.token_urlsafe)
    message: str | None = None  # Shown once, on the next page.
    previewed: dict[str, Roster] = field(default_factory=dict)  # The last list, until confirmed.


@dataclass(frozen=True)
class _Failure:
    at: float
    target: str
    address: str


class Sessions:
    def __init__(self, site: Site, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._site, self._monotonic = site, monotonic
        self._open: dict[str, Session] = {}
        self._failures: list[_Failure] = []
        self._one_at_a_time = threading.Lock()  # Or parallel guesses would outrun the count.

    def find(self, session_id: str) -> Session | None:
        """A removed administrator or a changed password ends a session at its next request."""
        session = self._open.get(session_id)
        if session is None or self._monotonic() >= session.ends_at:
            return None
        return session if session.login in logins.administrators(self._site) else None

    def check(self, name: str, password: str, address: str) -> Login | None:
        """Whose password this is. Raises `TooManyAttempts` without looking at it."""
        with self._one_at_a_time:
            now, key = self._monotonic(), self._target(name)
            self._refuse_guessing(key, address, now)
            login = logins.check_password(self._site, name, password)
            if login is None:
                self._failures.append(_Failure(now, key, address))
                # Without the name: people type their password there.
                self._site.record("sign_in_refused", address=address)
            else:
                self._failures = [each for each in self._failures if each.target != key]
            return login

    def begin(self, login: Login) -> Session:
        with self._one_at_a_time:
            now = self._monotonic()
            session = Session(login, now + SESSION_SECONDS)
            self._open = {id_: each for id_, each in self._open.items() if now < each.ends_at}
            self._open[session.id] = session
        return session

    def end(self, session: Session) -> None:
        session.ends_at = -math.inf
        session.previewed.clear()

    def _target(self, name: str) -> str:
        """What is being guessed at. A password set on the command line starts a new count."""
        salts = {name_key(each.name): each.salt for each in logins.administrators(self._site)}
        return name_key(name) + salts.get(name_key(name), b"").hex()

    def _refuse_guessing(self, target: str, address: str, now: float) -> None:
        since = now - FAILURE_COUNTS_FOR_SECONDS
        self._failures = [failure for failure in self._failures if failure.at > since]
        for failures, most in (
            ([each for each in self._failures if each.target == target], FAILURES_A_NAME),
            ([each for each in self._failures if each.address == address], FAILURES_AN_ADDRESS),
        ):
            if len(failures) >= most:
                raise TooManyAttempts(failures[-most].at - since)
