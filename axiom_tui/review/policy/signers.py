"""Who has signed a plan, for the reviewer. It is shown whether or not a check asks for it."""

from contextlib import suppress

from axiom_tui.engine.checks.floor import load_floor
from axiom_tui.engine.checks.predicates.signed import RequireSigned
from axiom_tui.engine.checks.registry import predicate_of
from axiom_tui.model.assessment import Signer
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.trust import TrustStore
from axiom_tui.model.wording import count
from axiom_tui.review.policy.floors import fallbacks_of
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from axiom_tui.store.trust.files import EMPTY, load_trust_store

# Anyone can attach signatures, and they must not push the approval's question off the screen.
_MOST_FAILURES = 2
_KEYLESS = "Untrusted signature: it is keyless, and axiom-tui cannot verify those."


def signers_of(project: Project, plan: PlanState) -> list[Signer]:
    """By today's trust store. Never raises."""
    is_keyless = plan.bundle and plan.bundle.keyless_signatures
    keyless = [Signer("untrusted", None, None, _KEYLESS)] if is_keyless else []
    try:
        return list(dict.fromkeys(_signers(project, plan) + keyless))
    except (AxiomError, OSError) as error:
        return [Signer("untrusted", None, None, f"Unverified signature: {coded(error)}")]


def trust_store_of(project: Project) -> TrustStore:
    """The one that the project's own checks name, never a plan's. Empty if there is none."""
    path, tree = layout.TRUST_KEYS, project.store.tree
    with suppress(AxiomError):  # the checks report a faulty profile
        for check in load_floor(tree, project.profile, fallbacks_of(project)[0]).checks:
            predicate = predicate_of(check) if check.predicate == RequireSigned.name else None
            if isinstance(predicate, RequireSigned):
                path = predicate.trust_file
    return load_trust_store(tree, path) or EMPTY


def _signers(project: Project, plan: PlanState) -> list[Signer]:
    bundles, bundle = project.store.bundles, plan.bundle
    if bundle and bundle.signatures:
        envelopes = bundles.with_signatures(bundle).signatures
    else:
        envelopes = bundles.signatures(plan.digest)
    if not envelopes:
        return []
    from axiom_tui.engine.signing.keys import key_label  # seldom needed
    from axiom_tui.engine.signing.verification import verify_signatures  # seldom needed

    counter = bundle.manifest.counter if bundle else None
    verified = verify_signatures(envelopes, plan.digest, counter, trust_store_of(project))
    signers = [
        Signer("trusted", key.keyid, key.name, f"Signed by {key_label(key.keyid, key.name)}.")
        for key in verified.keys
    ]
    for failure in verified.failures[:_MOST_FAILURES]:
        is_bad = failure.kind in ("bad", "notCanonical")
        signers.append(
            Signer("bad" if is_bad else "untrusted", failure.hint, None, failure.message)
        )
    if rest := verified.failures[_MOST_FAILURES:]:
        message = f"And {count(len(rest), 'more untrusted or bad signature')}."
        signers.append(Signer("untrusted", None, None, message))
    return signers
