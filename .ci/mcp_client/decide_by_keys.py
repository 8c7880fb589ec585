"""The person in the round trip. Usage: ROOT DIGEST to approve, or ROOT DIGEST REASON to reject."""

import asyncio
import sys
from pathlib import Path

from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.presence import Waiter, waiters
from tests.support.reviewer import reviewing


async def decide(root: str, digest: str, reason: str | None = None) -> None:
    data = DataDir(Path(root))
    waiter = Waiter(digest, "typescript-client", writes=False)
    async with reviewing(Path(root)) as reviewer:
        await reviewer.until(lambda: waiter in waiters(data))
        await reviewer.sees("waits", pane="plans")
        if reason is None:
            await reviewer.press("a")
            await reviewer.confirm(digest)
        else:
            await reviewer.press("x")
            await reviewer.type(reason)
            await reviewer.press("enter")


asyncio.run(decide(*sys.argv[1:]))
