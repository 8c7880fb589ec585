"""Parallel calls: reads overlap, writes run alone and in order, and a held call blocks nothing."""

import asyncio
from contextlib import suppress

import anyio

from axiom_tui.agents.mcp.concurrency import CallQueue
from axiom_tui.store.axiom.lock import live_tickets, locked
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.presence import waiters
from tests.support import person
from tests.support.mcp_client import agent_in_memory, confirming, held, until
from tests.support.projects import files_of, plan_document


class Calls:
    """A name that starts with `w` writes. Each call runs until it is ended."""

    def __init__(self, *names):
        self.turns, self.running, self.started = CallQueue(), set(), []
        self.tasks = {name: asyncio.create_task(self._run(name)) for name in names}

    async def _run(self, name):
        async with self.turns.take(writes=name.startswith("w")):
            self.started.append(name)
            self.running.add(name)
            try:
                await asyncio.Event().wait()
            finally:
                self.running.remove(name)

    async def after_ending(self, *names):
        for name in names:
            self.tasks[name].cancel()
        await anyio.wait_all_tasks_blocked()
        return self.running


async def cancelled(task):
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


async def test_reads_overlap_and_writes_run_alone_in_order_of_arrival():
    calls = Calls("r1", "r2", "w1", "w2", "r3", "r4", "w3")
    assert await calls.after_ending() == {"r1", "r2"}
    assert await calls.after_ending("r1") == {"r2"}
    assert await calls.after_ending("r2") == {"w1"}
    assert await calls.after_ending("w1") == {"w2"}
    assert await calls.after_ending("w2") == {"r3", "r4"}
    assert await calls.after_ending("r3", "r4") == {"w3"}
    assert await calls.after_ending("w3") == set()


async def test_a_write_that_leaves_the_line_lets_the_reads_behind_it_in():
    calls = Calls("r1", "w1", "r2")
    assert await calls.after_ending() == {"r1"}
    assert await calls.after_ending("w1") == {"r1", "r2"}
    await calls.after_ending("r1", "r2")
    assert calls.started == ["r1", "r2"]


async def test_calls_queue_behind_a_write_and_a_cancelled_one_never_runs(root):
    async with agent_in_memory(root, autonomy="auto") as agent:
        digest = await agent.seals(root, "first", {"a": "a"})
        with locked(Tree(root), "another"):
            applying = asyncio.create_task(agent.gets("apply", **confirming(digest)))
            await until(lambda: live_tickets(Tree(root)))
            sealing = asyncio.create_task(agent.seals(root, "second", {"b": "b"}))
            read_only = asyncio.create_task(agent.gets("status"))
            await agent.is_refused("task_get", taskId="one that does not queue")
            await cancelled(sealing)
            await agent.is_refused("task_get", taskId="one that does not queue")
            assert not read_only.done()
        await applying
        status = await read_only
        assert status["lastApplied"]["manifestDigest"] == digest
        assert status["waiting"] == []
    assert len(list((root / ".axiom/manifests").iterdir())) == 1


async def test_a_write_cancelled_while_it_waits_for_the_lock_writes_nothing(root):
    async with agent_in_memory(root, autonomy="auto") as agent:
        digest = await agent.seals(root, "first", {"a": "a"})
        with locked(Tree(root), "another"):
            applying = asyncio.create_task(agent.gets("apply", **confirming(digest)))
            await until(lambda: live_tickets(Tree(root)))
            await cancelled(applying)
            await until(lambda: not live_tickets(Tree(root)))
        assert (await agent.gets("status"))["waiting"] == [digest]
    assert files_of(root) == {}


async def test_parallel_additions_land_in_order(root):
    artifacts = plan_document(root, "many", dict.fromkeys("abcdefgh", "x"))["artifacts"]
    async with agent_in_memory(root) as agent:
        session = (await agent.gets("plan_begin", name="many", intent=""))["sessionId"]
        adding = [agent.gets("plan_add", sessionId=session, artifacts=[each]) for each in artifacts]
        *added, bundle = await asyncio.gather(*adding, agent.gets("plan_seal", sessionId=session))
    assert [each["artifacts"] for each in added] == list(range(1, 9))
    assert len(bundle["manifest"]["artifacts"]) == 8


async def test_a_held_call_blocks_nothing_and_stops_waiting_when_cancelled(root):
    async with agent_in_memory(root, wait=600) as agent:
        first = await agent.seals(root, "first", {"a": "a"})
        applying_first, _ = await held(root, agent.gets("apply", **confirming(first)))
        second = await agent.seals(root, "second", {"b": "b"})
        applying_second, _ = await held(root, agent.gets("apply", **confirming(second)))
        assert (await agent.gets("status"))["lock"]["held"] is False

        person.approves(root, second)
        assert (await applying_second)["status"] == "applied"
        await cancelled(applying_first)
        await until(lambda: not waiters(DataDir(root)))
    assert person.sees(root, first).state == "pending"
