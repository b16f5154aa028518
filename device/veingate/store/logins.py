"""Who may use the console: administrators' passwords and API tokens, kept only as hashes."""

from typing import Literal

from msgspec import Struct, msgpack

from veingate.store.database import Database
from veingate.store.keyring import Keyring
from veingate.store.state import State

LOGINS = "logins"  # The name in the store's state.


class Login(Struct, frozen=True):
    id: str
    kind: Literal["administrator", "token"]
    name: str
    made_at: float
    made_by: str
    salt: bytes
    digest: bytes


class Logins:
    """There are only a few, so they are one sealed value."""

    def __init__(self, db: Database, state: State, keyring: Keyring) -> None:
        self._db = db
        self._state = state
        self._keyring = keyring

    def all(self) -> list[Login]:
        with self._db.read():
            if (sealed := self._state.get(LOGINS, bytes)) is None:
                return []
            return msgpack.decode(self._keyring.key.unseal(sealed, LOGINS), type=list[Login])

    def put(self, login: Login) -> None:
        with self._db.write():
            self._save([*self._without(login.id), login])

    def delete(self, login_id: str) -> None:
        with self._db.write():
            self._save(self._without(login_id))

    def _without(self, login_id: str) -> list[Login]:
        return [login for login in self.all() if login.id != login_id]

    def _save(self, logins: list[Login]) -> None:
        self._state.set(LOGINS, self._keyring.key.seal(msgpack.encode(logins), LOGINS))
