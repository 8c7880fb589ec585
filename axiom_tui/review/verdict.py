"""What assessing a plan comes to."""

from dataclasses import dataclass, field

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.report import CheckReport
from axiom_tui.model.signal import Signal


@dataclass(frozen=True)
class Assessment:
    report: CheckReport | None = None
    obstacle: AxiomError | None = None
    signals: list[Signal] = field(default_factory=list)
