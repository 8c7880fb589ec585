"""The real command as a subprocess, with the SDK's client on one side and the app on the other."""

import json
import subprocess
import sys

import pytest

from axiom_tui.cli import main
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.presence import waiters
from tests.support import person
from tests.support.cli import in_a_process
from tests.support.mcp_client import (
    AGENT,
    PATIENCE_SECONDS,
    agent_in_memory,
    agent_of_process,
    confirming,
    held,
    server_command,
    until,
)
from tests.support.projects import CHECKOUT, sealed, write_files
from tests.support.reviewer import reviewing

pytestmark = pytest.mark.processes


async def test_seal_hold_approval_by_keys_and_the_result(root):
    write_files(root, {"cart.py": "RATE = 1.19\n"})
    prompts = []

    async def prompt(context, request):
        prompts.append(request)

    async with (
        agent_of_process(root, elicitation_callback=prompt) as agent,
        reviewing(root) as reviewer,
    ):
        digest = await agent.seals(root, "raise", {"cart.py": "RATE = 1.2\n"}, intent="New tax law")
        applying, _ = await held(root, agent.gets("apply", **confirming(digest)))
        for words in ("New tax law", AGENT, "RATE = 1.2"):
            await reviewer.sees(words)
        assert (root / "cart.py").read_text() == "RATE = 1.19\n"

        await reviewer.press("a")
        await reviewer.confirm(digest)
        result = await applying
        assert result["status"] == "applied"
        assert result["manifestDigest"] == digest
        assert [(each["path"], each["status"]) for each in result["files"]] == [
            ("cart.py", "written")
        ]
        assert (root / "cart.py").read_text() == "RATE = 1.2\n"

        undoing, _ = await held(root, agent.is_refused("rollback", manifestDigest=digest))
        await reviewer.sees("Undo: raise", "plans")
        await reviewer.select("plans", "Undo: raise")
        await reviewer.press("x")
        await reviewer.type("The law stands")
        await reviewer.press("enter")
        assert "The law stands" in (await undoing)["message"]

    assert (root / "cart.py").read_text() == "RATE = 1.2\n"
    assert [(action, via) for action, _, via in person.decisions(root)] == [
        ("approve", "tui"),
        ("reject", "tui"),
    ]
    assert prompts == []


async def test_decisions_made_while_no_server_runs_reach_the_next_one(root):
    async with agent_of_process(root, options=["--wait", "0"], mode="legacy") as agent:
        good = await agent.seals(root, "good", {"a.txt": "a\n"})
        bad = await agent.seals(root, "bad", {"b.txt": "b\n"})
        for digest in (good, bad):
            error = await agent.is_refused("apply", **confirming(digest))
            assert error["details"]["reason"] == "pending"
    person.approves(root, good)
    person.rejects(root, bad, "Not b")

    async with agent_in_memory(root) as agent:
        assert (await agent.gets("review_wait", manifestDigest=good))["status"] == "applied"
        assert (await agent.gets("apply", **confirming(good)))["status"] == "applied"
        assert (await agent.gets("review_wait", manifestDigest=bad))["reason"] == "Not b"
        assert "Not b" in (await agent.is_refused("apply", **confirming(bad)))["message"]
    assert not (root / "b.txt").exists()


async def test_closing_standard_input_ends_a_held_call_and_the_process(root):
    digest = sealed(root, "note", {"a.txt": "a\n"}).manifest_digest
    client = {"name": AGENT, "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"name": "axiom_apply", "arguments": confirming(digest), "_meta": {"progressToken": 7}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    command = server_command(root, options=["--wait", "600"])
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=CHECKOUT, text=True, **pipes) as server:
        try:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            await until(lambda: waiters(DataDir(root)))
            output, complaints = server.communicate(timeout=PATIENCE_SECONDS)
        finally:
            server.kill()

    sent = [json.loads(line) for line in output.splitlines()]
    assert {message["jsonrpc"] for message in sent} == {"2.0"}
    assert "notifications/progress" in [message.get("method") for message in sent]
    assert server.returncode == 0
    assert complaints == ""
    assert list((root / ".axiom/review/present").iterdir()) == []
    assert person.sees(root, digest).state == "pending"


async def test_the_catalogue_needs_no_root_or_sdk_and_agrees_with_the_listing(root):
    command = [sys.executable, "-X", "importtime", "-m", "axiom_tui", "mcp", "--spec"]
    run = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True)
    async with agent_in_memory(root) as agent:
        listed = (await agent.client.list_tools()).tools

    def risk(hints):
        return "READ" if hints.read_only_hint else "SENSITIVE" if hints.destructive_hint else "ACT"

    plan_index = json.loads(run.stdout)
    assert plan_index.keys() == {"version", "description", "tools"}
    assert plan_index["tools"] == [
        {
            "name": tool.name,
            "risk": risk(tool.annotations),
            "description": tool.description,
            "parameters": tool.input_schema,
        }
        for tool in listed
    ]
    assert [tool.meta for tool in listed if tool.meta] == []
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert "mcp" not in imported


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], "ERR_ROOT_REQUIRED"),
        (["--root", ""], "ERR_ROOT_REQUIRED"),
        (["--root", "absent"], "ERR_ROOT_NOT_DIR"),
        (["--root", ".", "--profile", "lax"], "ERR_INVALID_PROFILE"),
        (["--root", ".", "--wait", "nan"], "ERR_USAGE"),
        (["--root", ".", "--autonomy", "all"], "ERR_USAGE"),
    ],
)
def test_a_bad_start_says_why_in_one_line(busy, arguments, code, monkeypatch, capsys):
    monkeypatch.chdir(busy)
    assert main.run(["mcp", *arguments]) == 2
    output, complaint = capsys.readouterr()
    assert output == ""
    assert complaint.endswith(f"({code})\n")
    assert complaint.count("\n") == 1


async def test_an_agent_that_has_only_read_in_a_new_project_can_be_sent_a_note(root):
    async with agent_of_process(root) as agent:
        await agent.gets("status")
        assert list(root.iterdir()) == []
        sent = in_a_process("steer", "-m", "Use Decimal", "--json", "--root", root)
        assert sent.json["status"] == "accepted"
        assert "Use Decimal" in (await agent.gets("status"))["fromReviewer"][0]


async def test_a_comment_does_not_quote_a_private_file_to_the_agent(root):
    write_files(root, {".env": "PASSWORD=swordfish\n"})
    async with agent_in_memory(root) as agent, reviewing(root) as reviewer:
        digest = await agent.seals(root, "debug", {".env": "DEBUG=1\n"})
        await reviewer.sees("swordfish")
        await reviewer.rest()
        await reviewer.press("c", *"Keep this", "enter")
        person.rejects(root, digest, "No")
        told = json.dumps(await agent.gets("review_wait", manifestDigest=digest))
    assert "Keep this" in told
    assert "swordfish" not in told
    assert "DEBUG" not in told
