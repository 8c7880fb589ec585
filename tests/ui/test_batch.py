"""Reading and approving several marked plans in one dialog."""

from axiom_tui.ui.dialogs import confirm
from tests.support.projects import sealed, write_files
from tests.support.reviewer import NARROW, reviewing
from tests.support.workspaces import LINES
from tests.support.writes import contents


def shown_digest(reviewer):
    return reviewer.dialog.partition("sha256:")[2][:64]


async def test_quick_confirm_comes_once_the_whole_diff_has_been_on_screen(root, monkeypatch):
    monkeypatch.setattr(confirm, "ARMING_SECONDS", 0.001)
    write_files(root, {"a.txt": LINES})
    sealed(root, "top", {"a.txt": f"top\n{LINES}"}, intent="Add [b]a heading.")
    sealed(root, "end", {"a.txt": f"{LINES}end\n", "z.txt": LINES})

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("*", "a", "ctrl+y")
        for words in ("Approve 2 plans", "1. top", "Add [b]a heading.", "2. end", "Merged: a.txt."):
            assert words in reviewer.words
        assert "Not viewed: z.txt." in reviewer.words
        assert "Ctrl-y" not in reviewer.dialog

        await reviewer.press("space", "space")
        await reviewer.sees("Ctrl-y")
        assert contents(root) == {"a.txt": LINES.encode()}
        await reviewer.press("ctrl+y")
        assert "Approved 2 plans: 2 files." in reviewer.screen
        assert contents(root) == {"a.txt": f"top\n{LINES}end\n".encode(), "z.txt": LINES.encode()}

        await reviewer.select("journal", "together")
        await reviewer.press("u")
        await reviewer.confirm(shown_digest(reviewer))

    assert contents(root) == {"a.txt": LINES.encode()}


async def test_it_goes_on_without_a_conflict_and_stops_at_a_later_edit(root, monkeypatch):
    monkeypatch.setattr(confirm, "ARMING_SECONDS", 0.001)
    write_files(root, {"a.txt": "old\n"})
    sealed(root, "one", {"a.txt": "one\n"})
    sealed(root, "rival", {"a.txt": "rival\n"})
    sealed(root, "script", {"run": "true\n"}, executable=["run"])

    async with reviewing(root) as reviewer:
        await reviewer.press("*", "enter")
        assert "✗ rival It conflicts with a.txt as changed by one." in reviewer.words
        await reviewer.press("y", "ctrl+y", "ctrl+y")
        assert "1 signal. Every change has been on screen." in reviewer.words
        assert "Ctrl-y" not in reviewer.dialog

        (root / "a.txt").chmod(0o600)
        await reviewer.confirm(shown_digest(reviewer))
        assert "a.txt changed after the diff was shown." in reviewer.words
        assert contents(root) == {"a.txt": b"old\n"}

        await reviewer.press("escape", "a", "y")
        await reviewer.confirm(shown_digest(reviewer))
        assert "marked" not in reviewer.pane("plans")

    assert contents(root) == {"a.txt": b"one\n", "run": b"true\n"}
