"""The backup file: a stream of encrypted chunks that cannot be cut, reordered or changed.

The passphrase yields a key pair. A site keeps only the public half, so it can write backups
unattended, and nothing on the device can read one.
"""

import secrets
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from msgspec import Struct

from veingate.errors import VeingateError
from veingate.store.keys import KEY_BYTES, Key

CHUNK_BYTES = 1 << 20
_MAGIC = b"veingate backup 1\n"
_SALT_BYTES = 16
_LENGTH_BYTES = 4


class Recipient(Struct, frozen=True):
    """Whoever knows the passphrase."""

    salt: bytes
    public_key: bytes

    @classmethod
    def knowing(cls, passphrase: str, salt: bytes | None = None) -> "Recipient":
        salt = salt or secrets.token_bytes(_SALT_BYTES)
        return cls(salt, _private_key(passphrase, salt).public_key().public_bytes_raw())


def write_archive(file: BinaryIO, recipient: Recipient, chunks: Iterable[bytes]) -> None:
    ephemeral = X25519PrivateKey.generate()
    header = _MAGIC + recipient.salt + ephemeral.public_key().public_bytes_raw()
    shared = ephemeral.exchange(X25519PublicKey.from_public_bytes(recipient.public_key))
    key = _file_key(shared, header, recipient.public_key)
    file.write(header)
    numbers = count()

    def write(chunk: bytes) -> None:
        sealed = key.seal(chunk, str(next(numbers)))
        file.write(len(sealed).to_bytes(_LENGTH_BYTES, "big"))
        file.write(sealed)

    for chunk in filter(None, chunks):
        write(chunk)
    write(b"")  # Marks the end.


def read_archive(file: BinaryIO, passphrase: str) -> Iterator[bytes]:
    """The chunks. Trust none of them until the last has come without an error."""
    damaged = VeingateError(f"{file.name} is damaged or cut off. Use another copy or backup.")
    header = file.read(len(_MAGIC) + _SALT_BYTES + KEY_BYTES)
    if not header.startswith(_MAGIC):
        raise VeingateError(f"{file.name} is not a backup that this veingate can read.")
    salt, ephemeral = header[len(_MAGIC) : -KEY_BYTES], header[-KEY_BYTES:]
    private = _private_key(passphrase, salt)
    try:
        shared = private.exchange(X25519PublicKey.from_public_bytes(ephemeral))
    except ValueError as error:
        raise damaged from error
    key = _file_key(shared, header, private.public_key().public_bytes_raw())
    for number in count():
        length = int.from_bytes(file.read(_LENGTH_BYTES), "big")
        if not 0 < length <= 2 * CHUNK_BYTES or len(sealed := file.read(length)) < length:
            raise damaged
        try:
            chunk = key.unseal(sealed, str(number))
        except InvalidTag as error:
            if number > 0:
                raise damaged from error
            raise VeingateError(
                f"The passphrase does not open {file.name}. Check it; if it is right, the "
                "file is damaged."
            ) from error
        if not chunk:
            return
        yield chunk


def may_be_overwritten(path: Path) -> bool:
    """Whether the file is an earlier backup, or empty."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) in (_MAGIC, b"")


def _private_key(passphrase: str, salt: bytes) -> X25519PrivateKey:
    typed = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogateescape")
    scrypt = Scrypt(salt, KEY_BYTES, n=2**16, r=8, p=1)  # 64 MB, which any board can spare.
    return X25519PrivateKey.from_private_bytes(scrypt.derive(typed))


def _file_key(shared: bytes, header: bytes, public_key: bytes) -> Key:
    return Key(Key(shared).digest("backup", header + public_key))
