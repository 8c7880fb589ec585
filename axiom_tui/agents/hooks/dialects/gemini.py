"""Gemini CLI."""

from axiom_tui.agents.hooks.dialects.base import Dialect, Reply
from axiom_tui.agents.hooks.edits import Edit, Habits, Replace, Write
from axiom_tui.agents.hooks.payload import Call, Fields

_HABITS = Habits("if-any", keeps_ending=True)


class Gemini(Dialect):
    name = "gemini"
    title = "Gemini CLI"
    joins_reasons = True

    def sent(self, call: Call) -> bool:
        return call.event in ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent")

    def edits(self, call: Call) -> list[Edit]:
        match call.tool:
            case "write_file":
                arguments = call.arguments
                return [Write(arguments.text("file_path"), arguments.text("content"), _HABITS)]
            case "replace":
                return [_replacement(call.arguments)]
        return []

    def call_id(self, call: Call) -> str:
        return call.payload.text("timestamp", default="")

    def deny(self, reason: str) -> Reply:
        return {"decision": "deny", "reason": reason}

    def allow(self) -> Reply:
        return {"decision": "allow"}

    def continue_turn(self, text: str) -> Reply:
        return self.deny(text)


def _replacement(fields: Fields) -> Replace:
    matches = None if fields.flag("allow_multiple") else fields.count("expected_replacements", 1)
    old, new = (fields.text(key).replace("\r\n", "\n") for key in ("old_string", "new_string"))
    return Replace(fields.text("file_path"), old, new, matches, _HABITS)
