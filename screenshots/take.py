"""Takes every screenshot anew, from the real app on the demo's project."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from axiom_tui.cli.demo import shop
from axiom_tui.cli.demo.agent import ScriptedAgent
from axiom_tui.model.workspace import workspace_entry
from axiom_tui.review.state.project import Project
from axiom_tui.store.presence import Presence, Waiter
from tests.support.projects import write_files
from tests.support.reviewer import NARROW, Reviewer, reviewing
from tests.support.workspaces import Run, committed

FOLDER = Path(__file__).parent
ROOMY = (140, 38)
SHIPPING_TEST = """\
from shop.shipping import shipping_for


def test_large_orders_ship_for_free():
    assert shipping_for(50) == 0
"""


def save(reviewer: Reviewer, name: str) -> None:
    svg = reviewer.app.export_screenshot(title="axiom-tui", simplify=True)
    # A picture should fetch no font, and not every viewer keeps spaces unless it is told to.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (FOLDER / f"{name}.svg").write_text(svg, encoding="utf-8")


async def take_all(root: Path) -> None:
    async with reviewing(root, ROOMY) as reviewer:
        await reviewer.select("plans", "unreviewed")
        save(reviewer, "unreviewed")
        await reviewer.select("plans", "discount")
        await reviewer.press("a")
        save(reviewer, "approve")
        await reviewer.press("escape")
        await reviewer.select("plans", "FAQ")
        await reviewer.app.dispatch.general.use_theme("light")
        await reviewer.press("1")
        save(reviewer, "stale-light")
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.select("plans", "payments")
        await reviewer.press("4")
        save(reviewer, "narrow")
        await reviewer.select("journal", "more-workers")
        await reviewer.press("u")
        save(reviewer, "rollback")
        await reviewer.press("escape", "ctrl+g")
        save(reviewer, "commit")
    async with reviewing(root, ROOMY) as reviewer:
        await reviewer.select("plans", "discount")
        await reviewer.press("t", "enter")
        await reviewer.sees("passed")
        await reviewer.press("escape", "3", "/", *"self.discount = find", "enter", "escape")
        await reviewer.press("c", *"Refuse a second code.", "enter")
        save(reviewer, "pairing")
    config = root / "config.toml"
    config.write_text(config.read_text().replace("workers = 400", "workers = 40"))
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.select("journal", "more-workers")
        await reviewer.press("u")
        save(reviewer, "conflict")


async def take_the_workspace(root: Path) -> None:
    write_files(root, shop.FILES | {".gitignore": ".venv/\n", "uv.lock": ""})
    with Project(committed(root, {})) as project:
        run = Run(project, prompt="Ship orders over 50 for free, and test it")
        shipping = run.folder / "shop/shipping.py"
        text = shipping.read_text().replace('"4.90")\n', '"4.90")\nFREE_FROM = Decimal("50")\n')
        free = "    if goods >= FREE_FROM:\n        return Decimal(0)\n    return FLAT_RATE"
        shipping.write_text(text.replace("    return FLAT_RATE", free))
        write_files(run.folder, {"tests/test_shipping.py": SHIPPING_TEST, ".venv/pytest": ""})
        run.supervisor.end_turn("Shipping is now free from 50. I added a test, and all tests pass.")
        with Presence(project.store.data, Waiter(workspace_entry("default"), "claude", False)):
            async with reviewing(root, (140, 30)) as reviewer:
                await reviewer.sees("claude waits")
                save(reviewer, "workspace")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        os.environ.update(HOME=str(home), XDG_CONFIG_HOME=str(home / "config"))
        for name in ("XDG_STATE_HOME", "XDG_DATA_HOME", "NO_COLOR"):
            os.environ.pop(name, None)
        asyncio.run(take_the_workspace(home / "shop"))
        root = home / "code" / "shop"
        root.mkdir(parents=True)
        with ScriptedAgent(root) as agent:
            agent.set_the_scene()
            agent.play_at_once()
        asyncio.run(take_all(root))


if __name__ == "__main__":
    main()
