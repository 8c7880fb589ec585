"""Calls that arrive twice, are interrupted or outlast the model's patience; a session's end."""

import subprocess
import sys

import pytest

from axiom_tui.store import sessions
from axiom_tui.store.data_dir import DataDir
from tests.support.cli import COMMAND, apply, states
from tests.support.hook_payloads import captured, creation, payload
from tests.support.projects import write_files

pytestmark = pytest.mark.processes

EVENTS = {
    "claude": ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"),
    "codex": ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"),
    "gemini": ("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"),
    "copilot": ("sessionStart", "userPromptSubmitted", "agentStop", "sessionEnd"),
}
every_agent = pytest.mark.parametrize("agent", EVENTS)


@pytest.fixture
def send(hook, root):
    def start(agent, kind, **more):
        name = EVENTS[agent][("start", "prompt", "stop", "end").index(kind)]
        return hook(captured(agent, name, root), "--agent", agent, **more)

    return start


@pytest.fixture
def edit(hook, root):
    def start(agent, *options, deadline=60, **more):
        sent = payload(agent, root, *creation(agent, root, "a.txt", "one"), **more)
        return hook(sent, "--agent", agent, *options, deadline=deadline)

    return start


def reason_for(cli, root):
    return cli(root, "log", "--json").json["entries"][0]["decision"]["reason"]


def test_a_call_through_two_entries_has_one_review_and_one_answer(watched, edit, cli):
    cli(watched, "init", "--yes", "--agent", "claude")
    both = [edit("claude"), edit("claude", "--scope", "user")]
    digest = both[0].waits(watched)
    cli(watched, "steer", "-m", "Keep it short")
    assert all("Keep it short" in each.denial() for each in both)

    both = [edit("claude", "--scope", "user"), edit("claude")]
    cli(watched, "reject", both[0].waits(watched), "-m", "No")
    assert all(each.denial().endswith("No") for each in both)
    assert len(cli(watched, "show", digest, "--json").json["decisions"]) == 1


def test_the_second_entry_takes_over_from_one_that_was_killed(watched, edit, cli):
    cli(watched, "init", "--yes", "--agent", "claude")
    first = edit("claude")
    first.waits(watched)
    second = edit("claude", "--scope", "user")
    first.close()
    apply(cli, watched, second.waits(watched))
    assert second.allows()


def test_one_approval_lets_one_of_two_equal_calls_run(watched, edit, cli):
    first = edit("codex", tool_use_id="one")
    digest = first.waits(watched)
    second = edit("codex", tool_use_id="two")
    while len(list((watched / ".axiom/review/present").glob("*.waiter"))) < 3:
        second.waits(watched)
    apply(cli, watched, digest)

    allowed, denied = sorted([first.reply(), second.reply()], key=bool)
    assert allowed is None
    assert "Do not repeat it" in str(denied)


@pytest.mark.parametrize("decision", ["reject", "apply"])
def test_codex_hears_at_its_stop_what_it_did_not_wait_for(watched, edit, send, cli, decision):
    assert "waiting for its reviewer" in edit("codex", deadline=2).denial()
    stop = send("codex", "stop")
    digest = stop.waits(watched)
    cli(
        watched, decision, digest, "-m", "Because", *(["--confirm", digest] * (decision == "apply"))
    )

    reply = stop.reply()
    assert reply["decision"] == "block"
    assert ("rejected" if decision == "reject" else "already written") in reply["reason"]
    assert reply["reason"].count("Because") == 1
    assert send("codex", "stop").reply() is None


def test_codex_is_not_told_twice_what_its_retry_heard(watched, edit, send, cli):
    edit("codex", deadline=2).denial()
    retry = edit("codex", tool_use_id="exec-2")
    apply(cli, watched, retry.waits(watched))
    assert retry.reply() is None
    write_files(watched, {"a.txt": "one\n"})
    assert send("codex", "stop").reply() is None
    assert states(cli, watched) == {"create-a-txt": "applied"}


def test_a_plan_that_waits_for_the_app_outlives_its_session(unwatched, edit, send, cli):
    edit("codex").denial()
    for kind in ("stop", "prompt", "end"):
        assert send("codex", kind).reply() is None
    assert states(cli, unwatched) == {"create-a-txt": "pending"}


def test_an_interrupted_hold_says_so_and_a_retry_is_reviewed_anew(watched, edit, cli):
    held = edit("claude")
    held.waits(watched)
    held.process.terminate()
    assert "interrupted" in held.denial()
    assert states(cli, watched) == {"create-a-txt": "dismissed"}
    assert reason_for(cli, watched).startswith("Interrupted in Claude Code")
    edit("claude").waits(watched)


def test_a_hook_that_gemini_abandoned_ends_at_the_next_prompt(watched, edit, send, cli):
    held = edit("gemini")
    held.waits(watched)
    send("gemini", "prompt").reply()
    assert held.reply()["decision"] == "deny"
    assert reason_for(cli, watched).startswith("Interrupted in Gemini CLI")


@pytest.mark.parametrize("kind", ["prompt", "stop", "end"])
def test_an_approval_that_was_declined_in_the_agent_says_so(watched, edit, send, cli, kind):
    held = edit("gemini")
    apply(cli, watched, held.waits(watched))
    held.reply()
    assert send("gemini", kind).reply() is None
    assert states(cli, watched) == {"create-a-txt": "dismissed"}
    assert "Declined or interrupted in Gemini CLI" in reason_for(cli, watched)


def test_an_edit_waits_through_a_message_that_the_user_queues(watched, edit, send, cli):
    held = edit("claude")
    digest = held.waits(watched)
    send("claude", "prompt").reply()
    apply(cli, watched, digest)
    assert held.allows()


@every_agent
def test_a_note_that_waits_at_the_stop_sends_the_agent_back(unwatched, send, cli, agent):
    send(agent, "start").reply()
    cli(unwatched, "steer", "-m", "One more thing")
    reply = send(agent, "stop").reply()
    assert reply["decision"] == ("deny" if agent == "gemini" else "block")
    assert "One more thing" in reply["reason"]
    assert send(agent, "stop").reply() is None


@every_agent
def test_a_session_ends_when_the_agent_says_so_and_a_late_note_says_that(
    unwatched, send, cli, agent
):
    send(agent, "start").reply()
    assert cli(unwatched, "steer", "-m", "Too late", "--json").json["status"] == "accepted"
    assert send(agent, "end").reply() is None

    assert sessions.live_sessions(DataDir(unwatched)) == []
    assert "that session ended before it was delivered" in cli(unwatched, "steer", "--list").out
    assert (
        cli(unwatched, "steer", "-m", "Hello", "--json").json["reason"] == "generation_not_active"
    )


def test_a_session_ends_with_its_agents_process(unwatched, send):
    agent = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])", *COMMAND]
    send("claude", "start", command=agent).reply()
    assert len(sessions.recent_sessions(DataDir(unwatched))) == 1
    assert sessions.live_sessions(DataDir(unwatched)) == []


def test_a_session_in_a_fresh_clone_can_be_sent_a_note(root, send, cli):
    cli(root, "init", "--yes", "--agent", "claude")
    subprocess.run(["rm", "-r", root / ".axiom"], check=True)
    send("claude", "start").reply()
    assert cli(root, "steer", "-m", "Hello", "--json").json["status"] == "accepted"


def test_a_damaged_store_stops_no_prompt(unwatched, send):
    write_files(unwatched, {".axiom/review/review.db": b"not a database" * 100})
    code, out, err = send("gemini", "prompt").ending()
    assert code == 0
    assert out == ""
    assert "is damaged" in err
