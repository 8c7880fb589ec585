"""What a reviewer is told of a plan: the report of its checks, and our own signals."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from axiom_tui.model.errors import AxiomError

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport


class Signal(NamedTuple):
    kind: str
    message: str
    path: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Assessment:
    report: CheckReport | None = None
    blocker: AxiomError | None = None
    signals: list[Signal] = field(default_factory=list)
