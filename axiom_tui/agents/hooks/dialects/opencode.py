"""opencode. Our plugin passes its events on, and reads Claude Code's answers."""

from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.edits import Edit, Habits, Patch, Replace, Write
from axiom_tui.agents.hooks.payload import Call, Fields

_HABITS = Habits("if-any")


class Opencode(Dialect):
    name = "opencode"
    title = "opencode"
    continues_at_stop = False

    def edits(self, call: Call) -> list[Edit]:
        match call.tool:
            case "write":
                return [Write(call.arguments.text("filePath"), call.arguments.text("content"))]
            case "edit":
                return [_replacement(call.arguments)]
            case "apply_patch":
                return [Patch(call.arguments.text("patchText"))]
        return []


def _replacement(fields: Fields) -> Replace:
    matches = None if fields.flag("replaceAll") else 1
    old, new = (fields.text(key).replace("\r\n", "\n") for key in ("oldString", "newString"))
    return Replace(fields.text("filePath"), old, new, matches, _HABITS)
