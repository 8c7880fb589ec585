"""The predicates that axiom-tui runs, by name."""

from axiom_tui.engine.checks.predicates import content, deps, plan, reference, repo, review
from axiom_tui.engine.checks.predicates.base import Predicate
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Check

_ALL: tuple[type[Predicate], ...] = (
    content.EncodingUtf8,
    content.MaxBytes,
    content.NoSecrets,
    deps.DenyDependencies,
    deps.MaxDependencies,
    plan.MaxArtifacts,
    plan.MaxTotalBytes,
    plan.NoDeletes,
    plan.Allow,
    plan.Deny,
    plan.ReservedNames,
    repo.NoOverwriteOf,
    repo.RequireCompanion,
    reference.RequireReference,
    review.NoEnvFiles,
    review.NoNewSecrets,
)
OURS = (review.NoEnvFiles.name, review.NoNewSecrets.name)
PREDICATES = {predicate.name: predicate for predicate in _ALL}

_UNSUPPORTED_FEATURES = {
    "manifest.requireSigned": "signatures",
    "guard.external": "guard programs",
    "expr.cel": "CEL expressions",
    "expr.cedar": "Cedar policies",
}


def predicate_of(check: Check) -> Predicate:
    """The check's predicate with its params validated."""
    if check.predicate not in PREDICATES:
        raise AxiomError(Code.PREDICATE_UNKNOWN, why_not_run(check.predicate))
    params = {} if check.params is None else check.params
    return PREDICATES[check.predicate].from_wire(params, Code.PREDICATE_PARAMS, "Its `params`")


def why_not_run(predicate: str) -> str:
    if feature := _UNSUPPORTED_FEATURES.get(predicate):
        return (
            f"{predicate} is an AXIOM feature ({feature}) that axiom-tui does not support. "
            "Remove the check."
        )
    return f"There is no predicate named {predicate}. Use one of {', '.join(PREDICATES)}."


def reads_repository(predicate: str) -> bool:
    return predicate.startswith("repo.") and predicate in PREDICATES
