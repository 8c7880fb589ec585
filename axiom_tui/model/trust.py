"""AXIOM's documents about signatures: the envelope, the trust store and the counter's state."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Count, Digest, Hex, Omittable, Text, Wire

_ROOT_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:/@-]{0,199}")
_ROOT_ID_RULE = (
    "a root id has 1 to 200 letters, digits or any of . _ : / @ -, with a letter or digit first, "
    "as in github:acme/shop"
)


def require_root_id(text: str) -> str:
    if not _ROOT_ID.fullmatch(text):
        raise AxiomError(Code.INVALID_PROFILE, f"The id is not valid: {_ROOT_ID_RULE}.")
    return text


def _root_id(text: str) -> str:
    if not _ROOT_ID.fullmatch(text):
        raise ValueError(_ROOT_ID_RULE)
    return text


class Signature(Wire):
    keyid: Omittable[str] = None
    """Only a hint: nothing vouches for it."""
    sig: str


class Envelope(Wire):
    """A DSSE envelope. The payload and each `sig` are in base64."""

    payload_type: str
    payload: str
    signatures: list[Signature]


class TrustedKey(Wire):
    keyid: Hex
    alg: Literal["ed25519"]
    public_key: Annotated[Text, Field(min_length=1)]
    name: Omittable[Annotated[Text, Field(min_length=1, max_length=200)]] = None
    not_before: Omittable[Count] = None

    def may_sign(self, counter: int | None) -> bool:
        return self.not_before is None or (counter is not None and counter >= self.not_before)


class TrustStore(Wire):
    version: Literal[1]
    keys: list[TrustedKey]
    min_counter: Omittable[Count] = None
    root_id: Omittable[Annotated[str, AfterValidator(_root_id)]] = None


class TrustState(Wire):
    version: Literal[1]
    last_counter: Count
    manifest_digest: Omittable[Digest] = None
    mac: Omittable[Hex] = None
