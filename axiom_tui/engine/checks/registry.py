"""The predicates that axiom-tui runs, by name."""

from axiom_tui.engine.checks.predicates import content, deps, manifest, path, repo
from axiom_tui.engine.checks.predicates.base import Predicate
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Check

_ALL: tuple[type[Predicate], ...] = (
    content.NoSecrets,
    deps.MaxDependencies,
    manifest.MaxArtifacts,
    manifest.MaxTotalBytes,
    manifest.NoDeletes,
    path.Deny,
    path.ReservedNames,
    repo.NoOverwriteOf,
)
PREDICATES = {predicate.name: predicate for predicate in _ALL}


def predicate_of(check: Check) -> Predicate:
    """The check's predicate with its params validated."""
    if check.predicate not in PREDICATES:
        message = (
            f"axiom-tui does not run {check.predicate}. "
            f"Remove the check, or use one of {', '.join(PREDICATES)}."
        )
        raise AxiomError(Code.PREDICATE_UNKNOWN, message)
    params = {} if check.params is None else check.params
    return PREDICATES[check.predicate].from_wire(params, Code.PREDICATE_PARAMS, "Its `params`")
