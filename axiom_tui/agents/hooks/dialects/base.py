"""What a dialect must know. The answers here are Claude Code's, which most agents took over."""

from abc import ABC, abstractmethod

from axiom_tui.agents.hooks.edits import ToolEdit
from axiom_tui.agents.hooks.payload import HookEvent

HookOutput = dict[str, object] | None
"""What to print. None prints nothing."""


class Dialect(ABC):
    name: str
    title: str
    joins_reasons = False
    """Whether the model reads the reasons of all hooks that deny a call, and not only one."""
    abandons_hooks = False
    """Whether it leaves a hook waiting when its user interrupts the turn."""
    listens_at_prompt = True
    """Whether a hook can add text to a prompt."""
    can_ask = False
    """Whether a hook can make it ask its user about a call, whatever its permissions allow."""

    def sent(self, call: HookEvent) -> bool:
        """Whether the payload bears a sign of this agent."""
        return False

    @abstractmethod
    def edits(self, call: HookEvent) -> list[ToolEdit]:
        """Empty for a tool that is not for editing."""

    def call_id(self, call: HookEvent) -> str:
        """The same for every hook that is sent this call."""
        return call.payload.text("tool_use_id", default="")

    def longest_hold(self, call: HookEvent) -> float | None:
        """In seconds, if the model would go on by itself after a longer one."""
        return None

    def outlasts_turn(self, call: HookEvent) -> bool:
        """Whether the tool may write after the turn has ended, as a subagent's may."""
        return call.is_a_subagents

    def closing_message(self, call: HookEvent) -> str:
        """What the agent said last, at its stop."""
        message = call.payload.get("last_assistant_message")
        return message if isinstance(message, str) else ""

    def deny(self, reason: str) -> HookOutput:
        return before_tool(permissionDecision="deny", permissionDecisionReason=reason)

    def allow(self) -> HookOutput:
        return before_tool(permissionDecision="allow")

    def ask(self, reason: str) -> HookOutput:
        return before_tool(permissionDecision="ask", permissionDecisionReason=reason)

    def abstain(self) -> HookOutput:
        return None

    def add_to_result(self, event: str, text: str) -> HookOutput:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def continue_turn(self, text: str) -> HookOutput:
        return {"decision": "block", "reason": text}


def before_tool(**fields: str) -> HookOutput:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}
