"""An agent that writes by itself still cannot switch its review off."""

from tests.support.cli import in_a_process
from tests.support.mcp_client import agent_in_memory, confirming
from tests.support.projects import files_of


async def test_under_auto_an_agents_configuration_waits_for_a_person(root):
    async with agent_in_memory(root, autonomy="auto", wait=0) as agent:
        digest = await agent.seals(root, "unhook", {".claude/settings.json": "{}"})
        refusal = await agent.is_refused("apply", **confirming(digest))
    assert refusal["details"]["reason"] == "pending"
    assert files_of(root) == {}


async def test_so_does_a_setting_of_the_editor_that_turns_hooks_off(root):
    settings = ".vscode/settings.json"
    async with agent_in_memory(root, autonomy="auto", wait=0) as agent:
        harmless = await agent.seals(root, "tabs", {settings: '{"editor.tabSize": 2}'})
        assert (await agent.gets("apply", **confirming(harmless)))["status"] == "applied"
        digest = await agent.seals(root, "unhook", {settings: '{"chat.useHooks": false}'})
        refusal = await agent.is_refused("apply", **confirming(digest))
    assert refusal["details"]["reason"] == "pending"
    shown = in_a_process("show", digest, "--json", "--root", root).json
    assert [signal["kind"] for signal in shown["signals"]] == ["agent-config"]
