"""A server whose list of tools grows, and says so in both eras of the protocol."""

from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from axiom_tui.agents.mcp.dispatcher import Dispatcher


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
