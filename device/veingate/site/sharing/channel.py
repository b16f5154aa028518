"""Letters between two sites: signed by the sender, and encrypted for the other alone."""

import hashlib
from typing import TypeVar

import msgspec
from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from msgspec import msgpack

from veingate.site.dropped import Dropped
from veingate.site.sharing.cards import Card, common_secret, signing_key
from veingate.site.sharing.letters import Letter
from veingate.site.site import Site
from veingate.store.keys import Key

_SIGNATURE_BYTES = 64

L = TypeVar("L", bound=Letter)


class Channel:
    def __init__(self, site: Site, other: Card) -> None:
        self._key = Key(common_secret(site, other))
        self._signer = signing_key(site)
        self._sender = Ed25519PublicKey.from_public_bytes(other.signing_key)
        self._outward, self._inward = f"{site.id} to {other.site}", f"{other.site} to {site.id}"

    def seal(self, letter: Letter) -> bytes:
        content, place = msgpack.encode(letter), _place(letter.kind, self._outward)
        return self._key.seal(self._signer.sign(_summary(content, place)) + content, place)

    def open(self, sealed: bytes, kind: type[L]) -> L:
        """Raises `Dropped`. Nothing is parsed until the signature holds."""
        if len(sealed) > kind.largest:
            raise Dropped("oversized")
        place = _place(kind.kind, self._inward)
        try:
            signed = self._key.unseal(sealed, place)
            signature, content = signed[:_SIGNATURE_BYTES], signed[_SIGNATURE_BYTES:]
            self._sender.verify(signature, _summary(content, place))
            return msgpack.decode(content, type=kind)
        except (InvalidTag, InvalidSignature) as error:
            raise Dropped("unauthenticated") from error
        except msgspec.DecodeError as error:
            raise Dropped("malformed") from error


def _place(kind: str, way: str) -> str:
    return f"veingate 1 {kind} from {way}"


def _summary(content: bytes, place: str) -> bytes:
    return place.encode() + hashlib.sha256(content).digest()  # Ed25519 would read it all twice.
