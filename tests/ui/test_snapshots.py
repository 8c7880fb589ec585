"""Each pane and dialog, as text, against `snapshots/`. `make snapshots` writes those anew."""

import os
import re
from pathlib import Path

import pytest

from axiom_tui.cli.demo.agent import ScriptedAgent
from axiom_tui.ui.dialogs.notice import ProgressDialog
from axiom_tui.ui.layout import PANES
from tests.support.projects import write_files
from tests.support.reviewer import NARROW, WIDE, configure, reviewing

SNAPSHOTS = Path(__file__).with_name("snapshots")
# The dialog's name, the list and the row to select, and the keys that open it.
DIALOGS = [
    ("approve", "plans", "discount", ["a"]),
    ("approve-refused", "plans", "payments", ["a"]),
    ("reject", "plans", "discount", ["x"]),
    ("waive", "plans", "payments", ["4", "W"]),
    ("comment", "plans", "discount", ["3", "]", "c"]),
    ("auto-approve", "plans", "discount", ["A"]),
    ("freeze", "plans", "discount", ["F"]),
    ("notes", "plans", "discount", ["ctrl+s"]),
    ("help", "plans", "discount", ["?"]),
    ("palette", "plans", "discount", ["ctrl+p"]),
    ("search", "plans", "discount", ["3", "/"]),
    ("undo", "journal", "more-workers", ["u"]),
    ("undo-conflict", "journal", "free-shipping", ["u"]),
    ("dismiss-stale", "plans", "FAQ", ["D"]),
    ("commit", "journal", "more-workers", ["I"]),
    ("export", "journal", "more-workers", ["E"]),
]
# What differs from one run to the next: dates, times of day, durations and the demo's commit.
_VARYING = re.compile(
    r"\d{4}-\d\d-\d\d(-\d{4})?|\b\d\d:\d\d(:\d\d)?|\d\.\d(?= s\b)|(?<=on main )[0-9a-f]{7}"
)


@pytest.fixture
def shop():
    root = Path.home() / "shop"
    write_files(Path.home(), {".gitconfig": "[user]\nname = Ada\nemail = ada@example.com\n"})
    configure('[verify]\ncommand = "echo 3 passed"\n')
    root.mkdir()
    with ScriptedAgent(root) as agent:
        agent.set_the_scene()
        agent.play_at_once()
    shipping = root / "shop/shipping.py"
    shipping.write_text(shipping.read_text().replace('Decimal("50")', 'Decimal("60")'))
    return root


def text_of(reviewer):
    screen = _VARYING.sub(lambda found: re.sub(r"\w", "0", found[0]), reviewer.screen)
    return "".join(line.rstrip() + "\n" for line in screen.splitlines())


async def take_all(reviewer):
    screens = {}
    await reviewer.select("plans", "discount")
    for number, pane in enumerate(PANES, 1):
        await reviewer.press(str(number))
        screens[f"pane-{pane}"] = text_of(reviewer)
    for name, pane, row, keys in DIALOGS:
        await reviewer.select(pane, row)
        await reviewer.press(*keys)
        assert reviewer.app.screen is not reviewer.app.controller.view, f"{name} did not open"
        screens[f"dialog-{name}"] = text_of(reviewer)
        await reviewer.press("escape")

    await reviewer.select("plans", "discount")
    await reviewer.press("t")
    await reviewer.sees("passed in")
    await reviewer.rest()
    screens["dialog-test-output"] = text_of(reviewer)
    await reviewer.press("escape")

    await reviewer.select("plans", "FAQ")
    await reviewer.press("J")
    await reviewer.select("plans", "discount")
    await reviewer.press("J", "a")
    screens["dialog-approve-several"] = text_of(reviewer)
    await reviewer.press("escape", "escape")

    # A real write is over too soon to be seen.
    progress = ProgressDialog(reviewer.app.controller.ui, "Applying", on_cancel=lambda: None)
    await reviewer.app.push_screen(progress)
    progress.report("Keeping copies", 3, 4, can_cancel=True)
    await reviewer.drain()
    screens["dialog-progress"] = text_of(reviewer)
    return screens


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["80x24", "160x48"])
async def test_each_pane_and_dialog_looks_as_recorded(shop, size):
    folder = SNAPSHOTS / "{}x{}".format(*size)
    async with reviewing(shop, size) as reviewer:
        screens = await take_all(reviewer)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        write_files(folder, {f"{name}.txt": text for name, text in screens.items()})

    assert {file.stem for file in folder.iterdir()} == set(screens)
    for name, text in screens.items():
        assert text == (folder / f"{name}.txt").read_text(encoding="utf-8"), name
