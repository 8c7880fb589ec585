"""Searching the diff, and filtering a list."""

from axiom_tui.ui.diff.search import pattern_for
from tests.support.projects import sealed
from tests.support.reviewer import NARROW, reviewing
from tests.support.screen import cursor_line, numbered, search, style_of


def test_a_query_is_plain_text_and_a_capital_makes_case_matter():
    assert pattern_for("a.(").search("A.(")
    assert not pattern_for("a.(").search("ab(")
    assert not pattern_for("Rate").search("rate")


async def test_search_counts_steps_and_unfolds(root):
    sealed(root, "add", {"a.txt": numbered(90, {30, 70}), "uv.lock": numbered(9, {5})})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("3", "n")
        assert "Nothing is searched for." in reviewer.screen
        await search(reviewer, "edit")
        assert "/edit match 1/3" in reviewer.screen
        assert style_of(reviewer, "edit-30").reverse
        for key, line, place in (("n", 70, 2), ("n", 5, 3), ("n", 30, 1), ("N", 5, 3)):
            await reviewer.press(key)
            assert f"edit-{line};" in cursor_line(reviewer)
            assert f"match {place}/3" in reviewer.screen

        await search(reviewer, "[b]")
        assert "/[b] no match" in reviewer.screen
        await reviewer.press("escape")
        assert "match" not in reviewer.screen

        await reviewer.press("2")
        await search(reviewer, "lock")
        assert "a.txt" not in reviewer.pane("files")
        await search(reviewer, "zz")
        assert "Nothing matches “zz”." in reviewer.pane("files")
        await reviewer.press("escape")
        assert "a.txt" in reviewer.pane("files")


async def test_a_match_deep_in_a_long_line_comes_on_screen(root):
    sealed(root, "add", {"a.txt": "needle-1\n" + "hay 名 " * 300 + "needle-2 hay\n"})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("3")
        await search(reviewer, "needle")
        for keys, text in (("n", "needle-2"), ("wn", "needle-1"), ("n", "needle-2")):
            await reviewer.press(*keys)
            assert text in reviewer.pane("diff")
