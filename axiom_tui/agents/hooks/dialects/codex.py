"""Codex. It lets an edit through if the answer holds a key that it does not know."""

import re

from axiom_tui.agents.hooks.dialects.base import Dialect, HookOutput
from axiom_tui.agents.hooks.edits import Patch, ToolEdit
from axiom_tui.agents.hooks.payload import HookEvent, MalformedEventError

# Most of its models call tools from a JavaScript cell, which returns to the model after 30 s.
_CELL_SECONDS = 24.0
_RUNS_APPLY_PATCH = r"(?m)(?:^|[;&|(])[ \t]*apply_?patch\b"
# The two scripts that Codex takes for a call of its own tool, and does not give to a shell.
_HEREDOC = r"""(?sx) \s*
    (?: cd [ \t]+ (?: '(?P<single>[^']*)' | "(?P<double>[^"$`\\]*)" | (?P<bare>[\w./@+-]+) )
        [ \t]* && \s* )?
    apply_?patch [ \t]* << [ \t]* (?P<quote>['"]?) (?P<end>\w+) (?P=quote) [ \t]* \n
    (?P<patch>.*?) \n (?P=end) (?: \n (?P<rest>.*) )? \Z
"""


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
                script = call.arguments.get("command")
                return _patch_in_script(script) if isinstance(script, str) else []
        return []

    def call_id(self, call: HookEvent) -> str:
        """A patch in a here-document arrives as the shell's call, and again as one inside it."""
        return call.payload.text("parent_tool_use_id", "tool_use_id", default="")

    def longest_hold(self, call: HookEvent) -> float | None:
        return _CELL_SECONDS if self.call_id(call).startswith("exec-") else None

    def allow(self) -> HookOutput:
        return None  # it takes an explicit `allow` for a hook that failed


def _patch_in_script(script: str) -> list[ToolEdit]:
    if "*** Begin Patch" not in script or not re.search(_RUNS_APPLY_PATCH, script):
        return []
    found = re.match(_HEREDOC, script)
    if found is None or (found["rest"] or "").strip():
        raise MalformedEventError("it runs apply_patch inside a script. Call that tool by itself")
    return [Patch(found["patch"], found["single"] or found["double"] or found["bare"] or "")]
