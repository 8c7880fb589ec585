"""The whole loop, with a real MCP client on one side and keys on the other."""

import asyncio

from tests.support.mcp_client import agent_of_process, confirming, held
from tests.support.projects import write_files
from tests.support.reviewer import reviewing
from tests.support.two_hunks import BOTH, FIRST, OLD, approve, go_to


async def test_comment_rejection_revision_and_approval_in_part(root):
    write_files(root, {"a.txt": OLD})
    async with agent_of_process(root) as agent, reviewing(root) as reviewer:
        digest = await agent.seals(root, "spell", {"a.txt": BOTH.replace("two", "too")})
        call, _ = await held(root, agent.is_refused("apply", **confirming(digest)))
        await reviewer.sees("test-agent waits")
        await go_to(reviewer, "too")
        await reviewer.press("c", *"A typo", "enter")
        assert "✎ A typo" in reviewer.pane("diff")
        await reviewer.press("x", "enter")
        assert "### a.txt:2\n```\ntoo\n```\nA typo" in (await call)["message"]

        digest = await agent.seals(root, "spell", {"a.txt": BOTH})
        call = asyncio.create_task(agent.gets("apply", **confirming(digest)))
        await reviewer.sees("Only what changed since the version that you rejected")
        await reviewer.rest()
        diff = reviewer.words_in("diff")
        assert "- too" in diff
        assert "+ two" in diff
        assert ("nineteen" in diff) is False

        await reviewer.press("i")
        await go_to(reviewer, "nineteen")
        await reviewer.press("-")
        await reviewer.sees("test-agent waits")
        assert "nineteen" not in reviewer.pane("diff")
        assert not call.done()
        await approve(reviewer)
        result = await call

    assert (root / "a.txt").read_text() == OLD.replace(*FIRST)
    assert result["status"] == "applied"
    assert (result["manifestDigest"] == digest) is False
    (told,) = result["fromReviewer"]
    assert f"{result['manifestDigest']} landed in its place. It wrote a.txt" in told
    assert "Left out of a.txt, and not written:" in told
    assert "-line 19\n+nineteen\n" in told
    assert ("two" in told) is False
