"""Each agent gets its own answers, to the letter: a foreign key can let an edit through."""

import json
import subprocess
import sys

import pytest

from axiom_tui.agents.hooks.dialects import DIALECTS, dialect_of
from axiom_tui.agents.hooks.payload import HookEvent
from tests.support.cli import apply, roll_back, states
from tests.support.hook_payloads import CAPTURED, captured, creation, patch, payload
from tests.support.projects import files_of, write_files

pytestmark = pytest.mark.processes


def before_tool(decision, **fields):
    said = {"hookEventName": "PreToolUse", "permissionDecision": decision}
    return {"hookSpecificOutput": said | fields}


def denial(agent, reason):
    return {
        "claude": before_tool("deny", permissionDecisionReason=reason),
        "codex": before_tool("deny", permissionDecisionReason=reason),
        "opencode": before_tool("deny", permissionDecisionReason=reason),
        "gemini": {"decision": "deny", "reason": reason},
        "copilot": {"permissionDecision": "deny", "permissionDecisionReason": reason},
        "vscode": before_tool("deny", permissionDecisionReason=reason, additionalContext=reason),
        "cursor": {"permission": "deny", "agent_message": reason, "user_message": reason},
    }[agent]


def context(agent, text):
    event = "AfterTool" if agent == "gemini" else "PostToolUse"
    flat = {"copilot": {"additionalContext": text}, "cursor": {"additional_context": text}}
    return flat.get(
        agent, {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    )


ALLOWED = {
    "claude": before_tool("allow"),
    "codex": None,
    "opencode": before_tool("allow"),
    "gemini": {"decision": "allow"},
    "copilot": {"permissionDecision": "allow"},
    "vscode": before_tool("allow"),
    "cursor": {"permission": "allow"},
}
NO_OPINION = dict.fromkeys(DIALECTS) | {"cursor": {}}
every_agent = pytest.mark.parametrize("agent", DIALECTS)


@every_agent
def test_a_rejection_an_approval_and_a_different_write(agent, watched, hook, cli):
    call = creation(agent, watched, "a.txt", "one")
    first = hook(payload(agent, watched, *call), "--agent", agent)
    digest = first.waits(watched)
    assert cli(watched, "reject", digest, "-m", "Not yet.").code == 0
    reason = (
        "axiom-tui: The reviewer rejected the edit. Nothing was written. Their reason: Not yet."
    )
    assert first.reply() == denial(agent, reason)

    unnamed = ("--agent", agent) if agent == "opencode" else ()  # only our plugin sends these
    second = hook(payload(agent, watched, *call), *unnamed)
    assert second.waits(watched) == digest
    assert apply(cli, watched, digest).json["status"] == "approved"
    assert second.reply() == ALLOWED[agent]
    assert files_of(watched) == {}

    write_files(watched, {"a.txt": "two\n"})
    told = hook(payload(agent, watched, *call, after=True), "--agent", agent).reply()
    assert told == context(
        agent,
        "axiom-tui: What was written differs from what the reviewer approved, and they have been "
        "shown the difference. Read the files again before you go on.",
    )
    assert states(cli, watched)["create-a-txt"] == "diverged"


@every_agent
@pytest.mark.parametrize("after", [False, True])
def test_other_tools_get_no_opinion(agent, after, root, hook):
    sent = payload(agent, root, "Bash", {"command": "echo hi > a.txt"}, after)
    assert hook(sent, "--agent", agent).reply() == NO_OPINION[agent]
    assert list(root.iterdir()) == []


@every_agent
def test_a_payload_that_is_no_object_is_denied(agent, hook):
    reason = (
        "axiom-tui: The call was stopped. The hook cannot read this tool call: the payload is not "
        "a JSON object. If the call is right, ask your user to run `axiom-tui doctor`."
    )
    assert hook(b"[]", "--agent", agent).reply() == denial(agent, reason)


def test_other_tools_load_nothing_heavy(root):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "axiom_tui", "hook", "--agent", "claude"],
        input=json.dumps(payload("claude", root, "Read", {"file_path": "a.txt"})),
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "axiom_tui.agents.hooks.main" in loaded
    assert loaded.isdisjoint({"click", "pydantic", "rich", "dataclasses", "axiom_tui.model"})


