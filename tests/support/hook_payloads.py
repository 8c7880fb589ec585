"""Stand-ins for the agents: the payloads that each sends, and the hook run as they run it."""

import json
import subprocess
import time

from axiom_tui.review.state.project import Project
from axiom_tui.store.presence import waiters
from tests.support.cli import COMMAND
from tests.support.projects import RECORDED

PATIENCE_SECONDS = 60
CAPTURED = RECORDED / "hooks"
_TEMPLATES = {
    "claude": ("PreToolUse-Write", "PostToolUse-Write"),
    "codex": ("PreToolUse-apply_patch", "PostToolUse-apply_patch"),
    "gemini": ("BeforeTool-write_file", "AfterTool-write_file"),
    "copilot": ("preToolUse-create", "postToolUse-edit"),
}


def captured(agent, name, root, run="run-1", **more):
    """What the real CLI sent, as if from this project and session."""
    text = (CAPTURED / agent / f"{name}.json").read_text()
    sent = json.loads(text.replace('"/project', json.dumps(str(root))[:-1]))
    return sent | {"sessionId" if agent == "copilot" else "session_id": run} | more


def payload(agent, root, tool, arguments, after=False, run="run-1", **more):
    """A captured payload with another call in it. Those of the editors are known from reports."""
    call = {"tool_name": tool, "tool_input": arguments}
    event = "PostToolUse" if after else "PreToolUse"
    match agent:
        case "copilot":
            call = {"toolName": tool, "toolArgs": arguments}
        case "cursor":
            place = {"conversation_id": run, "workspace_roots": [str(root)]}
            return place | call | {"hook_event_name": "p" + event[1:]} | more
        case "vscode" | "opencode":
            return {"cwd": str(root), "session_id": run, "hook_event_name": event} | call | more
    return captured(agent, _TEMPLATES[agent][after], root, run) | call | more


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])


def creation(agent, root, path, line):
    """The tool and the arguments with which the agent makes a file of one line."""
    target, content = str(root / path), f"{line}\n"
    return {
        "claude": ("Write", {"file_path": target, "content": content}),
        "codex": ("apply_patch", {"command": patch(f"*** Add File: {path}", f"+{line}")}),
        "gemini": ("write_file", {"file_path": target, "content": content}),
        "copilot": ("create", {"path": target, "file_text": content}),
        "vscode": ("create_file", {"filePath": target, "content": content}),
        "opencode": ("write", {"filePath": target, "content": content}),
        "cursor": ("Write", {"file_path": target, "content": content}),
    }[agent]


class Hook:
    """One run of the hook. With nothing to send, its standard input stays open."""

    def __init__(self, sent, *options, command=COMMAND, cwd=None):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen([*command, "hook", *map(str, options)], cwd=cwd, **pipes)
        if sent is not None:
            with self.process.stdin as stdin:
                stdin.write(sent if isinstance(sent, bytes) else json.dumps(sent).encode())

    def waits(self, root, count=1):
        """The digest of a plan that is in the inbox and awaited, once `count` such plans are."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while len(digests := _awaited(root)) < count:
            assert self.process.poll() is None, self.ending()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return min(digests)

    def ending(self):
        code = self.process.wait(PATIENCE_SECONDS)
        return code, self.process.stdout.read().decode(), self.process.stderr.read().decode()

    def reply(self):
        code, out, err = self.ending()
        assert code == 0
        assert err == ""
        return json.loads(out) if out else None

    def denial(self):
        """The reason, in the dialect of Claude Code and Codex."""
        said = self.reply()["hookSpecificOutput"]
        assert said["permissionDecision"] == "deny"
        return said["permissionDecisionReason"]

    def allows(self):
        return self.reply()["hookSpecificOutput"]["permissionDecision"] == "allow"

    def close(self):
        with self.process:
            self.process.kill()


def _awaited(root):
    """Sealing ends with the copying of the base."""
    with Project(root) as project:
        store = project.store
        reviews = [store.reviews.latest(each.digest) for each in waiters(store.data)]
        undecided = [each for each in reviews if each and each.is_open]
        return {each.digest for each in undecided if store.reviews.versions(each.id, "base")}
