"""The list of tools is short, and the rest of the help comes when it is needed."""

import pytest
from jsonschema import validate

from axiom_tui.model.json_text import compact_json
from tests.support.mcp_client import TOOLS, agent_in_memory
from tests.support.projects import plan_document, sealed
from tests.support.recipes import ref, runs, step

MOST_BYTES = 12_500
ADDED_BY_GEMINI_CLI = {
    "wait_for_previous": {
        "type": "boolean",
        "description": "Set to true to wait for all previously requested tools in this turn to "
        "complete before starting. Set to false (or omit) to run in parallel. Use true when this "
        "tool depends on the output of previous tools.",
    }
}


def as_gemini_cli_declares(tool):
    properties = tool.input_schema["properties"] | ADDED_BY_GEMINI_CLI
    return {
        "name": f"mcp_axiom_{tool.name}",
        "description": tool.description,
        "parametersJsonSchema": tool.input_schema | {"properties": properties},
    }


@pytest.fixture
async def listed(root):
    async with agent_in_memory(root) as agent:
        tools = (await agent.client.list_tools()).tools
    return {tool.name: tool for tool in tools}


async def test_the_whole_list_fits_its_budget_in_gemini_cli(listed):
    declarations = [as_gemini_cli_declares(tool) for tool in listed.values()]
    assert len(compact_json(declarations)) <= MOST_BYTES


async def test_every_argument_is_listed_with_a_type(listed):
    for name, tool in TOOLS.items():
        properties = listed[name].input_schema["properties"]
        assert list(properties) == [field.alias for field in tool.arguments.model_fields.values()]
        assert all("type" in each for each in properties.values())


async def test_a_client_that_validates_lets_every_form_of_call_through(root, listed):
    bundle = sealed(root, "note", {"a": "a"}).to_wire()
    plan = plan_document(root, "note", {"a": "a", "b": None})
    steps = [step("glob", "all", pattern="*"), step("read", path=ref("all", "paths", 0))]
    calls = {
        "axiom_manifest_diff": {"a": bundle, "b": bundle["manifestDigest"]},
        "axiom_plan_compile": {"plan": plan, "store": "cas"},
        "axiom_plan_add": {"sessionId": "any", "artifacts": plan["artifacts"]},
        "axiom_write": {"files": [{"path": "a", "op": "delete"}]},
        "axiom_read_recipe": {"steps": steps, "select": [{"step": "all", "path": ["paths", 0]}]},
    }
    for name, arguments in calls.items():
        validate(arguments, listed[name].input_schema)


async def test_a_faulty_call_is_told_what_the_list_leaves_out(root):
    async with agent_in_memory(root) as agent:
        details = (await agent.is_refused("context_recover", limit=99))["details"]
        assert "Use it to recall" in details["usage"]
        assert details["schema"]["properties"]["limit"]["maximum"] == 20

        details = (await agent.is_refused("plan_compile", plan={}))["details"]
        assert details["schema"]["properties"] == (await agent.reads("schema/Plan"))["properties"]
        details = (await agent.is_refused("plan_add", sessionId="any", artifacts=[{}]))["details"]
        assert "source" in details["schema"]["properties"]

        (call,) = (await runs(agent, step("grep", pattern="a", glob="*.py")))["calls"]
        assert "It takes pattern, path, include, ignoreCase, limit." in call["error"]["message"]


async def test_a_search_gives_the_whole_help(root):
    async with agent_in_memory(root, toolset="core") as agent:
        (found,) = (await agent.gets("tool_search", query="plan_compile", limit=1))["tools"]
    assert "No project file changes" in found["description"]
    assert "artifacts" in found["schema"]["properties"]["plan"]["properties"]