@pytest.mark.parametrize(
    ("configured_for", "sender"),
    [("claude", "cursor"), ("claude", "vscode"), ("claude", "copilot"), ("copilot", "vscode")],
)
def test_an_agent_that_runs_anothers_hook_is_answered_in_its_own_dialect(
    configured_for, sender, root
):
    sent = payload(sender, root, *creation(sender, root, "a.txt", "one"))
    assert dialect_of(HookEvent(json.dumps(sent).encode()), configured_for).name == sender


def test_a_field_of_another_agents_does_not_hide_an_edit(root):
    arguments = {"file_path": "a.txt", "old_string": "a", "new_string": "b"}
    sent = payload("claude", root, "Edit", arguments, conversation_id="c")
    assert dialect_of(HookEvent(json.dumps(sent).encode()), "claude").name == "claude"


def test_copilot_is_known_by_its_arguments_under_claudes_tool_names(root):
    sent = payload("claude", root, "Edit", {"path": "a.txt", "old_str": "a", "new_str": "b"})
    call = HookEvent(json.dumps(sent).encode())
    dialect = dialect_of(call, "claude")
    (edit,) = dialect.edits(call)
    assert dialect.name == "copilot"
    assert edit.path == "a.txt"
    assert edit.old == "a"
    assert edit.new == "b"


def test_a_codex_patch_over_several_files_is_one_plan_and_rolls_back(watched, hook, cli):
    write_files(watched, {"keep.py": "a\nb\n", "old/run.sh": "x\n", "gone.txt": "bye\n"})
    (watched / "old/run.sh").chmod(0o755)
    before = files_of(watched)
    text = patch(
        *("*** Update File: keep.py", "@@ a", "-b", "+c"),
        *("*** Update File: old/run.sh", "*** Move to: new/run.sh", "-x", "+y"),
        "*** Delete File: gone.txt",
    )
    call = "apply_patch", {"command": text}
    held = hook(payload("codex", watched, *call), "--agent", "codex")
    digest = held.waits(watched)
    apply(cli, watched, digest)
    assert held.reply() is None

    write_files(watched, {"keep.py": "a\nc\n", "new/run.sh": "y\n"})
    (watched / "old/run.sh").unlink()
    (watched / "gone.txt").unlink()
    assert hook(payload("codex", watched, *call, after=True), "--agent", "codex").reply() is None
    assert states(cli, watched) == {"edit-gone-txt-and-3-more": "applied"}
    assert roll_back(cli, watched, digest).code == 0
    assert files_of(watched) == before
    assert not (watched / "new").exists()


EDIT_TOOLS = ("Write", "Edit", "apply_patch", "heredoc", "write_file", "replace", "create", "edit")
KINDS = {
    "before": ("PreToolUse", "preToolUse", "BeforeTool"),
    "after": ("PostToolUse", "PostToolUseFailure", "postToolUse", "AfterTool"),
    "start": ("SessionStart", "sessionStart"),
    "prompt": ("UserPromptSubmit", "userPromptSubmitted", "BeforeAgent"),
    "stop": ("Stop", "agentStop", "AfterAgent"),
    "end": ("SessionEnd", "sessionEnd"),
    "other": ("PostToolBatch", "Notification"),
}


@pytest.mark.parametrize(
    ("agent", "name"), [(file.parent.name, file.stem) for file in sorted(CAPTURED.glob("*/*.json"))]
)
def test_every_captured_payload_is_understood(agent, name, root):
    call = HookEvent(json.dumps(captured(agent, name, root)).encode())
    event, *details = name.split("-")
    dialect = dialect_of(call, agent)

    assert event in KINDS[call.kind]
    assert call.session == "run-1"
    assert dialect.name == agent
    assert bool(dialect.edits(call)) == any(each in EDIT_TOOLS for each in details)
