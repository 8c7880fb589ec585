"""Claude Code."""

from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.edits import Edit, Habits, Opaque, Replace, Write
from axiom_tui.agents.hooks.payload import Call, Fields

_HABITS = Habits("if-most", deletes_line_break=True)


class Claude(Dialect):
    name = "claude"
    title = "Claude Code"

    def edits(self, call: Call) -> list[Edit]:
        match call.tool:
            case "Write":
                return [Write(call.arguments.text("file_path"), call.arguments.text("content"))]
            case "Edit":
                return [_replacement(call.arguments.text("file_path"), call.arguments)]
            case "MultiEdit":
                path = call.arguments.text("file_path")
                return [_replacement(path, each) for each in call.arguments.objects("edits")]
            case "NotebookEdit":
                return [Opaque(call.arguments.text("notebook_path"))]
        return []


def _replacement(path: str, fields: Fields) -> Replace:
    matches = None if fields.flag("replace_all") else 1
    return Replace(path, fields.text("old_string"), fields.text("new_string"), matches, _HABITS)
