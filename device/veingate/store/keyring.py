"""The store's key, kept in the store and sealed by the site's key file.

Because the store carries its own key, a restore replaces one file and cannot be half done.
"""

from pathlib import Path

from cryptography.exceptions import InvalidTag

from veingate.store.files import StoreError, replacing
from veingate.store.keys import KEY_BYTES, Key
from veingate.store.state import State


class Keyring:
    def __init__(self, state: State, key_file: Path) -> None:
        self._state = state
        self._key_file = key_file
        self._opened: dict[bytes, Key] = {}

    @property
    def key(self) -> Key:
        sealed = self._state.require("key", bytes)
        if (key := self._opened.get(sealed)) is None:
            try:
                key = Key(Key(self._key_file.read_bytes()).unseal(sealed, "key"))
            except (FileNotFoundError, InvalidTag) as error:
                raise StoreError(
                    "store_damaged",
                    f"{self._key_file} is missing or belongs to another site. Put the right "
                    "file back, or bring the site back with `veingate restore FILE`.",
                ) from error
            self._opened = {sealed: key}
        return key

    def keep(self, key: Key) -> None:
        if not self._key_file.exists() or self._key_file.stat().st_size != KEY_BYTES:
            with replacing(self._key_file) as file:
                file.write(Key.random().secret)
        self._state.set("key", Key(self._key_file.read_bytes()).seal(key.secret, "key"))
