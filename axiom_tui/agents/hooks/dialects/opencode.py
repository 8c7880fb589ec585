"""opencode. Our plugin passes its events on, and reads Claude Code's answers."""

from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.edits import Patch, ReplaceText, ToolEdit, WriteFile
from axiom_tui.agents.hooks.payload import Fields, HookEvent


class Opencode(Dialect):
    name = "opencode"
    title = "opencode"

    def edits(self, call: HookEvent) -> list[ToolEdit]:
        match call.tool:
            case "write":
                return [WriteFile(call.arguments.text("filePath"), call.arguments.text("content"))]
            case "edit":
                return [_replacement(call.arguments)]
            case "apply_patch":
                return [Patch(call.arguments.text("patchText"))]
        return []


def _replacement(fields: Fields) -> ReplaceText:
    matches = None if fields.flag("replaceAll") else 1
    old, new = fields.text("oldString"), fields.text("newString")
    return ReplaceText(fields.text("filePath"), old, new, matches)
