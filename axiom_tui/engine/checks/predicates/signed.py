"""`manifest.requireSigned`: trusted keys have signed the plan, and it is newer than the last."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field

from axiom_tui.engine.checks.findings import violation
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.base import Predicate
from axiom_tui.model.assessment import REQUIRE_SIGNED
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.report import Finding
from axiom_tui.model.wire import JsonObject, Omittable, RelPath
from axiom_tui.model.wording import count
from axiom_tui.store import layout
from axiom_tui.store.store import Store
from axiom_tui.store.trust.counter import last_counter
from axiom_tui.store.trust.files import load_trust_store

if TYPE_CHECKING:
    from axiom_tui.model.trust import TrustStore

_WORK = (
    "Work that is written already cannot be signed, and this project keeps only signed plans. "
    "Undo it and have it proposed as a plan, or dismiss it to leave the files as they are."
)
_TOO_FEW_KEYS = "Too few keys are trusted, so first add one with `axiom-tui trust add FILE`."
_WORKSPACE_WITHOUT_COUNTER = (
    "A workspace's plan cannot have a counter, and this project requires one. "
    "Reject it, and have the change proposed as a plan with a counter."
)


class RequireSigned(Predicate):
    name = REQUIRE_SIGNED

    min_signatures: Annotated[int, Field(ge=1, le=16)] = 1
    anti_rollback: bool = False
    trust_file: RelPath = layout.TRUST_KEYS
    keyless: Omittable[JsonObject] = None

    def covers(self, other: Self) -> bool:
        return (
            (self.trust_file, self.keyless) == (other.trust_file, other.keyless)
            and self.min_signatures >= other.min_signatures
            and self.anti_rollback >= other.anti_rollback
        )

    def run(self, inputs: CheckInputs) -> Iterator[Finding]:
        store, digest = self._store_of(inputs), inputs.bundle.manifest_digest
        trust = self._trust_store(store)
        if inputs.is_written and store.scanned_plans.get(digest) is None:
            yield self._finding("missing", _WORK)
            return
        counter = inputs.manifest.counter
        next_step = self._next_step(digest, counter, inputs.is_written)
        if len(trust.keys) < self.min_signatures:
            next_step = f"{_TOO_FEW_KEYS} {next_step}"
        envelopes = store.bundles.with_signatures(inputs.bundle).signatures
        if not envelopes:
            yield self._finding("missing", f"The plan is not signed. {next_step}")
        elif shortfall := list(self._shortfall(envelopes, inputs, trust, next_step)):
            yield from shortfall
        elif self.anti_rollback:
            yield from self._rollback(counter, last_counter(store, digest), trust, next_step)

    def _store_of(self, inputs: CheckInputs) -> Store:
        if self.keyless is not None:
            message = "axiom-tui cannot verify keyless signatures. Remove `keyless`, and use keys."
            raise AxiomError(Code.KEYLESS_UNAVAILABLE, message)
        if inputs.store is None:
            message = "It reads the trust store, and no root was given. Check again with a root."
            raise AxiomError(Code.PROVIDER_FAILED, message)
        if not inputs.profile.facts.allow_repo:
            message = "It reads the trust store, which `allowRepo: false` forbids. Remove that."
            raise AxiomError(Code.PROVIDER_FAILED, message)
        return inputs.store

    def _trust_store(self, store: Store) -> TrustStore:
        trust = load_trust_store(store.tree, self.trust_file)
        if trust is None:
            is_default = self.trust_file == layout.TRUST_KEYS
            remedy = "Add a key with `axiom-tui trust add FILE`." if is_default else "Create it."
            raise AxiomError(Code.NOT_FOUND, f"There is no trust store {self.trust_file}. {remedy}")
        return trust

    def _next_step(self, digest: str, counter: int | None, is_a_workspaces: bool) -> str:
        lacks_counter = self.anti_rollback and counter is None
        if lacks_counter and is_a_workspaces:
            return _WORKSPACE_WITHOUT_COUNTER
        command = f"axiom-tui sign {short(digest)}{' --counter N' if lacks_counter else ''}"
        return f"A person with a trusted key can sign it: `{command}`."

    def _shortfall(
        self,
        envelopes: list[dict[str, Any]],
        inputs: CheckInputs,
        trust: TrustStore,
        next_step: str,
    ) -> Iterator[Finding]:
        """Nothing if enough keys have signed, whatever the other envelopes are worth."""
        from axiom_tui.engine.signing.verification import verify_signatures  # seldom needed

        digest, counter = inputs.bundle.manifest_digest, inputs.manifest.counter
        verified = verify_signatures(envelopes, digest, counter, trust)
        have, need = verified.keyids, self.min_signatures
        if len(have) >= need:
            return
        for failure in verified.failures:
            yield self._finding(failure.kind, f"{failure.message} {next_step}", **failure.facts)
        if have:
            message = f"The plan is signed by {count(len(have), 'trusted key')}, and needs {need}."
            yield self._finding("missing", f"{message} {next_step}", have=have, need=need)

    def _rollback(
        self, counter: int | None, last: int | None, trust: TrustStore, next_step: str
    ) -> Iterator[Finding]:
        remedy = "If it is still wanted, have it proposed and signed with a higher counter."
        if counter is None:
            message = f"The plan has no counter. {next_step}"
            yield self._finding("rollback", message, reason="NO_COUNTER")
        elif last is not None and counter <= last:
            message = f"The plan's counter is {counter}, and {last} has landed already. {remedy}"
            facts = {"counter": counter, "lastCounter": last}
            yield self._finding("rollback", message, reason="ROLLBACK", **facts)
        elif (lowest := trust.min_counter) is not None and counter < lowest:
            message = f"The plan's counter is {counter}, and the lowest is {lowest}. {remedy}"
            facts = {"counter": counter, "minCounter": lowest}
            yield self._finding("rollback", message, reason="BELOW_MIN", **facts)

    def _finding(self, kind: str, message: str, **facts: Any) -> Finding:
        finding = violation(self.name, message, **facts)
        return finding.model_copy(update={"id": f"signature.{kind}"})
