"""Plays an agent: the SDK's own client, talking to `axiom-tui mcp`."""

import asyncio
import json
import os
import sys
import time
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters, types

from axiom_tui.agents.mcp.context import Service
from axiom_tui.agents.mcp.roots import Roots
from axiom_tui.agents.mcp.schemas import FROM_REVIEWER
from axiom_tui.agents.mcp.server import server_for
from axiom_tui.agents.mcp.settings import Settings
from axiom_tui.cli.commands.mcp import registry_for
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.presence import waiters
from tests.support.projects import CHECKOUT, plan_document

AGENT = "test-agent"
PATIENCE_SECONDS = 20
TOOLS = registry_for("all").callable


class Agent:
    """Tools are named without their `axiom_`."""

    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        given = {key: str(each) if key == "root" else each for key, each in arguments.items()}
        return await self.client.call_tool(f"axiom_{tool}", given)

    async def gets(self, tool, **arguments):
        """The structured content of a call that must succeed."""
        result = await self.call(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    async def is_refused(self, tool, **arguments):
        """The error of a call that must fail."""
        result = await self.call(tool, **arguments)
        assert result.is_error, result.content[0].text
        error, *words = (each.text for each in result.content)
        from_reviewer = {FROM_REVIEWER: words} if words else {}
        assert json.loads(error) | from_reviewer == result.structured_content
        return result.structured_content

    async def seals(self, root, name, files, **fields):
        plan = plan_document(root, name, files, **fields)
        return (await self.gets("plan_compile", plan=plan, root=root))["manifestDigest"]

    async def reads(self, resource):
        result = await self.client.read_resource(f"axiom://{resource}")
        return json.loads(result.contents[0].text)


def confirming(digest):
    """The arguments of `axiom_apply`."""
    return {"bundle": digest, "confirmDigest": digest}


def server_command(*roots, options=()):
    named = [word for root in roots for word in ("--root", str(root))]
    return [sys.executable, "-m", "axiom_tui", "mcp", *named, *options]


@asynccontextmanager
async def agent_of_process(*roots, options=(), **client_options):
    """The real command, in a process of its own."""
    command, *arguments = server_command(*roots, options=options)
    server = StdioServerParameters(
        command=command, args=arguments, env={**os.environ}, cwd=CHECKOUT
    )
    async with _client(server, **client_options) as client:
        yield Agent(client)


@asynccontextmanager
async def agent_in_memory(
    *roots, autonomy="review", profile=None, wait=PATIENCE_SECONDS, toolset="all", **client_options
):
    """The same server without the second that a process takes to start."""
    settings = Settings(autonomy, profile, wait)
    service = Service(Roots([str(root) for root in roots]), settings, registry_for(toolset))
    async with _client(server_for(service), **({"mode": "legacy"} | client_options)) as client:
        yield Agent(client)


async def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "It never came to pass."
        await asyncio.sleep(0.005)


async def held(root, call):
    """Start a call, and return its task with the awaited digest once it waits for a person."""
    before = waiters(DataDir(root))
    task = asyncio.create_task(call)
    await until(lambda: task.done() or len(waiters(DataDir(root))) > len(before))
    assert not task.done(), task.result()
    (waiter,) = set(waiters(DataDir(root))) - set(before)
    return task, waiter.digest


def _client(server, **options):
    return Client(server, client_info=types.Implementation(name=AGENT, version="1"), **options)
