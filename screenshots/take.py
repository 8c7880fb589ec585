"""Takes every screenshot anew, from the real app on the demo's project."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from axiom_tui.cli.demo.agent import ScriptedAgent
from tests.support.reviewer import NARROW, Reviewer, reviewing

FOLDER = Path(__file__).parent
ROOMY = (132, 38)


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
        await reviewer.select("plans", "add-discounts")
        save(reviewer, "review")
        await reviewer.press("a")
        save(reviewer, "approve")
        await reviewer.press("escape")
        await reviewer.select("plans", "extend-faq")
        await reviewer.app.dispatch.general.use_theme("light")
        await reviewer.press("1")
        save(reviewer, "stale-light")
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.select("plans", "fix-payment-login")
        await reviewer.press("4")
        save(reviewer, "narrow")
        await reviewer.select("journal", "more-workers")
        await reviewer.press("u")
        save(reviewer, "rollback")
    async with reviewing(root, ROOMY) as reviewer:
        await reviewer.select("plans", "add-discounts")
        await reviewer.press("t", "enter")
        await reviewer.sees("passed")
        await reviewer.press("escape", "3", "/", *"self.discount = find", "enter", "escape")
        await reviewer.press("c", *"Refuse a second code.", "enter")
        save(reviewer, "pairing")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        os.environ.update(HOME=str(home), XDG_CONFIG_HOME=str(home / "config"))
        os.environ.pop("XDG_STATE_HOME", None)
        os.environ.pop("NO_COLOR", None)
        root = home / "code" / "shop"
        root.mkdir(parents=True)
        with ScriptedAgent(root) as agent:
            agent.set_the_scene()
            agent.play_at_once()
        asyncio.run(take_all(root))


if __name__ == "__main__":
    main()
