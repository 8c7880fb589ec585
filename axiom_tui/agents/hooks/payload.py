"""One tool call or other event, whichever way an agent spells the fields of its payload."""

import json
import os
import re
import zlib

_FAILURE = "posttoolusefailure"
_KINDS = {
    "before": ("pretooluse", "beforetool"),
    "after": ("posttooluse", "aftertool", _FAILURE),
    "start": ("sessionstart",),
    "prompt": ("userpromptsubmit", "userpromptsubmitted", "beforeagent", "beforesubmitprompt"),
    "stop": ("stop", "agentstop", "afteragent"),
    "end": ("sessionend",),
}
# Copilot CLI names no event. The first of these fields that it sends tells which it is.
_IMPLIED_EVENTS = {
    "toolResult": "postToolUse",
    "error": "postToolUse",
    "toolName": "preToolUse",
    "tool_name": "preToolUse",
    "stopReason": "agentStop",
    "source": "sessionStart",
    "prompt": "userPromptSubmitted",
    "reason": "sessionEnd",
}
# What another tool changes is still found, by the scan before the next one.
_ONLY_LOOK = {
    *("read", "read_file", "read_many_files", "view", "view_image", "notebookread"),
    *("glob", "grep", "rg", "grep_search", "file_search", "search_file_content", "semantic_search"),
    *("ls", "list", "list_dir", "list_directory", "toolsearch"),
    *("webfetch", "web_fetch", "websearch", "google_web_search"),
    *("todowrite", "write_todos", "update_plan", "report_intent"),
    *("askuserquestion", "ask_user", "question", "enterplanmode", "exitplanmode"),
}
# Copilot CLI gives a subagent a session of its own. Its work belongs to the turn that started it.
_PARENT_FIELDS = ("parentAgentId", "parent_agent_id")
_PATH_FIELDS = ("file_path", "filePath", "path", "notebook_path")
_TO_THE_BACKGROUND = r"(?m)(?<![&>|])&[ \t]*(?:$|[);]|\w)|\b(?:nohup|setsid)\b"


class MalformedEventError(Exception):
    """The message completes "The hook cannot read this tool call: "."""


class Fields:
    """A JSON object whose values are checked as they are read."""

    def __init__(self, values: object, what: str) -> None:
        if not isinstance(values, dict):
            raise MalformedEventError(f"{what} is not a JSON object")
        self._values: dict[str, object] = values

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, *spellings: str) -> object:
        found = (self._values.get(key) for key in spellings)
        return next((value for value in found if value is not None), None)

    def text(self, *spellings: str, default: str | None = None) -> str:
        value = self.get(*spellings)
        if value is None:
            value = default
        if not isinstance(value, str):
            raise MalformedEventError(f"`{spellings[0]}` is missing or not a string")
        return value

    def flag(self, key: str) -> bool:
        value = self.get(key)
        if not isinstance(value, bool | None):
            raise MalformedEventError(f"`{key}` is neither true nor false")
        return bool(value)

    def count(self, key: str, default: int) -> int:
        value = self.get(key) if key in self else default
        if type(value) is not int or value < 1:
            raise MalformedEventError(f"`{key}` is not a positive whole number")
        return value

    def objects(self, key: str) -> list["Fields"]:
        values = self.get(key)
        if not isinstance(values, list) or not values:
            raise MalformedEventError(f"`{key}` is missing, empty or not a list")
        return [Fields(each, f"an item of `{key}`") for each in values]


class HookEvent:
    def __init__(self, data: bytes, hooks_folder: str = ".") -> None:
        self.data = data
        self._hooks_folder = hooks_folder
        self.payload = payload = Fields(_parsed(data, "the payload"), "the payload")
        implied = (event for field, event in _IMPLIED_EVENTS.items() if field in payload)
        default = next(implied, "preToolUse")
        self.event = payload.text("hook_event_name", "hookEventName", default=default)
        kinds = (kind for kind, events in _KINDS.items() if self.event.lower() in events)
        self.kind = next(kinds, "other")
        if self.kind in ("prompt", "stop") and self.is_a_subagents:
            self.kind = "other"
        self.is_before = self.kind == "before"
        self.is_after = self.kind == "after"
        self.tool = payload.text("tool_name", "toolName") if self.is_before or self.is_after else ""

    @property
    def arguments(self) -> Fields:
        """Bare text, which is how Copilot CLI sends a patch, stands under `input`."""
        given = self.payload.get("tool_input", "toolArgs")
        if isinstance(given, str):
            is_json = given.lstrip().startswith("{")
            given = _parsed(given, "the tool's input") if is_json else {"input": given}
        return Fields(given, "the tool's input")

    @property
    def cwd(self) -> str:
        match self.payload.get("cwd"), self.payload.get("workspace_roots"):
            case str(folder), _ if folder:
                pass
            case _, [str(folder), *_]:
                pass
            case _:
                folder = self._hooks_folder
        return os.path.abspath(folder)

    @property
    def session(self) -> str | None:
        fields = (*_PARENT_FIELDS, "session_id", "sessionId", "conversation_id")
        return self.payload.text(*fields, default="") or None

    @property
    def prompt(self) -> str:
        return self.payload.text("prompt", default="")

    @property
    def command(self) -> str | None:
        """What a shell tool was asked to run."""
        command = self._input.get("command")
        is_a_patch = self.tool == "apply_patch" or any(map(self._input.get, _PATH_FIELDS))
        if command is None or is_a_patch:
            return None
        if isinstance(command, list):
            import shlex  # few agents send a command as its words

            return shlex.join(map(str, command))
        return str(command)

    @property
    def key(self) -> str:
        """The same before and after a call, although a tool may correct its own input."""
        call_id, file = self.payload.get("tool_use_id"), self._input.get(*_PATH_FIELDS)
        name = file and os.path.basename(str(file))
        asked = (
            None if call_id else name or self.command or self.payload.get("tool_input", "toolArgs")
        )
        text = json.dumps([self.tool, call_id, name, asked, self.prompt], sort_keys=True)
        return f"{zlib.crc32(text.encode()):08x}"

    @property
    def only_looks(self) -> bool:
        return self.tool.lower() in _ONLY_LOOK

    @property
    def is_for_the_gate(self) -> bool:
        """Whether it calls our MCP server. Each agent puts the server's name before the tool's."""
        return "axiom_" in self.tool

    @property
    def is_a_subagents(self) -> bool:
        return self.payload.get("agent_id", *_PARENT_FIELDS) is not None

    @property
    def runs_in_background(self) -> bool:
        is_asked = self._input.get("run_in_background", "is_background", "isBackground", "detach")
        return bool(is_asked or re.search(_TO_THE_BACKGROUND, self.command or ""))

    @property
    def _input(self) -> Fields:
        """Unlike `arguments`, it takes any input: no tool's own format is our business here."""
        try:
            return self.arguments
        except MalformedEventError:
            return Fields({}, "the tool's input")

    @property
    def was_interrupted(self) -> bool:
        return self.payload.get("is_interrupt") is True

    @property
    def failed(self) -> bool:
        """Whether the tool says that it did not do its work."""
        match self.payload.get("tool_response", "toolResult", "tool_result"):
            case {"error": error} if error:
                return True
            case {"resultType": result} | {"result_type": result}:
                return bool(result != "success")
        return self.event.lower() == _FAILURE or bool(self.payload.get("error"))


def _parsed(data: bytes | str, what: str) -> object:
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise MalformedEventError(f"{what} is not JSON ({error})") from error
