"""A freeze reaches the agent with its reason, whatever the autonomy."""

from dataclasses import replace

from axiom_tui.review.policy.freeze import freeze
from tests.support.mcp_client import agent_in_memory, confirming, held
from tests.support.projects import applied, files_of
from tests.support.writes import opened, write_context


def freeze_for(root, reason):
    with opened(root) as store:
        freeze(store, replace(write_context(), reason=reason))


async def test_it_ends_a_held_call(root):
    async with agent_in_memory(root) as agent:
        digest = await agent.seals(root, "greet", {"a.txt": "hello\n"})
        call, _ = await held(root, agent.is_refused("apply", **confirming(digest)))
        freeze_for(root, "Checkout is down")
        assert "Checkout is down" in (await call)["message"]
        assert (
            "Checkout is down"
            in (await agent.gets("review_wait", manifestDigest=digest))["message"]
        )


async def test_it_stops_an_automatic_apply_but_no_rollback(root):
    earlier = applied(root, "earlier", {"b.txt": "b\n"}).manifest_digest
    freeze_for(root, "Checkout is down")
    async with agent_in_memory(root, autonomy="auto") as agent:
        digest = await agent.seals(root, "greet", {"a.txt": "hello\n"})
        assert (
            "Checkout is down"
            in (await agent.gets("apply", **confirming(digest)))["error"]["message"]
        )
        await agent.gets("rollback", manifestDigest=earlier)
    assert files_of(root) == {}
