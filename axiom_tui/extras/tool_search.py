"""`axiom_tool_search`."""

import json
import re
from typing import Annotated, Any

from pydantic import Field

from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.schemas import full_schema_of
from axiom_tui.agents.mcp.tool import READS, Reply, Tool, tool
from axiom_tui.model.wire import Count, Omittable, Wire

_IN_NAME, _IN_DESCRIPTION, _IN_SCHEMA = 16, 4, 1
_SCHEMA_CHARACTERS = 8000


class SearchArguments(Wire):
    query: Annotated[
        str, Field(min_length=1, max_length=200, description="Keywords, or a tool's name.")
    ]
    limit: Annotated[int, Field(ge=1, le=5)] = 3


class FoundTool(Wire):
    name: str
    description: str
    input_schema: Annotated[Omittable[dict[str, Any]], Field(alias="schema")] = None
    schema_omitted: Omittable[bool] = None


class FoundTools(Wire):
    tools: list[FoundTool]
    available: Count
    notice: str


@tool(READS, FoundTools, queues=False)
def tool_search(call: ToolCall, arguments: SearchArguments) -> Reply:
    """Find further axiom tools and add them to your list. There are tools to read and grep files,
    search past reviews, compile and apply plans with patches or large files, run checks, rehearse
    or roll back a plan, and see the status."""
    available = [
        each
        for each in call.service.tools.searchable.values()
        if each.runs_under(call.settings.autonomy)
    ]
    terms = set(re.findall(r"[^\W_]+", arguments.query.lower())) - {"axiom"}  # all names have it
    scores = {each.name: _score(each, terms) for each in available}
    # By score alone, `apply_dry_run` would come first for whoever names `apply`.
    named = "axiom_" + arguments.query.strip().lower().removeprefix("axiom_")
    ranked = sorted(scores, key=lambda name: (name != named, -scores[name], name))
    names = [name for name in ranked if scores[name]][: arguments.limit]
    call.service.tools.enable(names)
    found_tools = [call.service.tools.searchable[name] for name in names]
    notice = (
        "These tools are in your list now, each with its schema."
        if names
        else f"No tool matches. Search for one of: {', '.join(scores)}"
    )
    found = FoundTools(tools=_described(found_tools), available=len(available), notice=notice)
    return Reply(found, whole=True)


def _score(candidate: Tool, terms: set[str]) -> int:
    places = (
        (_IN_NAME, candidate.name),
        (_IN_DESCRIPTION, candidate.manual.lower()),
        (_IN_SCHEMA, json.dumps(full_schema_of(candidate.arguments)).lower()),
    )
    return sum(points for points, text in places for term in terms if term in text)


def _described(tools: list[Tool]) -> list[FoundTool]:
    described, room = [], _SCHEMA_CHARACTERS
    for each in tools:
        schema = full_schema_of(each.arguments)
        size = len(json.dumps(schema))
        entry: dict[str, Any] = {"name": each.name, "description": each.manual}
        if size <= room:
            room -= size
            described.append(FoundTool(**entry, input_schema=schema))
        else:
            described.append(FoundTool(**entry, schema_omitted=True))
    return described
