"""`--tools core` and `axiom_tool_search`."""

import asyncio
import json

from click.testing import CliRunner
from mcp import types

from axiom_tui.cli.commands.mcp import mcp_command
from tests.support.mcp_client import PATIENCE_SECONDS, TOOLS, agent_in_memory, until

CORE = ["axiom_write", "axiom_review_wait", "axiom_tool_search"]


async def listed(agent):
    return [tool.name for tool in (await agent.client.list_tools()).tools]


async def searches(agent, query, **arguments):
    found = await agent.gets("tool_search", query=query, **arguments)
    return [tool["name"] for tool in found["tools"]]


async def test_the_default_list_is_whole_and_static(root):
    async with agent_in_memory(root) as agent:
        assert await listed(agent) == list(TOOLS)
        assert not agent.client.server_capabilities.tools.list_changed
        assert (await agent.is_refused("tool_search", query="x"))["code"] == "ERR_NOT_FOUND"


def test_the_spec_follows_the_option():
    printed = CliRunner().invoke(mcp_command, ["--spec", "--tools", "core"]).stdout
    assert [tool["name"] for tool in json.loads(printed)["tools"]] == CORE


async def test_a_search_or_a_call_enables_a_tool_and_says_so_once(root):
    changes = []

    async def hear(message):
        if isinstance(message, types.ToolListChangedNotification):
            changes.append(message)

    async with agent_in_memory(root, toolset="core", message_handler=hear) as agent:
        assert agent.client.server_capabilities.tools.list_changed
        assert await listed(agent) == CORE
        assert await searches(agent, "zebra") == []
        for _ in range(2):
            assert await searches(agent, "Rollback", limit=1) == ["axiom_rollback"]
        assert (await agent.gets("status"))["waiting"] == []
        assert await listed(agent) == [*CORE, "axiom_rollback", "axiom_status"]
        await until(lambda: len(changes) >= 2)
        assert len(changes) == 2


async def test_each_tool_is_found_by_its_name_with_its_schema(root):
    async with agent_in_memory(root, toolset="core") as agent:
        for name in TOOLS.keys() - CORE:
            result = await agent.call("tool_search", query=name, limit=1)
            (found,) = json.loads(result.content[0].text)["tools"]
            assert found["name"] == name
            assert found["schema"]["type"] == "object"
        assert await searches(agent, "grep") == ["axiom_read_recipe"]


async def test_autonomy_holds_for_what_is_found_and_called(root):
    async with agent_in_memory(root, autonomy="read-only", toolset="core") as agent:
        error = await agent.is_refused("rollback", manifestDigest="0" * 64)
        assert error["code"] == "ERR_UNSUPPORTED_OP"
        assert await listed(agent) == CORE
        found = await searches(agent, "apply", limit=5)
        assert {TOOLS[name].risk for name in found} == {"READ"}


async def test_a_client_without_a_handshake_hears_by_listening(root):
    async with agent_in_memory(root, toolset="core", mode="auto") as agent:
        assert await listed(agent) == CORE
        assert not agent.client.server_capabilities.resources.subscribe
        async with agent.client.listen(tools_list_changed=True) as events:
            await searches(agent, "grep")
            await asyncio.wait_for(anext(aiter(events)), PATIENCE_SECONDS)
        assert await listed(agent) == [*CORE, "axiom_read_recipe"]


def test_full_is_another_spelling_of_all():
    listed = CliRunner().invoke(mcp_command, ["--spec", "--tools", "full"])
    assert listed.exit_code == 0
    assert listed.stdout == CliRunner().invoke(mcp_command, ["--spec"]).stdout
