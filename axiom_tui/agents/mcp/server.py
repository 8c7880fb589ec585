"""The protocol: the SDK's requests and results on one side, the dispatcher on the other."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from axiom_tui.agents.mcp import resources
from axiom_tui.agents.mcp.context import Service
from axiom_tui.agents.mcp.dispatcher import Dispatcher
from axiom_tui.agents.mcp.registry import VERSION
from axiom_tui.agents.mcp.response import response_for, sendable_json
from axiom_tui.agents.mcp.schemas import result_schema_of, schema_of
from axiom_tui.agents.mcp.settings import Autonomy
from axiom_tui.agents.mcp.tool import Tool
from axiom_tui.model.errors import Code, coded


class ChangingListServer(Server[Dispatcher]):
    def __init__(self, name: str, **options: Any) -> None:
        self._listeners = InMemorySubscriptionBus()
        super().__init__(name, on_subscriptions_listen=ListenHandler(self._listeners), **options)

    def get_capabilities(self, *arguments: Any, **options: Any) -> types.ServerCapabilities:
        """Since it serves listeners, the SDK would claim that resources announce changes too."""
        declared = {
            "tools": types.ToolsCapability(list_changed=True),
            "resources": types.ResourcesCapability(subscribe=False, list_changed=False),
        }
        return super().get_capabilities(*arguments, **options).model_copy(update=declared)

    async def announce_change(self, context: ServerRequestContext[Dispatcher]) -> None:
        """A client with a handshake gets the first. A later one gets the second, if it listens."""
        await context.session.send_tool_list_changed()
        await self._listeners.publish(ToolsListChanged())


_Context = ServerRequestContext[Dispatcher]
_Page = types.PaginatedRequestParams | None

_JSON = "application/json"
_LONGEST_AGENT_NAME = 64
_WORKFLOW = (
    "To change files, call axiom_write, then call it again with the confirmDigest that it gives. "
    "For patches and large changes, use axiom_plan_compile and axiom_apply. "
)
_INSTRUCTIONS: dict[Autonomy, str] = {
    "review": _WORKFLOW + "A person decides about every change. While one is pending, call "
    "axiom_review_wait, and do not write the files in another way.",
    "auto": _WORKFLOW + "A confirmed change is written at once if its checks pass.",
    "read-only": "This server is read-only: it validates, checks and rehearses plans.",
}
_IN_A_WORKSPACE = (
    "a workspace, a copy of the project. A confirmed change is written there at once if its "
    "checks pass. A person reviews the workspace's changes later, and only then do they land."
)
_SEARCH_HINT = " axiom_tool_search adds any tool that is not in your list."


def serve(service: Service) -> None:
    """Until standard input closes."""

    async def run() -> None:
        server = server_for(service)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def server_for(service: Service) -> Server[Dispatcher]:
    @asynccontextmanager
    async def lifespan(_: Server[Dispatcher]) -> AsyncIterator[Dispatcher]:
        async with anyio.create_task_group() as background:
            dispatcher = Dispatcher(service, background)
            try:
                yield dispatcher
            finally:
                dispatcher.take_leave()
            background.cancel_scope.cancel()

    async def list_resources(context: _Context, page: _Page) -> types.ListResourcesResult:
        listed = [
            types.Resource(uri=uri, name=name, description=description, mime_type=_JSON)
            for uri, name, description in resources.fixed_resources(service.roots)
        ]
        return types.ListResourcesResult(resources=listed)

    async def list_tools(context: _Context, page: _Page) -> types.ListToolsResult:
        await context.lifespan_context.announce_session(_agent(context))
        tools = service.tools.listed()
        return types.ListToolsResult(tools=[_described(tool) for tool in tools])

    async def call_tool(
        context: _Context, request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        result = await _call_tool(context, request)
        if isinstance(server, ChangingListServer) and service.tools.take_change():
            await server.announce_change(context)
        return result

    is_core = bool(service.tools.searchable)
    server_type = ChangingListServer if is_core else Server[Dispatcher]
    server: Server[Dispatcher] = server_type(
        "axiom-tui",
        version=VERSION,
        instructions=_instructions(service) + (_SEARCH_HINT if is_core else ""),
        lifespan=lifespan,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=_list_templates,
        on_read_resource=_read_resource,
    )
    return server


def _instructions(service: Service) -> str:
    usual, roots = _INSTRUCTIONS[service.settings.autonomy], service.roots
    if service.settings.autonomy == "read-only" or not roots.workspaces:
        return usual
    if roots.workspaces == roots.listed:
        return f"{_WORKFLOW}You work in {_IN_A_WORKSPACE}"
    return f"{usual} But {', '.join(map(str, roots.workspaces))} is {_IN_A_WORKSPACE}"


@cache
def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=schema_of(tool.arguments),
        output_schema=result_schema_of(tool.result),
        annotations=types.ToolAnnotations(**tool.annotations._asdict()),
    )


async def _call_tool(
    context: _Context, request: types.CallToolRequestParams
) -> types.CallToolResult:
    result = await context.lifespan_context.call(
        request.name, request.arguments or {}, _agent(context), context.session.report_progress
    )
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text) for text in result.texts],
        structured_content=result.structured,
        is_error=result.is_error,
    )


async def _list_templates(context: _Context, page: _Page) -> types.ListResourceTemplatesResult:
    templates = [
        types.ResourceTemplate(uri_template=uri, name=name, description=about, mime_type=_JSON)
        for uri, name, about in resources.templates()
    ]
    return types.ListResourceTemplatesResult(resource_templates=templates)


async def _read_resource(
    context: _Context, request: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    try:
        document = await context.lifespan_context.read(request.uri, _agent(context))
    except Exception as error:
        problem = response_for(coded(error)).structured
        number = types.INTERNAL_ERROR if problem["code"] == Code.INTERNAL else types.INVALID_PARAMS
        raise MCPError(number, problem["message"], problem) from error
    text = sendable_json(document)
    contents = types.TextResourceContents(uri=request.uri, mime_type=_JSON, text=text)
    return types.ReadResourceResult(contents=[contents])


def _agent(context: _Context) -> str:
    introduction = context.session.client_params
    name = introduction.client_info.name.strip() if introduction else ""
    return name[:_LONGEST_AGENT_NAME] or "mcp"
