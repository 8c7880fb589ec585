"""Codex. It lets an edit through if the answer holds a key that it does not know."""

import re

from axiom_tui.agents.hooks.dialects.base import Dialect, HookOutput
from axiom_tui.agents.hooks.edits import Patch, ToolEdit
from axiom_tui.agents.hooks.payload import HookEvent

# Most of its models call tools from a JavaScript cell, which returns to the model after 30 s.
_CELL_SECONDS = 24.0
_RUNS_APPLY_PATCH = r"(?m)(?:^|[;&|(])[ \t]*apply_?patch\b"


class Codex(Dialect):
    name = "codex"
    title = "Codex"

    def sent(self, call: HookEvent) -> bool:
        return call.tool == "apply_patch" or (call.tool == "Bash" and "turn_id" in call.payload)

    def edits(self, call: HookEvent) -> list[ToolEdit]:
        match call.tool:
            case "apply_patch":
                return [Patch(call.arguments.text("command"))]
            case "Bash":
                script = call.command or ""
                return [Patch(script, in_script=True)] if _runs_a_patch(script) else []
        return []

    def call_id(self, call: HookEvent) -> str:
        """A patch in a here-document arrives as the shell's call, and again as one inside it."""
        return call.payload.text("parent_tool_use_id", "tool_use_id", default="")

    def longest_hold(self, call: HookEvent) -> float | None:
        return _CELL_SECONDS if self.call_id(call).startswith("exec-") else None

    def allow(self) -> HookOutput:
        return None  # it takes an explicit `allow` for a hook that failed


def _runs_a_patch(script: str) -> bool:
    return "*** Begin Patch" in script and bool(re.search(_RUNS_APPLY_PATCH, script))
