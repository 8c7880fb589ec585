"""The tools of one server process. `tools/list`, `tools/call` and `--spec` all read this."""

import threading
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from axiom_tui.agents.mcp.schemas import schema_of
from axiom_tui.agents.mcp.tool import Tool
from axiom_tui.agents.mcp.tools import check, inspect, plan, review_wait, rollback, write

VERSION = version("axiom-review")

_BUILT_IN = (
    *(plan.plan_validate, plan.plan_compile, plan.plan_begin, plan.plan_add, plan.plan_seal),
    *(inspect.manifest_verify, inspect.manifest_diff),
    *(check.check, check.check_start, check.task_get, check.task_cancel, check.apply_dry_run),
    *(write.apply, rollback.rollback, plan.axm_parse, inspect.roots_list, inspect.repo_snapshot),
    *(write.write, inspect.status, review_wait.review_wait),
)
# Enough to write and to wait.
_CORE = (write.write, review_wait.review_wait)


class Registry:
    """With a `search` tool, the list starts short and grows as tools are found or called."""

    def __init__(self, extras: Sequence[Tool] = (), search: Tool | None = None) -> None:
        tools = (*_BUILT_IN, *extras)
        self._first = (*_CORE, search) if search else tools
        self.searchable = {tool.name: tool for tool in tools if tool not in self._first}
        self.callable = {tool.name: tool for tool in self._first} | self.searchable
        self._guard = threading.Lock()
        self._enabled: set[str] = set()
        self._announced = 0

    def listed(self) -> list[Tool]:
        enabled = [tool for name, tool in self.searchable.items() if name in self._enabled]
        return [*self._first, *enabled]

    def enable(self, names: list[str]) -> None:
        with self._guard:
            self._enabled.update(self.searchable.keys() & names)

    def take_change(self) -> bool:
        """Whether the list has grown since this was last asked."""
        with self._guard:
            before, self._announced = self._announced, len(self._enabled)
            return before != self._announced

    def specification(self) -> dict[str, Any]:
        """In the shape of codai's `codai-tools.json`."""
        entries = [
            {
                "name": each.name,
                "risk": each.risk,
                "description": each.description,
                "parameters": schema_of(each.arguments),
            }
            for each in self.listed()
        ]
        description = "AXIOM's tools, with a person's review before anything is written."
        return {"version": VERSION, "description": description, "tools": entries}
