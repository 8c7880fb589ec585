"""Gemini CLI."""

from axiom_tui.agents.hooks.dialects.base import Dialect, HookOutput
from axiom_tui.agents.hooks.dialects.transcript import latest_events
from axiom_tui.agents.hooks.edits import ReplaceText, ToolEdit, WriteFile
from axiom_tui.agents.hooks.payload import Fields, HookEvent


class Gemini(Dialect):
    name = "gemini"
    title = "Gemini CLI"
    joins_reasons = True
    abandons_hooks = True

    def sent(self, call: HookEvent) -> bool:
        return call.event in ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent")

    def edits(self, call: HookEvent) -> list[ToolEdit]:
        match call.tool:
            case "write_file":
                arguments = call.arguments
                return [WriteFile(arguments.text("file_path"), arguments.text("content"))]
            case "replace":
                return [_replacement(call.arguments)]
        return []

    def call_id(self, call: HookEvent) -> str:
        return call.payload.text("timestamp", default="")

    def closing_message(self, call: HookEvent) -> str:
        """It sends all that was said since the prompt. Its transcript has each message apart."""
        everything, last = call.payload.text("prompt_response", default=""), ""
        for event in latest_events(call.payload.text("transcript_path", default="")):
            match event:
                case {"type": "gemini", "content": str(content)}:
                    last = content.strip()
        return last if last and everything.rstrip().endswith(last) else everything

    def deny(self, reason: str) -> HookOutput:
        return {"decision": "deny", "reason": reason}

    def allow(self) -> HookOutput:
        return {"decision": "allow"}

    def continue_turn(self, text: str) -> HookOutput:
        return self.deny(text)


def _replacement(fields: Fields) -> ReplaceText:
    matches = None if fields.flag("allow_multiple") else fields.count("expected_replacements", 1)
    old, new = fields.text("old_string"), fields.text("new_string")
    return ReplaceText(fields.text("file_path"), old, new, matches)
