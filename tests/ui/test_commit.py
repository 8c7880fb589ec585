"""Committing from the app."""

import pytest

from tests.support.commits import approved, git_hook, lines, repository, stored
from tests.support.programs import git
from tests.support.reviewer import reviewing
from tests.support.two_hunks import go_to

pytestmark = pytest.mark.processes


@pytest.fixture
def root(root):
    repository(root, {"a.txt": lines(), "b.txt": "b\n"})
    approved(root, "first", {"a.txt": lines(l2="two", l12="twelve")}, intent="Spell the numbers.")
    approved(root, "second", {"b.txt": "new\n"})
    return root


async def test_one_entry_is_committed_without_its_undone_hunk_and_then_the_rest(root, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "sed -i '1s/.*/From the editor/'")
    async with reviewing(root) as reviewer:
        await reviewer.sees("2 to commit")
        await reviewer.select("journal", "first")
        await go_to(reviewer, "twelve")
        await reviewer.press("-")
        await reviewer.confirm(reviewer.app.screen._digest)
        await reviewer.select("journal", "applied first")
        await reviewer.press("I")
        assert "Spell the numbers" in reviewer.dialog
        await reviewer.type("Mine")
        await reviewer.press("enter")
        await reviewer.sees("1 to commit")
        assert git(root, "log", "-1", "--format=%s") == "Mine"
        assert stored(root, "HEAD:a.txt") == lines(l2="two")
        await reviewer.sees(git(root, "rev-parse", "HEAD")[:7], "journal")
        await reviewer.press("ctrl+g", "ctrl+o", "enter")
        assert git(root, "show", "--name-only", "--format=%s") == "From the editor\n\nb.txt"
        git(root, "reset", "HEAD~")
        await reviewer.sees("1 to commit")


async def test_keys_typed_ahead_commit_nothing_and_a_failing_hook_is_quoted(root):
    git_hook(root, "pre-commit", "echo '[red]lint says no'; exit 1")
    async with reviewing(root) as reviewer:
        reviewer.burst("ctrl+g", "enter")
        await reviewer.sees("Enter commits")
        await reviewer.press("enter")
        await reviewer.sees("[red]lint says no")
        assert stored(root, "HEAD:b.txt") == "b\n"
