"""Moved to the engine."""

from axiom_tui.engine.processes import Ending, run_to_its_end

__all__ = ["Ending", "run_to_its_end"]
