"""What an agent can do about unreviewed work, and what it hears of it."""

from axiom_tui.agents.mcp.schemas import FROM_REVIEWER
from tests.support import person
from tests.support.agent_turns import entry
from tests.support.cli import apply, roll_back
from tests.support.mcp_client import agent_in_memory, confirming
from tests.support.projects import files_of


async def writes(agent, root, name, files):
    digest = await agent.seals(root, name, files)
    await agent.gets("apply", **confirming(digest))
    return digest


async def test_no_tool_keeps_an_agents_work(cli, root):
    async with agent_in_memory(root, autonomy="auto") as agent:
        plan = await writes(agent, root, "one", {"a": "a"})
        work = entry(cli, root)["manifestDigest"]

        assert (await agent.is_refused("apply", **confirming(work)))["code"] == "ERR_NOT_FOUND"
        await agent.is_refused("review_wait", manifestDigest=work, timeoutMs=0)
        await agent.is_refused("rollback", manifestDigest=work)
        assert (await agent.gets("apply", **confirming(plan)))["status"] == "noop"
        assert (await agent.gets("status"))["waiting"] == []
        assert entry(cli, root)["manifestDigest"] == work

        apply(cli, root, work)
        assert (
            "Ask your user" in (await agent.is_refused("rollback", manifestDigest=work))["message"]
        )
    assert list(files_of(root)) == ["a"]


async def test_it_hears_once_that_its_work_was_sent_back_or_taken_back(cli, root):
    async with agent_in_memory(root, autonomy="auto") as agent:
        await writes(agent, root, "one", {"a": "a"})
        work = entry(cli, root)["manifestDigest"]

        cli(root, "reject", work, "-m", "Name it better")
        assert "Name it better" in (await agent.gets("status"))[FROM_REVIEWER][0]
        roll_back(cli, root, work)
        assert "took back your changes to a" in (await agent.gets("status"))[FROM_REVIEWER][0]
        assert FROM_REVIEWER not in await agent.gets("status")


async def test_its_undo_of_an_approved_plan_is_unreviewed_and_that_of_its_own_is_not(cli, root):
    async with agent_in_memory(root, autonomy="auto") as agent:
        approved = await agent.seals(root, "one", {"a": "a"})
        person.approves(root, approved)
        own = await writes(agent, root, "two", {"b": "b"})
        for digest in (approved, own):
            await agent.gets("rollback", manifestDigest=digest)

    work = entry(cli, root)
    assert work["paths"] == ["a"]
    assert roll_back(cli, root, work["manifestDigest"]).code == 0
    assert list(files_of(root)) == ["a"]
    assert cli(root, "status", "--json").json["unreviewed"] == 0
