"""Panes, tabs, zoom and sizes; and the table of actions."""

import random

import pytest
from textual.geometry import Region, Size

from axiom_tui.ui.keymap import ACTIONS
from axiom_tui.ui.layout import PANES, TABS, LayoutRequest, arrange
from tests.support.projects import sealed, write_files
from tests.support.reviewer import NARROW, WIDE, reviewing
from tests.support.screen import cursor_line, numbered, search


async def resize(reviewer, size):
    await reviewer.pilot.resize_terminal(*size)
    await reviewer.until(lambda: reviewer.app.screen.size == size)
    await reviewer.rest()


@pytest.mark.parametrize("focus", PANES)
def test_the_panes_tile_the_screen_at_any_size(focus):
    for width in (10, 80, 99, 100, 300):
        for height in range(5, 70):
            lines = dict(zip(TABS, random.Random(height).choices((0, 1, 12, 90), k=4), strict=True))
            request = LayoutRequest(focus, focus.replace("diff", "files"), False, lines)
            regions = arrange(Size(width, height), request)
            area = Region(0, 1, width, height - 2)
            assert focus in regions
            assert all(area.contains_region(each) and each.height > 2 for each in regions.values())
            assert sum(each.area for each in regions.values()) == area.area, (width, height)


async def test_nothing_is_cut_off_at_80_by_24(busy):
    async with reviewing(busy, NARROW) as reviewer:
        await reviewer.select("plans", "add-discount")
        for text in ("1 Plans", "2 Files (3)", "4 Checks pass", "5 Journal", "6 waiting", "q quit"):
            assert text in reviewer.screen
        assert "add-discount ─ sha256:" in reviewer.pane("diff")

        for key, pane, text in (("2", "files", "cart.py"), ("4", "checks", "executable")):
            await reviewer.press(key)
            assert text in reviewer.pane(pane)
            assert "…" not in reviewer.pane(pane)
            assert "3 Diff" in reviewer.screen

        await reviewer.press("5", "z")
        assert "3 Diff" not in reviewer.screen
        assert "#1 " in reviewer.screen
        await reviewer.press("3")
        assert len(reviewer.pane("diff").splitlines()) == 22
        await reviewer.press("escape")
        assert "5 Journal" in reviewer.screen


async def test_resizing_keeps_the_place(root):
    write_files(root, {"a.txt": numbered(200)})
    sealed(root, "rewrite", {"a.txt": numbered(200, word="名前\tnew")})
    async with reviewing(root) as reviewer:
        await reviewer.press("3")
        await search(reviewer, "new-90;")
        reviewer.burst(*"j" * 30)
        await reviewer.rest()
        assert "new-120;" in cursor_line(reviewer)

        await resize(reviewer, (160, 21))
        assert "new-120;" in cursor_line(reviewer)
        await resize(reviewer, (40, 20))
        assert "1 Plans (1) ─ 2 ─ 4 ─ 5" in reviewer.screen
        assert "rewrite ─ +200 −200" in reviewer.screen
        for size in ((16, 8), (3, 3), (1, 1)):
            await resize(reviewer, size)
            assert {strip.cell_length for strip in reviewer.strips} == {size[0]}
        await resize(reviewer, WIDE)
        assert "new-120;" in cursor_line(reviewer)


async def test_empty_panes_say_what_will_appear_and_take_every_key(root):
    async with reviewing(root) as reviewer:
        for pane in PANES:
            assert "appear" in reviewer.pane(pane), pane
        keys = [
            action.keys[0]
            for action in ACTIONS.values()
            if action.group in ("Move", "Read the diff") and action.name != "search"
        ]
        for pane in "12345":
            reviewer.burst(*(each for key in keys for each in (pane, key)))
        await reviewer.rest()
        assert "Nothing waits for review." in reviewer.pane("diff")


async def test_every_action_has_a_handler_and_sits_in_the_help_and_the_palette(root):
    async with reviewing(root, (120, 120)) as reviewer:
        assert sorted(reviewer.app.dispatch.methods) == sorted(ACTIONS)

        await reviewer.press("?")
        assert [each.name for each in ACTIONS.values() if each.title not in reviewer.words] == []

        await reviewer.press("escape", "ctrl+p")
        listed = reviewer.dialog
        for _ in range(len(ACTIONS) // 10 + 1):
            reviewer.burst(*["down"] * 10)
            await reviewer.rest()
            listed += reviewer.dialog
        assert [each.name for each in ACTIONS.values() if each.title not in listed] == []


def test_no_key_has_two_actions():
    keys = [key for action in ACTIONS.values() for key in action.keys]
    assert len(keys) == len(set(keys))


async def test_a_selection_that_moved_while_its_tab_was_hidden_is_on_screen(root):
    sealed(root, "first", {"0.txt": "x"})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("2")
        for number in range(1, 8):
            sealed(root, f"later-{number}", {f"{number}.txt": "x"})
        await reviewer.sees("8 waiting")
        await reviewer.press("1")
        assert "first" in reviewer.pane("plans")
