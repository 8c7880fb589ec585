"""Claude Code."""

from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.edits import ReplaceText, ToolEdit, Unpredictable, WriteFile
from axiom_tui.agents.hooks.payload import Fields, HookEvent


class Claude(Dialect):
    name = "claude"
    title = "Claude Code"
    can_ask = True

    def edits(self, call: HookEvent) -> list[ToolEdit]:
        match call.tool:
            case "Write":
                return [WriteFile(call.arguments.text("file_path"), call.arguments.text("content"))]
            case "Edit":
                return [_replacement(call.arguments.text("file_path"), call.arguments)]
            case "MultiEdit":
                path = call.arguments.text("file_path")
                return [_replacement(path, each) for each in call.arguments.objects("edits")]
            case "NotebookEdit":
                return [Unpredictable(call.arguments.text("notebook_path"))]
        return []


def _replacement(path: str, fields: Fields) -> ReplaceText:
    matches = None if fields.flag("replace_all") else 1
    return ReplaceText(path, fields.text("old_string"), fields.text("new_string"), matches)
