"""Our advice about what a plan writes: the things that a reader's eye would slide over."""

from axiom_tui.review.signals.content import signals_of
from axiom_tui.review.signals.overlap import overlap_signals

__all__ = ["overlap_signals", "signals_of"]
