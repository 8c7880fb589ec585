"""Which tools a server has and which it lists, by `--tools`."""

from collections.abc import Container
from typing import Any

from axiom_tui.agents.mcp.registry import CORE, TOOLS, VERSION
from axiom_tui.agents.mcp.schemas import schema_of
from axiom_tui.agents.mcp.settings import Toolset
from axiom_tui.agents.mcp.tool import Tool
from axiom_tui.extras.tool_search import tool_search


def callable_tools(toolset: Toolset) -> dict[str, Tool]:
    return TOOLS if toolset == "all" else TOOLS | {tool_search.name: tool_search}


def listed_tools(toolset: Toolset, enabled: Container[str] = ()) -> list[Tool]:
    if toolset == "all":
        return list(TOOLS.values())
    further = [each for each in TOOLS.values() if each.name in enabled]
    return [*(TOOLS[name] for name in CORE), tool_search, *further]


def specification(toolset: Toolset) -> dict[str, Any]:
    """The list that a server starts with, in the shape of codai's `codai-tools.json`."""
    entries = [
        {
            "name": each.name,
            "risk": each.risk,
            "description": each.description,
            "parameters": schema_of(each.arguments),
        }
        for each in listed_tools(toolset)
    ]
    description = "AXIOM's tools, with a person's review before anything is written."
    return {"version": VERSION, "description": description, "tools": entries}
