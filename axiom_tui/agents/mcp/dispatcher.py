"""A call's way through the server: the autonomy, its turn, the handler, the wait, the finish."""

import os
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from typing import Any

import anyio
from anyio.abc import TaskGroup

from axiom_tui.agents.mcp.concurrency import CallQueue, on_a_thread
from axiom_tui.agents.mcp.context import Caller, Service, ToolCall
from axiom_tui.agents.mcp.resources import read_resource
from axiom_tui.agents.mcp.response import Response, response_for
from axiom_tui.agents.mcp.tool import Hold, Reply, Tool
from axiom_tui.agents.mcp.wait import ReportProgress, wait_for_a_person
from axiom_tui.agents.notes.outbox import AgentMessage, collect
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.json_text import compact_json
from axiom_tui.model.limits import MIB
from axiom_tui.store import layout, sessions
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.data_path import has_database
from axiom_tui.store.store import Store

_MOST_ARGUMENT_BYTES = 4 * MIB


class Dispatcher:
    """Work that outlasts its call runs in `background`."""

    def __init__(self, service: Service, background: TaskGroup) -> None:
        self._service = service
        self._background = background
        self._turns = CallQueue()
        self._has_announced = False

    async def call(
        self, name: str, arguments: dict[str, Any], agent: str, progress: ReportProgress
    ) -> Response:
        if not self._has_announced:
            await self.announce_session(agent)
        try:
            outcome = await self._outcome(self._permitted(name), arguments, agent, progress)
        except Exception as error:
            outcome = coded(error)
        return response_for(outcome, await on_a_thread(self._collect))

    async def announce_session(self, agent: str) -> None:
        """From now on the reviewer can send this session a note."""
        await on_a_thread(lambda: self._announce(agent))
        if not self._has_announced:
            self._has_announced = True
            self._background.start_soon(self._announce_in_new_projects, agent)

    def take_leave(self) -> None:
        for root in self._service.roots.listed:
            sessions.end(DataDir(root), self._service.session)

    async def read(self, uri: str, agent: str) -> Any:
        def look() -> Any:
            with self._call_by(agent, read_only=True) as call:
                return read_resource(call, uri)

        async with self._turns.take(writes=False):
            return await on_a_thread(look)

    def _permitted(self, name: str) -> Tool:
        settings = self._service.settings
        tool = self._service.tools.callable.get(name)
        if tool is None:
            raise AxiomError(Code.NOT_FOUND, f"There is no tool {name[:80]}. See `tools/list`.")
        if not tool.runs_under(settings.autonomy):
            message = (
                f"This server is read-only, so {name} is refused. "
                "Ask your user to start it with `--autonomy review`."
            )
            raise AxiomError(Code.UNSUPPORTED_OP, message, reason="read-only")
        # Our messages name tools as next steps, so one that is not listed yet runs, and joins.
        self._service.tools.enable([name])
        return tool

    async def _outcome(
        self, tool: Tool, arguments: dict[str, Any], agent: str, progress: ReportProgress
    ) -> Reply | AxiomError:
        turn = self._turns.take(writes=tool.risk != "READ") if tool.queues else nullcontext()
        async with turn:
            outcome = await on_a_thread(lambda: self._handle(tool, arguments, agent))
        if isinstance(outcome, Hold):
            seconds = self._service.settings.wait_seconds
            caller = Caller(agent, self._service.session)
            return await wait_for_a_person(outcome, caller, seconds, progress)
        if outcome.background:
            self._background.start_soon(self._read_on, outcome.background)
        return outcome

    def _handle(self, tool: Tool, arguments: dict[str, Any], agent: str) -> Reply | Hold:
        _require_small_enough(arguments)
        typed = tool.arguments_from(arguments)
        with self._call_by(agent, read_only=tool.risk == "READ") as call:
            outcome = tool.handler(call, typed)
        if tool.risk != "READ" or isinstance(outcome, Hold):
            self._announce(agent)
        return outcome

    def _announce(self, agent: str) -> None:
        for root in self._service.roots.listed:
            sessions.announce(DataDir(root), self._service.session, agent, "mcp", os.getpid())

    async def _announce_in_new_projects(self, agent: str) -> None:
        """Reading writes nothing, so the session shows itself once there is a database."""
        waiting = list(self._service.roots.listed)
        while waiting:
            ready = [root for root in waiting if has_database(str(root))]
            if ready:
                await on_a_thread(lambda: self._announce(agent))
            waiting = [root for root in waiting if root not in ready]
            await anyio.sleep(sessions.ANNOUNCE_SECONDS)

    def _collect(self) -> list[AgentMessage]:
        messages = []
        for root in self._service.roots.listed:
            with suppress(AxiomError), closing(Store(root, read_only=True)) as store:
                if store.data.stat_key(layout.DATABASE):
                    messages += collect(store, self._service.session)
        return messages

    async def _read_on(self, work: Callable[[], None]) -> None:
        async with self._turns.take(writes=False):
            await on_a_thread(work)

    def _call_by(self, agent: str, read_only: bool) -> ToolCall:
        return ToolCall(self._service, Caller(agent, self._service.session), read_only)


def _require_small_enough(arguments: dict[str, Any]) -> None:
    for name, value in arguments.items():
        if len(compact_json(value)) > _MOST_ARGUMENT_BYTES:
            message = (
                f"The argument {name[:80]} is over the limit of 4 MiB. Pass a bundle's digest "
                "in its place, or build the plan in parts with axiom_plan_begin."
            )
            raise AxiomError(Code.BUNDLE_TOO_LARGE, message)
