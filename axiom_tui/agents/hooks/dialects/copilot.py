"""Copilot CLI. Its `apply_patch` and `str_replace_editor` are known only from reports."""

import json

from axiom_tui.agents.hooks.dialects.base import Dialect, HookOutput
from axiom_tui.agents.hooks.edits import Patch, ReplaceText, ToolEdit, Unpredictable, WriteFile
from axiom_tui.agents.hooks.payload import Fields, HookEvent

# Under Claude Code's event names it sends that agent's tool names, with arguments of its own.
_BORROWED_TOOLS = ("Write", "Edit")
_TOOLS = ("create", "edit", "apply_patch", "str_replace_editor", *_BORROWED_TOOLS)
_PATH = ("path", "file_path")


class Copilot(Dialect):
    name = "copilot"
    title = "Copilot CLI"
    listens_at_prompt = False

    def sent(self, call: HookEvent) -> bool:
        if "toolName" in call.payload or ("sessionId" in call.payload and not call.tool):
            return True
        if call.tool in _BORROWED_TOOLS:
            return "path" in call.arguments or "input" in call.arguments
        if call.tool == "apply_patch":
            return isinstance(call.payload.get("tool_input"), str)
        return call.tool in _TOOLS

    def edits(self, call: HookEvent) -> list[ToolEdit]:
        if call.tool not in _TOOLS:
            return []
        arguments = call.arguments
        if call.tool == "apply_patch" or "input" in arguments:
            return [Patch(arguments.text("input", "patch", "command"))]
        return _file_edits(arguments.text("command", default=call.tool), arguments)

    def call_id(self, call: HookEvent) -> str:
        return ""  # it sends none under its own event names

    def closing_message(self, call: HookEvent) -> str:
        """Only its transcript has that."""
        path, message = call.payload.text("transcriptPath", "transcript_path", default=""), ""
        try:
            with open(path, "rb") as transcript:
                for line in transcript:
                    match json.loads(line) if b'"assistant.message"' in line else None:
                        case {"type": "assistant.message", "data": {"content": str(content)}}:
                            message = content
        except (OSError, ValueError):  # it may be half written
            return message
        return message

    def deny(self, reason: str) -> HookOutput:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def allow(self) -> HookOutput:
        return {"permissionDecision": "allow"}

    def add_to_result(self, event: str, text: str) -> HookOutput:
        return {"additionalContext": text}


def _file_edits(command: str, fields: Fields) -> list[ToolEdit]:
    match command:
        case "view":
            return []
        case "create" | "Write":
            return [WriteFile(fields.text(*_PATH), fields.text("file_text", "content"))]
        case "edit" | "str_replace" | "Edit":
            old = fields.text("old_str", "old_string")
            new = fields.text("new_str", "new_string", default="")
            return [ReplaceText(fields.text(*_PATH), old, new, 1)]
    return [Unpredictable(fields.text(*_PATH))]
