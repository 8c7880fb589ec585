"""Notes: delivered once, to one run, with a receipt; and the advice to an agent that is stuck."""

import json
import os
from contextlib import closing

from axiom_tui.extras.ax_code.channel import AxCodeChannel
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.sessions import announce, end
from tests.support.ax_code_server import AxCodeServer
from tests.support.hook_payloads import creation, payload
from tests.support.mcp_client import agent_in_memory, confirming, held
from tests.support.projects import sealed
from tests.support.reviewer import NARROW, reviewing

SECRET = "db_pwd = 'q7Zr" + "9vLk2mXw'\n"


def steer(cli, root, text, *options):
    return cli(root, "steer", "-m", text, "--json", *options)


def after_reading(hook, root, run="run-1"):
    """What the model is told after a tool call that is no edit."""
    reply = hook(payload("claude", root, "Read", {}, after=True, run=run)).reply()
    return reply and reply["hookSpecificOutput"]["additionalContext"]


async def test_a_note_wakes_a_held_call_once_and_its_receipt_follows(root):
    async with agent_in_memory(root) as agent, reviewing(root, NARROW) as reviewer:
        digest = await agent.seals(root, "greet", {"a.txt": "hello\n"})
        call, _ = await held(root, agent.call("apply", **confirming(digest)))
        await reviewer.sees("greet")
        reviewer.burst("ctrl+s", *"Use French", "enter")
        result = await call
        assert json.loads(result.content[0].text)["details"]["reason"] == "pending"
        assert result.content[-1].text == "A note from your reviewer: Use French"
        await reviewer.sees("applied   Use French")
        assert "fromReviewer" not in await agent.gets("status")


async def test_an_id_is_one_note_and_a_note_never_reaches_the_next_run(unwatched, cli):
    assert steer(cli, unwatched, "Anyone?").json["reason"] == "generation_not_active"
    async with agent_in_memory(unwatched) as agent:
        await agent.client.list_tools()
        for _ in range(2):
            assert steer(cli, unwatched, "One", "--id", "a").json["status"] == "accepted"
        assert steer(cli, unwatched, "Other", "--id", "a").refusal == (1, "ERR_CONFLICT")
        assert (await agent.gets("status"))["fromReviewer"] == ["A note from your reviewer: One"]
        assert steer(cli, unwatched, "One", "--id", "a").json["status"] == "applied"
        steer(cli, unwatched, "Too late", "--id", "b")

    async with agent_in_memory(unwatched) as agent:
        await agent.client.list_tools()
        assert "fromReviewer" not in await agent.gets("status")
        late = steer(cli, unwatched, "Too late", "--id", "b")
    assert late.code == 1
    assert late.json["reason"] == "generation_ended_before_application"


def test_the_hook_delivers_after_any_tool_and_wakes_a_held_edit(watched, hook, cli):
    assert after_reading(hook, watched) is None
    steer(cli, watched, "Stop\treading")
    assert hook(payload("claude", watched, "Read", {})).reply() is None
    assert after_reading(hook, watched, run="another") is None
    assert after_reading(hook, watched).endswith("reviewer: Stop\treading")
    assert after_reading(hook, watched) is None

    edit = hook(payload("claude", watched, *creation("claude", watched, "a.txt", "a")))
    digest = edit.waits(watched)
    steer(cli, watched, "Not that file")
    assert "Not that file" in edit.denial()

    cli(watched, "reject", digest, "-m", "As I said")
    assert "was rejected. Their reason: As I said" in after_reading(hook, watched)


def test_steer_asks_which_of_several_agents(unwatched, cli):
    for run, agent in [("1", "claude"), ("2", "codex")]:
        announce(DataDir(unwatched), run, agent, "hook", os.getpid())
    assert steer(cli, unwatched, "Hello").refusal == (2, "ERR_USAGE")
    assert steer(cli, unwatched, "Hello", "--agent", "Codex").json["run"] == "2"


