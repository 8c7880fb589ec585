"""Clicks, the wheel, tabs, the scroll bar and the footer."""

from textual import events

from tests.support.projects import sealed
from tests.support.reviewer import NARROW, reviewing
from tests.support.screen import cursor_line, focused, numbered, spot, top_line


async def mouse(reviewer, cell, *kinds):
    """Send events as the terminal's driver does, so that the app finds the widget itself."""
    for kind in kinds:
        event = kind(None, *cell, 0, 0, button=1, shift=False, meta=False, ctrl=False)
        reviewer.app.post_message(event)
    await reviewer.rest()


async def click(reviewer, text, pane=None):
    await mouse(reviewer, spot(reviewer, text, pane), events.MouseDown, events.MouseUp)


async def test_clicks_select_focus_and_act(root):
    sealed(root, "two", {"a.txt": numbered(40), "b.txt": numbered(40, word="bee")})
    async with reviewing(root, NARROW) as reviewer:
        for title in ("Journal", "Checks", "Plans", "Files"):
            await click(reviewer, title)
            assert focused(reviewer) == title.lower()

        await click(reviewer, "b.txt", "files")
        assert "b.txt" in top_line(reviewer)
        await click(reviewer, "bee-5;")
        assert focused(reviewer) == "diff"
        assert "bee-5;" in cursor_line(reviewer)

        await reviewer.press("2")
        await reviewer.pilot.double_click(offset=spot(reviewer, "a.txt", "files"))
        await reviewer.rest()
        assert focused(reviewer) == "diff"
        assert "a.txt" in cursor_line(reviewer)

        await click(reviewer, "? help")
        assert "Approve the plan" in reviewer.dialog


async def test_the_wheel_and_the_scroll_bar(root):
    sealed(root, "long", {"a.txt": numbered(300)})
    async with reviewing(root, NARROW) as reviewer:
        inside = spot(reviewer, "line-3;")
        await mouse(reviewer, inside, *[events.MouseScrollDown] * 4)
        assert "line-11;" in reviewer.pane("diff").splitlines()[2]
        assert focused(reviewer) == "plans"

        await click(reviewer, "a.txt", "diff")
        assert "line-12;" in cursor_line(reviewer), "the pinned header covers no cursor"
        await mouse(reviewer, inside, *[events.MouseScrollUp] * 4)
        assert "Make a change." in top_line(reviewer)

        x, y = spot(reviewer, "▐", "diff")
        await mouse(reviewer, (x, y), events.MouseDown)
        await mouse(reviewer, (x - 20, 23), events.MouseMove, events.MouseUp)
        last = reviewer.pane("diff").splitlines()[-2]
        assert "line-300;" in last
        assert "▐" in last
        await mouse(reviewer, (x, y), events.MouseMove)
        assert "line-300;" in reviewer.pane("diff")
