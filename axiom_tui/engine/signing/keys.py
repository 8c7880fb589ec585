"""Ed25519 keys in the forms that AXIOM reads. `cryptography` is slow to load, so it loads late."""

from __future__ import annotations

import base64
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from axiom_tui.model.bundle import decode_base64
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.trust import TrustedKey

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

_KEY_BYTES = 32
_PEM = "-----BEGIN "


class SigningKey:
    def __init__(self, key: Ed25519PrivateKey) -> None:
        self._key = key
        self.public = key.public_key().public_bytes_raw()
        self.keyid = keyid_of(self.public)

    @classmethod
    def generate(cls) -> SigningKey:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        return cls(Ed25519PrivateKey.generate())

    @classmethod
    def from_text(cls, text: str, what: str) -> SigningKey:
        """The error says nothing of the text, which may be a secret of another kind."""
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives import serialization
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        text = text.removeprefix("\ufeff")
        with suppress(ValueError, TypeError, UnsupportedAlgorithm):
            if _PEM in text:
                key = serialization.load_pem_private_key(text.encode(), password=None)
            elif len(data := decode_base64(text)) == _KEY_BYTES:
                key = Ed25519PrivateKey.from_private_bytes(data)
            else:
                key = serialization.load_der_private_key(data, password=None)
            if isinstance(key, Ed25519PrivateKey):
                return cls(key)
        message = (
            f"{what} holds no Ed25519 private key. Give one from `axiom-tui keygen`, or one "
            "without a passphrase as PEM, or as base64 of PKCS#8 or of its 32 bytes."
        )
        raise AxiomError(Code.SIGNATURE_INVALID, message)

    def to_file(self) -> bytes:
        from cryptography.hazmat.primitives import serialization

        data = self._key.private_bytes(
            serialization.Encoding.DER,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        return base64.b64encode(data) + b"\n"

    def sign(self, message: bytes) -> bytes:
        return self._key.sign(message)


def keyid_of(public: bytes) -> str:
    return sha256_hex(public)


def public_key_from(text: str) -> bytes | None:
    """Its 32 bytes, from base64 of those or of SPKI, or from PEM. None if it is unusable."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    with suppress(ValueError, UnsupportedAlgorithm):
        if _PEM in text:
            key = serialization.load_pem_public_key(text.encode())
        elif len(data := decode_base64(text)) == _KEY_BYTES:
            return data
        else:
            key = serialization.load_der_public_key(data)
        if isinstance(key, Ed25519PublicKey):
            return key.public_bytes_raw()
    return None


def real_keyid(entry: TrustedKey) -> str | None:
    """From the key itself, whatever the entry claims. None if the key is unusable."""
    public = public_key_from(entry.public_key)
    return keyid_of(public) if public else None


def usable_keys(entries: Iterable[TrustedKey]) -> dict[bytes, TrustedKey]:
    """By public key, so that one key under two ids is one key. Each has its real id."""
    usable: dict[bytes, TrustedKey] = {}
    for entry in entries:
        if public := public_key_from(entry.public_key):
            usable.setdefault(public, entry.model_copy(update={"keyid": keyid_of(public)}))
    return usable


def verifies(public: bytes, signature: bytes, message: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        Ed25519PublicKey.from_public_bytes(public).verify(signature, message)
    except InvalidSignature:
        return False
    return True


def key_label(keyid: str, name: str | None) -> str:
    return f"{name} (key {keyid[:12]})" if name else f"the key {keyid[:12]}"
