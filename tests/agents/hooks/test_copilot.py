"""Where Copilot CLI differs from the rest: its transcript, its subagents and its second names."""

import json
import time

import pytest

from axiom_tui.agents.hooks.dialects import DIALECTS, dialect_of
from axiom_tui.agents.hooks.payload import HookEvent
from tests.support.hook_payloads import captured

STOP_BEGINS = {"type": "hook.start", "data": {"hookType": "agentStop"}}
STOP_ENDS = {"type": "hook.end", "data": {"hookType": "agentStop"}}


def event(sent):
    return HookEvent(json.dumps(sent).encode())


def said(text):
    return {"type": "assistant.message", "data": {"content": text}}


def lines(*events):
    return "".join(json.dumps(each) + "\n" for each in events)


@pytest.mark.parametrize(
    "so_far",
    [
        "",
        lines(said("Earlier"), STOP_BEGINS, STOP_ENDS),
        lines(said("Earlier"), STOP_BEGINS | {"agentId": "a"}),
        lines(said("Earlier")) + '{"type": "assist',
    ],
)
def test_the_closing_message_is_read_once_the_transcript_has_caught_up(
    tmp_path, monkeypatch, so_far
):
    transcript = tmp_path / "events.jsonl"
    transcript.write_text(so_far)
    whole = lines(said("Earlier"), said("Done"), said("Mine") | {"agentId": "a"}, STOP_BEGINS)
    monkeypatch.setattr(time, "sleep", lambda _: transcript.write_text(whole))
    stop = captured("copilot", "agentStop", tmp_path, transcriptPath=str(transcript))
    assert DIALECTS["copilot"].closing_message(event(stop)) == "Done"


@pytest.mark.parametrize(
    ("name", "kind"),
    [("userPromptSubmitted", "other"), ("preToolUse-bash", "before"), ("agentStop", "other")],
)
def test_a_subagent_works_within_the_turn_that_started_it(tmp_path, name, kind):
    call = event(captured("copilot", name, tmp_path, "sub", agentId="sub", parentAgentId="main"))
    assert (call.session, call.kind) == ("main", kind)


@pytest.mark.parametrize(
    "fields",
    [
        {"hook_event_name": "UserPromptSubmit", "prompt": "work"},
        {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}},
        {"hook_event_name": "Stop", "transcript_path": "/events.jsonl", "stop_reason": "end_turn"},
    ],
)
def test_it_is_known_under_claudes_event_names(fields):
    sent = {"session_id": "s", "timestamp": "2026-12-30T02:17:57.725Z", **fields}
    assert dialect_of(event(sent), "claude").name == "copilot"