async def test_the_queue_is_edited_cancelled_and_sent_in_order_until_one_fails(unwatched, hook):
    after_reading(hook, unwatched)
    async with reviewing(unwatched, NARROW) as reviewer:
        reviewer.burst("ctrl+s", *"one", "ctrl+n", *"two", "ctrl+n", *"three", "ctrl+n", *"draft")
        await reviewer.sees("queued    three")
        await reviewer.press("up", "up", "ctrl+x")
        await reviewer.sees("cancelled two")
        await reviewer.press("escape", "up", "ctrl+e", "!", "enter")
        await reviewer.sees("queued    three!")
        assert after_reading(hook, unwatched) is None

        await reviewer.press("escape", "ctrl+s")
        assert "› draft" in reviewer.dialog
        await reviewer.press("ctrl+u", "ctrl+s")
        await reviewer.sees("accepted  three!")
        await reviewer.press(*"four", "ctrl+n", *"five", "ctrl+n", "escape")
        await reviewer.sees("2 notes on the way")
        told = after_reading(hook, unwatched)
        assert [line.split()[-1] for line in told.split("\n\n")] == ["one", "three!"]
        await reviewer.sees("Your note has reached claude.")

        end(DataDir(unwatched), "run-1")
        await reviewer.press("ctrl+s", "ctrl+s")
        await reviewer.sees("Not sent: the agent is not running.")
        assert "queued four queued five" in reviewer.words


async def test_two_refusals_in_a_row_mark_an_agent_as_stuck_until_a_plan_lands(root, cli):
    async with agent_in_memory(root, wait=0) as agent, reviewing(root) as reviewer:
        failing = await agent.seals(root, "leak", {"db.py": SECRET})
        assert "fromReviewer" not in await agent.gets("apply", **confirming(failing))
        second = await agent.seals(root, "second", {"a.txt": "a\n"})
        assert "rethink" not in (await agent.is_refused("apply", **confirming(second)))["message"]
        cli(root, "reject", second, "-m", "No")
        assert (
            "Stop and rethink" in (await agent.is_refused("apply", **confirming(second)))["message"]
        )
        await reviewer.sees("stuck", "plans")

        third = await agent.seals(root, "third", {"b.txt": "b\n"})
        cli(root, "apply", third, "--confirm", third)
        await reviewer.until(lambda: "stuck" not in reviewer.pane("plans"))


async def test_ax_code_is_steered_and_no_failure_loses_the_draft_or_blocks_the_screen(root, cli):
    sealed(root, "greet", {"a.txt": "hello\n"})
    with AxCodeServer() as server, closing(AxCodeChannel(server.url, root)) as channel:
        session, channel.poll_seconds = server.add_session("Fix the cart", busy=True), 0.05
        async with reviewing(root, NARROW, remote=channel) as reviewer:
            reviewer.burst("ctrl+s")
            await reviewer.sees("To AX Code (Fix the cart")
            reviewer.burst(*"Use Decimal")
            for status in (409, 429):
                server.fail_next(status, on="POST", headers={"retry-after": "0"})
                asked = len(server.requests)
                reviewer.burst("enter")
                await reviewer.until(lambda: len(server.requests) > asked + 8)  # noqa: B023
                await reviewer.sees("› Use Decimal")
            reviewer.burst("enter")
            await reviewer.sees("accepted  Use Decimal")
            session.apply_receipts()
            await reviewer.sees("applied   Use Decimal")
            assert steer(cli, root, "From a script", "--ax-code", server.url).code == 0

            server.hang_next(on="POST")
            reviewer.burst(*"Slow", "enter", "escape", "?")
            await reviewer.sees("Approve the plan")
            server.release()
            reviewer.burst("escape", "ctrl+s")
            await reviewer.sees("accepted  Slow")

            server.stop()
            reviewer.burst(*"Lost?", "enter")
            await reviewer.sees("Cannot connect")
            reviewer.burst("escape", "ctrl+s")
            await reviewer.drain()
            await reviewer.sees("› Lost?")
    assert session.received[0] == "Use Decimal"
