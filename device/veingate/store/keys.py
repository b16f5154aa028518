"""Encryption and keyed hashes."""

import hmac
import secrets

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

KEY_BYTES = 32
_NONCE_BYTES = 12


class Key:
    """One secret, from which each purpose gets a key of its own."""

    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        # ChaCha20 because a Raspberry Pi 4 has no AES instructions.
        self._cipher = ChaCha20Poly1305(self.digest("cipher", b""))

    @classmethod
    def random(cls) -> "Key":
        return cls(secrets.token_bytes(KEY_BYTES))

    def digest(self, purpose: str, content: bytes) -> bytes:
        return hmac.digest(self.secret, purpose.encode() + b"\0" + content, "sha256")

    def seal(self, content: bytes, place: str) -> bytes:
        """Encrypt `content` so that it opens only in the `place` it was sealed for."""
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, content, place.encode())

    def unseal(self, sealed: bytes, place: str) -> bytes:
        """Raises `InvalidTag` if the key, the place or any byte differs."""
        nonce = sealed[:_NONCE_BYTES].ljust(_NONCE_BYTES)
        return self._cipher.decrypt(nonce, sealed[_NONCE_BYTES:], place.encode())


def new_id() -> str:
    """An identifier that says nothing and is never reused, not even after a restore."""
    return secrets.token_hex(8)
