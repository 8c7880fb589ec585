"""Copilot in VS Code. The arguments of its tools are known from reports, not from its makers."""

from axiom_tui.agents.hooks.dialects.base import Dialect, HookOutput, before_tool
from axiom_tui.agents.hooks.edits import Patch, ReplaceText, ToolEdit, Unpredictable, WriteFile
from axiom_tui.agents.hooks.payload import Fields, HookEvent

_OPAQUE_TOOLS = ("insert_edit_into_file", "edit_notebook_file")
_OWN_TOOLS = ("create_file", "replace_string_in_file", "multi_replace_string_in_file")


class VsCode(Dialect):
    name = "vscode"
    title = "VS Code"
    listens_at_prompt = False

    def sent(self, call: HookEvent) -> bool:
        if call.tool == "apply_patch":
            return "input" in call.arguments
        return call.tool in _OWN_TOOLS or call.tool in _OPAQUE_TOOLS

    def edits(self, call: HookEvent) -> list[ToolEdit]:
        match call.tool:
            case "create_file":
                return [WriteFile(call.arguments.text("filePath"), call.arguments.text("content"))]
            case "replace_string_in_file":
                return [_replacement(call.arguments)]
            case "multi_replace_string_in_file":
                return [_replacement(each) for each in call.arguments.objects("replacements")]
            case "apply_patch":
                return [Patch(call.arguments.text("input"))]
        return (
            [Unpredictable(call.arguments.text("filePath"))] if call.tool in _OPAQUE_TOOLS else []
        )

    def outlasts_turn(self, call: HookEvent) -> bool:
        return True  # an editor may save later

    def deny(self, reason: str) -> HookOutput:
        # Only the context reaches the model.
        return before_tool(
            permissionDecision="deny", permissionDecisionReason=reason, additionalContext=reason
        )

    def continue_turn(self, text: str) -> HookOutput:
        return {
            "hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": text}
        }


def _replacement(fields: Fields) -> ReplaceText:
    old, new = fields.text("oldString"), fields.text("newString")
    return ReplaceText(fields.text("filePath"), old, new, 1)
