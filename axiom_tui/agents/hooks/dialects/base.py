"""What a dialect must know. The answers here are Claude Code's, which most agents took over."""

from abc import ABC, abstractmethod

from axiom_tui.agents.hooks.call import Call
from axiom_tui.agents.hooks.edits import Edit

Reply = dict[str, object] | None
"""What to print. None prints nothing."""


class Dialect(ABC):
    name: str

    def sent(self, call: Call) -> bool:
        """Whether the payload bears a sign of this agent."""
        return False

    @abstractmethod
    def edits(self, call: Call) -> list[Edit]:
        """Empty for a tool that is not for editing."""

    def deny(self, reason: str) -> Reply:
        return before_tool(permissionDecision="deny", permissionDecisionReason=reason)

    def allow(self) -> Reply:
        return before_tool(permissionDecision="allow")

    def abstain(self) -> Reply:
        return None

    def add_to_result(self, event: str, text: str) -> Reply:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def before_tool(**fields: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}
