"""The predicates that axiom-tui runs, by name."""

from axiom_tui.engine.checks.predicates import (
    content,
    deps,
    expr,
    guard,
    plan,
    reference,
    repo,
    review,
    signed,
)
from axiom_tui.engine.checks.predicates.base import Predicate
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Check

_ALL: tuple[type[Predicate], ...] = (
    content.EncodingUtf8,
    content.MaxBytes,
    content.NoSecrets,
    deps.DenyDependencies,
    deps.MaxDependencies,
    expr.Cedar,
    expr.Cel,
    guard.External,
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
    signed.RequireSigned,
)
OURS = (review.NoEnvFiles.name, review.NoNewSecrets.name)
PREDICATES = {predicate.name: predicate for predicate in _ALL}


def predicate_of(check: Check) -> Predicate:
    """The check's predicate with its params validated."""
    if check.predicate not in PREDICATES:
        names = ", ".join(PREDICATES)
        message = f"There is no predicate named {check.predicate}. Use one of {names}."
        raise AxiomError(Code.PREDICATE_UNKNOWN, message)
    params = {} if check.params is None else check.params
    return PREDICATES[check.predicate].from_wire(params, Code.PREDICATE_PARAMS, "Its `params`")


def reads_repository(predicate: str) -> bool:
    return predicate.startswith("repo.") and predicate in PREDICATES
