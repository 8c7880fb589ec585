"""Which files count as viewed."""

from tests.support.projects import sealed
from tests.support.reviewer import NARROW, configure, reviewing
from tests.support.screen import numbered, search


async def test_a_mark_outlasts_a_restart_and_follows_the_identical_change(root):
    sealed(root, "first", {"a.txt": "same\n", "b.txt": "one\n"})
    async with reviewing(root) as reviewer:
        await reviewer.press("2", "v", "v")
        assert reviewer.pane("files").count("✓") == 2

    sealed(root, "second", {"a.txt": "same\n", "b.txt": "two\n"})
    async with reviewing(root) as reviewer:
        await reviewer.select("plans", "first")
        assert reviewer.pane("files").count("✓") == 2
        await reviewer.select("plans", "second")
        assert "✓ A a.txt" in reviewer.pane("files")
        assert "✓ A b.txt" not in reviewer.pane("files")
        await reviewer.press("2", "v")
        assert "✓" not in reviewer.pane("files")


async def test_a_file_is_seen_only_when_all_of_its_change_was_on_screen(root):
    configure("view.wrap = false")
    files = {"a.txt": numbered(30), "b.txt": "x" * 99 + "\n", "uv.lock": "folded\n"}
    sealed(root, "add", files)
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("3", "G")
        assert "0/3 viewed" in reviewer.screen, "one skipped over, one cut off, one folded"
        await reviewer.press("w")
        await reviewer.sees("1/3 viewed")
        await reviewer.press("f", "G")
        await reviewer.sees("2/3 viewed")
        await reviewer.press("b")
        await reviewer.sees("3/3 viewed")


async def test_text_that_a_tiny_pane_has_no_room_for_is_not_seen(root):
    sealed(root, "add", {"a": "xy\n"})
    async with reviewing(root, (12, 60)) as reviewer:
        assert "xy" not in reviewer.screen
        assert not reviewer.app.controller.view.diff.section.seen


async def test_what_a_search_brought_on_screen_counts_once_the_prompt_is_gone(root):
    sealed(root, "add", {"a.txt": numbered(60), "b.txt": "needle\n"})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("3")
        await search(reviewer, "needle")
        await reviewer.sees("1/2 viewed")
