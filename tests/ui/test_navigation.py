"""The movement keys, and that moving through a diff passes over nothing."""

import re

import pytest

from axiom_tui.ui.diff.painter import Painter
from tests.support.projects import sealed, write_files
from tests.support.reviewer import NARROW, reviewing
from tests.support.screen import cursor_line, focused, numbered, top_line


async def test_every_movement_key(root):
    write_files(root, {"a.txt": numbered(99), "b.txt": numbered(99)})
    sealed(root, "edit", {"a.txt": numbered(99, {10, 50}), "b.txt": numbered(99, range(20, 60))})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("enter")
        steps = [
            ("}", "b.txt"),
            ("j", "16 unchanged lines"),
            ("down", "line-17;"),
            ("ctrl+d", "line-23;"),
            ("pagedown", "line-36;"),
            ("space", "line-49;"),
            ("b", "line-36;"),
            ("pageup", "line-23;"),
            ("ctrl+u", "line-17;"),
            ("k", "16 unchanged lines"),
            ("up", "b.txt"),
            ("[", "line-50;"),
            ("{", "a.txt"),
            ("]", "line-10;"),
            ("G", "37 unchanged lines"),
            ("g", "Make a change."),
            ("end", "37 unchanged lines"),
            ("home", "Make a change."),
        ]
        for key, line in steps:
            await reviewer.press(key)
            assert line in cursor_line(reviewer), key

        await reviewer.press("G", "]")
        assert "This is the last hunk." in reviewer.screen
        assert "hunk 3/3" in reviewer.pane("diff")
        assert "b.txt" in top_line(reviewer)

        await reviewer.press("shift+tab")
        assert "b.txt" in cursor_line(reviewer, "files")
        await reviewer.press("k")
        assert "a.txt" in top_line(reviewer)
        for key, pane in (("tab", "diff"), ("escape", "files"), ("escape", "plans")):
            await reviewer.press(key)
            assert focused(reviewer) == pane


async def test_enter_on_a_finding_goes_to_its_file_and_line(root):
    write_files(root, {"uv.lock": "old\n"})
    code = numbered(150).replace("line-90;", "ad\u200bmin")
    sealed(root, "sneak", {"a.txt": numbered(50), "b.txt": code, "uv.lock": "relocked\n"})
    async with reviewing(root, NARROW, profile="default") as reviewer:
        await reviewer.select("checks", "b.txt:90:")
        await reviewer.press("enter")
        assert "90 + ad‹U+200B›min" in cursor_line(reviewer)
        assert "b.txt" in top_line(reviewer)

        await reviewer.select("checks", "uv.lock protected")
        await reviewer.press("enter")
        assert "uv.lock" in cursor_line(reviewer)
        assert "relocked" in reviewer.pane("diff")


@pytest.mark.parametrize("view", ["", "s"], ids=["unified", "split"])
async def test_paging_shows_every_line(root, view):
    def tall(word):
        return numbered(130, word=word).replace("\n", " ") + "\n"

    old = numbered(10, word="old") + tall("was")
    new = numbered(15, word="new") + tall("now") + "end-1;\n"
    write_files(root, {"a.txt": old})
    sealed(root, "tall", {"a.txt": new, "b.txt": numbered(20)})
    words = re.compile(r"\w+-\d+;")
    expected = set(words.findall(old + new + numbered(20)))
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.type("3" + view)
        for key in ("space", "b"):
            screens = [reviewer.pane("diff")]
            while len(screens) < 2 or screens[-1] != screens[-2]:
                await reviewer.press(key)
                screens.append(reviewer.pane("diff"))
            assert set(words.findall("".join(screens))) == expected, key
            assert "2/2 viewed" in screens[-1]


async def test_stepping_passes_through_a_row_taller_than_the_pane(root):
    tall = numbered(110, word="now").replace("\n", " ")
    sealed(root, "tall", {"a.txt": f"first\n{tall}\nlast\n"})
    async with reviewing(root, (80, 14)) as reviewer:
        await reviewer.press("3")
        for key, end in (("j", "last"), ("k", "a.txt")):
            shown = ""
            while end not in cursor_line(reviewer) or "now-" not in shown:
                await reviewer.press(key)
                shown += reviewer.pane("diff")
            assert [word for word in tall.split() if word not in shown] == [], key


async def test_only_rows_near_the_screen_are_drawn(root, monkeypatch):
    sealed(root, "long", {"a.txt": numbered(20_000)})
    painted, paint = set(), Painter.paint

    def recording_paint(painter, section, offset):
        painted.add(offset)
        return paint(painter, section, offset)

    monkeypatch.setattr(Painter, "paint", recording_paint)
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("3", "G")
        assert "line-20000;" in cursor_line(reviewer)
        assert len(painted) < 100
