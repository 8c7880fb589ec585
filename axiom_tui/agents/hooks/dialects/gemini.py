"""Gemini CLI."""

from axiom_tui.agents.hooks.call import Call, Fields
from axiom_tui.agents.hooks.dialects.base import Dialect, Reply
from axiom_tui.agents.hooks.edits import Edit, Habits, Replace, Write

_HABITS = Habits("if-any", keeps_ending=True)


class Gemini(Dialect):
    name = "gemini"

    def sent(self, call: Call) -> bool:
        return call.event in ("BeforeTool", "AfterTool")

    def edits(self, call: Call) -> list[Edit]:
        match call.tool:
            case "write_file":
                arguments = call.arguments
                return [Write(arguments.text("file_path"), arguments.text("content"), _HABITS)]
            case "replace":
                return [_replacement(call.arguments)]
        return []

    def deny(self, reason: str) -> Reply:
        return {"decision": "deny", "reason": reason}

    def allow(self) -> Reply:
        return {"decision": "allow"}


def _replacement(fields: Fields) -> Replace:
    matches = None if fields.flag("allow_multiple") else fields.count("expected_replacements", 1)
    old, new = (fields.text(key).replace("\r\n", "\n") for key in ("old_string", "new_string"))
    return Replace(fields.text("file_path"), old, new, matches, _HABITS)
