"""One way in which a call or a change goes against the `gate` section, and what follows from it."""

from typing import Literal, NamedTuple

from axiom_tui.engine.checks.layers.gate import GatePolicy

Outcome = Literal["deny", "ask", "warn"]


class Breach(NamedTuple):
    code: str
    """AXIOM's, so that `hard` can name it."""
    outcome: Outcome
    message: str
    path: str | None = None
    match: str | None = None
    """For a secret: a fingerprint of what was found, not yet salted."""


def forbidden(gate: GatePolicy, code: str, message: str, path: str | None = None) -> Breach:
    outcome: Outcome = "warn" if gate.only_warns and not gate.is_hard(code) else "deny"
    return Breach(code, outcome, message, path)
