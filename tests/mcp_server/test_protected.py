"""An agent that writes by itself still cannot switch its review off."""

from tests.support.mcp_client import agent_in_memory, confirming
from tests.support.projects import files_of


async def test_under_auto_an_agents_configuration_waits_for_a_person(root):
    async with agent_in_memory(root, autonomy="auto", wait=0) as agent:
        digest = await agent.seals(root, "unhook", {".claude/settings.json": "{}"})
        refusal = await agent.is_refused("apply", **confirming(digest))
    assert (refusal["details"]["reason"], files_of(root)) == ("pending", {})
