"""Cursor. The arguments of its tools are known from reports, not from its makers."""

from axiom_tui.agents.hooks.dialects.base import Dialect, Reply
from axiom_tui.agents.hooks.edits import Delete, Edit, Write
from axiom_tui.agents.hooks.payload import Call


class Cursor(Dialect):
    name = "cursor"
    title = "Cursor"
    continues_at_stop = False

    def sent(self, call: Call) -> bool:
        return "conversation_id" in call.payload or "workspace_roots" in call.payload

    def edits(self, call: Call) -> list[Edit]:
        match call.tool:
            case "Write":
                return [Write(call.arguments.text("file_path"), call.arguments.text("content"))]
            case "Delete":
                return [Delete(call.arguments.text("file_path"))]
        return []

    def outlasts_turn(self, call: Call) -> bool:
        return True  # an editor may save later

    def deny(self, reason: str) -> Reply:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def allow(self) -> Reply:
        return {"permission": "allow"}

    def abstain(self) -> Reply:
        return {}  # under `failClosed`, silence counts as a failure

    def add_to_result(self, event: str, text: str) -> Reply:
        return {"additional_context": text}
