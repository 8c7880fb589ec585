"""Which trusted keys have signed a manifest, and what is wrong with the other signatures."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from axiom_tui.engine.signing.envelopes import (
    BOUND,
    UNBOUND,
    is_made_by,
    read_envelope,
    signed_bytes,
)
from axiom_tui.engine.signing.keys import key_label, usable_keys
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.digests import canonical_digest, canonical_json, digest_of
from axiom_tui.model.errors import Code
from axiom_tui.model.json_text import load_json
from axiom_tui.model.trust import Envelope, TrustedKey, TrustStore
from axiom_tui.model.wire import Omittable, Wire
from axiom_tui.model.wording import shortened, storable
from axiom_tui.store import layout
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.trust.files import load_trust_store

_NOT_JSON = (ValueError, RecursionError)
_LONGEST_ROOT_ID = 200


class Failure(NamedTuple):
    """Why one envelope does not count."""

    kind: str
    """What follows `signature.` in the finding's id."""
    message: str
    facts: dict[str, Any]
    hint: str | None = None
    """The key that it claims to be from."""


class Verified(NamedTuple):
    keys: list[TrustedKey]
    """Each key once, in the order of their real ids."""
    failures: list[Failure]

    @property
    def keyids(self) -> list[str]:
        return [key.keyid for key in self.keys]


class ReportedFailure(Wire):
    id: str
    message: str


class SignatureReport(Wire):
    trust_file: str
    keyids: list[str]
    findings: list[ReportedFailure]
    ok: bool
    code: Omittable[str] = None


def verify_signatures(
    envelopes: Sequence[dict[str, Any]], digest: str, counter: int | None, trust: TrustStore
) -> Verified:
    """`digest` and `counter` are those of a manifest that has been verified."""
    verifier = _Verifier(digest, counter, trust)
    keys: dict[str, TrustedKey] = {}
    failures = []
    for index, document in enumerate(envelopes):
        outcome = verifier.judge(document, index)
        if isinstance(outcome, Failure):
            failures.append(outcome)
        else:
            keys |= {key.keyid: key for key in outcome}
    return Verified([keys[keyid] for keyid in sorted(keys)], failures)


def signature_report(bundle: Bundle, tree: Tree) -> SignatureReport | None:
    """Stricter than the check: every envelope must hold. None if there is no trust store."""
    trust = load_trust_store(tree)
    if trust is None:
        return None
    if bundle.signatures:
        digest, counter = bundle.manifest_digest, bundle.manifest.counter
        verified = verify_signatures(bundle.signatures, digest, counter, trust)
        code = Code.SIGNATURE_INVALID.value if verified.failures else None
    else:
        verified = Verified([], [Failure("missing", "The bundle is not signed.", {})])
        code = Code.SIGNATURE_MISSING.value
    findings = [
        ReportedFailure(id=f"signature.{each.kind}", message=each.message)
        for each in verified.failures
    ]
    return SignatureReport(
        trust_file=layout.TRUST_KEYS,
        keyids=verified.keyids,
        findings=findings,
        ok=code is None,
        code=code,
    )


class _Verifier:
    def __init__(self, digest: str, counter: int | None, trust: TrustStore) -> None:
        self._digest = digest
        self._root_id = trust.root_id
        self._eligible = usable_keys(key for key in trust.keys if key.may_sign(counter))
        self._known = {key.keyid: key for key in usable_keys(trust.keys).values()}

    def judge(self, document: dict[str, Any], index: int) -> list[TrustedKey] | Failure:
        """The keys that made the envelope, or its first failure."""
        found = read_envelope(document)
        if found is None:
            facts = {"reason": "BAD_PAYLOAD", "index": index}
            return Failure("bad", "Bad signature: it is no DSSE envelope.", facts)
        envelope, payload = found
        hints = [storable(each.keyid) for each in envelope.signatures if each.keyid]
        failure = self._fault_in(envelope, payload)
        if failure is None:
            message = signed_bytes(envelope.payload_type, payload)
            keys = [
                key
                for public, key in self._eligible.items()
                if is_made_by(public, envelope.signatures, message)
            ]
            if keys:
                return keys
            failure = self._fits_no_key(hints)
        if failure.facts["reason"] != "PAYLOAD_MISMATCH":
            failure.facts["index"] = index
        return failure._replace(hint=next(iter(hints), None))

    def _fault_in(self, envelope: Envelope, payload: bytes) -> Failure | None:
        if not envelope.signatures:
            message = "Bad signature: its envelope is empty."
            return Failure("bad", message, {"reason": "NO_SIGNATURES"})
        if envelope.payload_type not in (UNBOUND, BOUND):
            message = "Bad signature: what it signs is no manifest."
            return Failure("bad", message, {"reason": "BAD_PAYLOAD_TYPE"})
        is_bound = envelope.payload_type == BOUND
        digest, root_id = _read_bound(payload) if is_bound else (digest_of(payload), None)
        if digest != self._digest:
            message = "Bad signature: it is for another plan, or this one was changed since."
            return Failure("bad", message, {"reason": "PAYLOAD_MISMATCH", "payloadDigest": digest})
        if self._root_id is not None and root_id != self._root_id:
            return _unbound(self._root_id, root_id)
        return _fault_in_form(payload)

    def _fits_no_key(self, hints: list[str]) -> Failure:
        if claimed := [key for key in self._eligible.values() if key.keyid in hints]:
            label = key_label(claimed[0].keyid, claimed[0].name)
            message = f"Bad signature: it claims to be from {label}, and does not verify."
            return Failure("bad", message, {"reason": "BAD_SIGNATURE"})
        if early := [self._known[hint] for hint in hints if hint in self._known]:
            label, lowest = key_label(early[0].keyid, early[0].name), early[0].not_before
            cause = f"{label} counts only for plans with a counter of {lowest} or more"
        else:
            cause = f"{key_label(hints[0], None) if hints else 'its key'} is not in the trust store"
        facts = {"reason": "UNKNOWN_KEY", "hinted": hints}
        return Failure("unknownKey", f"Untrusted signature: {cause}.", facts)


def _read_bound(payload: bytes) -> tuple[str, str | None]:
    """The digest of its manifest, and its root id."""
    with suppress(*_NOT_JSON):
        match load_json(payload):
            case {"manifest": manifest, "rootId": str(root_id)}:
                return canonical_digest(manifest), storable(root_id)
    return digest_of(b""), None


def _fault_in_form(payload: bytes) -> Failure | None:
    try:
        if canonical_json(load_json(payload)) == payload:
            return None
    except _NOT_JSON:
        message = "Bad signature: what it signs is not JSON."
        return Failure("bad", message, {"reason": "BAD_PAYLOAD"})
    message = "Bad signature: what it signs is not in the canonical form."
    return Failure("notCanonical", message, {"reason": "NOT_CANONICAL"})


def _unbound(expected: str, got: str | None) -> Failure:
    if got is None:
        message = f"Untrusted signature: it names no project, and this one is {expected}."
        return Failure("unbound", message, {"reason": "UNBOUND", "expected": expected})
    other = shortened(got, _LONGEST_ROOT_ID)
    message = f"Untrusted signature: it is for the project {other}, and this one is {expected}."
    facts = {"reason": "ROOT_MISMATCH", "expected": expected, "got": got}
    return Failure("unbound", message, facts)
