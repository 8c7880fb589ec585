"""Cursor. The arguments of its tools are known from reports, not from its makers."""

from axiom_tui.agents.hooks.dialects.base import Dialect, HookOutput
from axiom_tui.agents.hooks.edits import DeleteFile, ToolEdit, WriteFile
from axiom_tui.agents.hooks.payload import HookEvent


class Cursor(Dialect):
    name = "cursor"
    title = "Cursor"
    listens_at_prompt = False

    def sent(self, call: HookEvent) -> bool:
        return "conversation_id" in call.payload or "workspace_roots" in call.payload

    def edits(self, call: HookEvent) -> list[ToolEdit]:
        match call.tool:
            case "Write":
                return [WriteFile(call.arguments.text("file_path"), call.arguments.text("content"))]
            case "Delete":
                return [DeleteFile(call.arguments.text("file_path"))]
        return []

    def outlasts_turn(self, call: HookEvent) -> bool:
        return True  # an editor may save later

    def deny(self, reason: str) -> HookOutput:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def allow(self) -> HookOutput:
        return {"permission": "allow"}

    def abstain(self) -> HookOutput:
        return {}  # under `failClosed`, silence counts as a failure

    def add_to_result(self, event: str, text: str) -> HookOutput:
        return {"additional_context": text}

    def continue_turn(self, text: str) -> HookOutput:
        return {"followup_message": text}
