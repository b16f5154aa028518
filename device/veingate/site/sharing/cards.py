"""A site's public keys, as one word that an administrator carries to another door."""

import base64
import zlib
from typing import Annotated

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from msgspec import Meta, Struct, msgpack

from veingate.errors import VeingateError
from veingate.site.names import clean_name
from veingate.site.site import Site

_PREFIX = "veingate-"
_LONGEST = 2000
_PublicKey = Annotated[bytes, Meta(min_length=32, max_length=32)]


class Card(Struct, frozen=True, array_like=True):
    site: Annotated[str, Meta(pattern=r"^[0-9a-f]{16}\Z")]
    name: str
    exchange_key: _PublicKey
    signing_key: _PublicKey


def own_card(site: Site) -> Card:
    exchange, signing = _exchange_key(site).public_key(), signing_key(site).public_key()
    name = clean_name(site.settings.name)
    return Card(site.id, name, exchange.public_bytes_raw(), signing.public_bytes_raw())


def write_card(card: Card) -> str:
    packed = msgpack.encode(card)
    return _PREFIX + base64.b32encode(packed + _check(packed)).decode().rstrip("=").lower()


def read_card(text: str) -> Card:
    """Line breaks, spaces and letter case, which mail and chat bring, do not matter."""
    letters = "".join(text[:_LONGEST].split()).lower().removeprefix(_PREFIX)
    try:
        content = base64.b32decode(letters + "=" * (-len(letters) % 8), casefold=True)
        if content[-4:] != _check(content[:-4]):
            raise ValueError("wrong check digits")
        card = msgpack.decode(content[:-4], type=Card)
        X25519PrivateKey.generate().exchange(X25519PublicKey.from_public_bytes(card.exchange_key))
    except (ValueError, msgspec.DecodeError) as error:
        raise VeingateError(
            "That is not a whole card. Run `veingate doors card` at the other door, and copy "
            f"all of the word that begins with {_PREFIX}"
        ) from error
    return msgspec.structs.replace(card, name=clean_name(card.name))


def signing_key(site: Site) -> Ed25519PrivateKey:
    """Both private keys follow from the store's key, so a restored site is still paired."""
    return Ed25519PrivateKey.from_private_bytes(site.store.keyring.key.digest("signing", b""))


def common_secret(site: Site, other: Card) -> bytes:
    return _exchange_key(site).exchange(X25519PublicKey.from_public_bytes(other.exchange_key))


def _exchange_key(site: Site) -> X25519PrivateKey:
    return X25519PrivateKey.from_private_bytes(site.store.keyring.key.digest("exchange", b""))


def _check(packed: bytes) -> bytes:
    return zlib.crc32(packed).to_bytes(4, "big")
