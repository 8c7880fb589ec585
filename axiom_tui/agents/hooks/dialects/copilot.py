"""Copilot CLI. Its `apply_patch` and `str_replace_editor` are known only from reports."""

import os
import time

from axiom_tui.agents.hooks.dialects.base import Dialect, HookOutput
from axiom_tui.agents.hooks.dialects.transcript import latest_events
from axiom_tui.agents.hooks.edits import Patch, ReplaceText, ToolEdit, Unpredictable, WriteFile
from axiom_tui.agents.hooks.payload import Fields, HookEvent

# Under Claude Code's event names it sends that agent's tool names, with arguments of its own.
_BORROWED_TOOLS = ("Write", "Edit")
_TOOLS = ("create", "edit", "apply_patch", "str_replace_editor", *_BORROWED_TOOLS)
_PATH = ("path", "file_path")
# It writes its transcript about a tenth of a second late.
_TRANSCRIPT_SECONDS = 2.0
_POLL_SECONDS = 0.02


class Copilot(Dialect):
    name = "copilot"
    title = "Copilot CLI"

    def sent(self, call: HookEvent) -> bool:
        names_no_event = call.payload.get("hook_event_name", "hookEventName") is None
        if "toolName" in call.payload or ("sessionId" in call.payload and names_no_event):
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
        """Only its transcript has that, once it has caught up with this stop."""
        path = call.payload.text("transcriptPath", "transcript_path", default="")
        deadline = time.monotonic() + _TRANSCRIPT_SECONDS
        while os.path.isdir(os.path.dirname(path)) and time.monotonic() < deadline:
            if (message := _last_message(path)) is not None:
                return message
            time.sleep(_POLL_SECONDS)
        return ""

    def deny(self, reason: str) -> HookOutput:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def allow(self) -> HookOutput:
        return {"permissionDecision": "allow"}

    def add_to_result(self, event: str, text: str) -> HookOutput:
        return {"additionalContext": text}


def stands_in_for_claude(call: HookEvent) -> bool:
    """A weak sign: Claude Code itself sends no time, and always names its transcript."""
    lacks_transcript = "transcript_path" not in call.payload
    return "timestamp" in call.payload and (lacks_transcript or "stop_reason" in call.payload)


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


def _last_message(transcript: str) -> str | None:
    """None unless the transcript ends in a stop whose hooks are still running."""
    message, is_at_stop = "", False
    for event in latest_events(transcript):
        match event:
            case {"agentId": str()}:  # a subagent's
                pass
            case {"type": "assistant.message", "data": {"content": str(content)}}:
                message, is_at_stop = content, False
            case {"type": "hook.start" | "hook.end" as kind, "data": {"hookType": "agentStop"}}:
                is_at_stop = kind == "hook.start"
    return message if is_at_stop else None
