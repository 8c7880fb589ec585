"""A call that writes a file as each agent would send it, and its answer as each would read it."""

import json
from pathlib import Path
from typing import Any, Literal

HookVerdict = Literal["allow", "deny", "nothing", "unreadable"]

_RUN = "axiom-tui-doctor"
_DECISION_KEYS = {
    "copilot": ("permissionDecision",),
    "cursor": ("permission",),
    "gemini": ("decision",),
}
_EVENTS = {"gemini": ("BeforeTool", "AfterTool"), "cursor": ("preToolUse", "postToolUse")}


def payload(agent: str, root: Path, path: str, line: str | None, done: bool) -> bytes:
    """The call creates `path` with one line in it, or lacks its arguments. `done` adds a result."""
    tool, arguments = _tool_call(agent, root, path, line or "")
    if line is None:
        arguments = {}
    call: dict[str, Any]
    result: dict[str, Any]
    if agent == "copilot":
        call = {"sessionId": _RUN, "timestamp": 0, "toolName": tool, "toolArgs": arguments}
        result = {"toolResult": {"resultType": "success", "textResultForLlm": "Done."}}
    else:
        before, after = _EVENTS.get(agent, ("PreToolUse", "PostToolUse"))
        name = after if done else before
        call = {"hook_event_name": name, "tool_name": tool, "tool_input": arguments}
        call |= {} if agent == "gemini" else {"tool_use_id": path}
        if agent == "cursor":
            call |= {"conversation_id": _RUN, "workspace_roots": [str(root)]}
            result = {"tool_output": "{}"}
        else:
            call |= {"session_id": _RUN}
            result = {"tool_response": {}}
    return json.dumps(call | {"cwd": str(root)} | (result if done else {})).encode()


def verdict_in(agent: str, output: bytes) -> HookVerdict:
    if not output.strip():
        return "allow" if agent == "codex" else "nothing"  # Codex has no word for it
    try:
        answer = json.loads(output)
    except ValueError:
        return "unreadable"
    for key in _DECISION_KEYS.get(agent, ("hookSpecificOutput", "permissionDecision")):
        answer = answer.get(key) if isinstance(answer, dict) else None
    if answer == "deny":
        return "deny"
    return "allow" if answer == "allow" and agent != "codex" else "unreadable"


def _tool_call(agent: str, root: Path, path: str, line: str) -> tuple[str, dict[str, str]]:
    file, content = str(root / path), f"{line}\n"
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"
    return {
        "claude": ("Write", {"file_path": file, "content": content}),
        "codex": ("apply_patch", {"command": patch}),
        "gemini": ("write_file", {"file_path": file, "content": content}),
        "copilot": ("create", {"path": file, "file_text": content}),
        "vscode": ("create_file", {"filePath": file, "content": content}),
        "opencode": ("write", {"filePath": file, "content": content}),
        "cursor": ("Write", {"file_path": file, "content": content}),
    }[agent]
