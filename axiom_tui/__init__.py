"""Review, approve and take back what a coding agent wants to write.

The names here are the library for harnesses. They load on first use, so the command starts fast.
"""

TYPE_CHECKING = False  # importing `typing` would slow the hook
if TYPE_CHECKING:
    from axiom_tui.agents.library.edits import Delete, Edit, Replace, Write
    from axiom_tui.agents.library.gate import Gate
    from axiom_tui.agents.library.outcome import GateError, Outcome
    from axiom_tui.engine.compile.draft import Draft

__all__ = ["Delete", "Draft", "Edit", "Gate", "GateError", "Outcome", "Replace", "Write"]

_HOMES = ("agents.library.edits", "agents.library.outcome", "agents.library.gate")


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
