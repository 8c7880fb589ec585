"""DSSE envelopes over a manifest: what is signed, and making one."""

import base64
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from axiom_tui.engine.signing.keys import SigningKey, verifies
from axiom_tui.model.bundle import Bundle, decode_base64
from axiom_tui.model.digests import canonical_json
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.trust import Envelope, Signature, require_root_id

UNBOUND = "application/vnd.axiom.manifest+json"
BOUND = "application/vnd.axiom.manifest-bound+json"


def signed_bytes(payload_type: str, payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    kind = payload_type.encode()
    return b"DSSEv1 %d %b %d %b" % (len(kind), kind, len(payload), payload)


def signatures_after_signing(
    bundle: Bundle, key: SigningKey, root_id: str | None
) -> list[dict[str, Any]]:
    """The bundle's envelopes, with a new one in place of those that this key made before."""
    manifest = bundle.manifest.to_wire()
    if root_id is None:
        payload_type, payload = UNBOUND, canonical_json(manifest)
    else:
        bound = {"manifest": manifest, "rootId": require_root_id(root_id)}
        payload_type, payload = BOUND, canonical_json(bound)
    signature = key.sign(signed_bytes(payload_type, payload))
    envelope = Envelope(
        payload_type=payload_type,
        payload=base64.b64encode(payload).decode(),
        signatures=[Signature(keyid=key.keyid, sig=base64.b64encode(signature).decode())],
    )
    others = filter(None, (_without(key, each) for each in bundle.signatures or ()))
    return [*others, envelope.to_wire()]


def read_envelope(document: dict[str, Any]) -> tuple[Envelope, bytes] | None:
    """With its payload. None if it is malformed."""
    with suppress(AxiomError, ValueError):
        envelope = Envelope.from_wire(document, Code.SIGNATURE_INVALID, "The envelope")
        return envelope, decode_base64(envelope.payload)
    return None


def is_made_by(public: bytes, signatures: Iterable[Signature], message: bytes) -> bool:
    for signature in signatures:
        with suppress(ValueError):  # not base64
            if verifies(public, decode_base64(signature.sig), message):
                return True
    return False


def _without(key: SigningKey, document: dict[str, Any]) -> dict[str, Any] | None:
    """Several keys can share an envelope, and the others' signatures stay."""
    found = read_envelope(document)
    if found is None:
        return document
    envelope, payload = found
    message = signed_bytes(envelope.payload_type, payload)
    kept = [
        each.to_wire()
        for each in envelope.signatures
        if each.keyid != key.keyid and not is_made_by(key.public, [each], message)
    ]
    return document | {"signatures": kept} if kept else None
