"""The paths that the `gate` section of `axiom.json` leaves to a person."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from axiom_tui.engine.checks.layers.stack import gate_of
from axiom_tui.engine.checks.rules.files import path_breaches
from axiom_tui.model.assessment import Signal
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import storable

_MOST_LISTED = 100
_SIGNALS = {
    "path.ask": ("gate-ask", "The policy wants a person to decide about this file."),
    "path.deny": ("gate-deny", "The policy closes this file to an agent's own tools."),
    "path.allow": ("gate-deny", "The policy does not open this file to an agent's own tools."),
}


def gate_signals(root: Path, paths: Iterable[str]) -> list[Signal]:
    """A signal keeps a plan from being approved automatically."""
    signals = []
    with suppress(AxiomError):  # the checks report a faulty policy
        gate = gate_of(root)
        for breach in path_breaches(gate, map(storable, paths)) if gate else ():
            if breach.code in _SIGNALS:
                signals.append(Signal(*_SIGNALS[breach.code], breach.path))
    return signals[:_MOST_LISTED]


def asked_about(root: Path, paths: Iterable[str]) -> list[str]:
    gate = gate_of(root)
    breaches = path_breaches(gate, paths) if gate else ()
    return [each.path for each in breaches if each.outcome == "ask" and each.path]
