"""A workspace's plan in the app."""

import pytest

from axiom_tui.review.state.project import Project
from tests.support.reviewer import reviewing
from tests.support.workspaces import LINES, Run, committed, replace_in, shell


@pytest.fixture
def run(root):
    files = {"a.txt": LINES, ".gitignore": "node_modules/\n", "package.json": "{}\n"}
    with Project(committed(root, files)) as project:
        yield Run(project, prompt="Spell the numbers")


async def test_a_hunk_that_is_left_out_leaves_the_workspace_too(run, root):
    run.turn("sed -i 's/line 2$/two/; s/line 15/fifteen/' a.txt; mkdir -p node_modules/x")
    async with reviewing(root) as reviewer:
        assert "Spell the numbers" in reviewer.pane("plans")
        assert "run `npm install`" in reviewer.words_in("diff")
        await reviewer.press("3", "]", "]", "-", "a")
        assert "Left out: node_modules" in reviewer.words
        await reviewer.confirm(run.plan.digest)
        assert "Nothing waits" in reviewer.screen
    landed = (root / "a.txt").read_text()
    assert landed == (run.folder / "a.txt").read_text() == LINES.replace("line 2\n", "two\n")


async def test_a_newer_plan_shows_at_once_unless_the_last_is_being_read(run, root):
    run.edit("a.txt", "line 2", "two")
    async with reviewing(root) as reviewer:
        run.edit("a.txt", "line 3", "three")
        await reviewer.sees("three", "diff")
        await reviewer.press("3", "j")
        read = reviewer.pane("diff")
        run.edit("a.txt", "line 4", "four")
        await reviewer.sees("newer plan", "plans")
        await reviewer.rest()
        assert reviewer.pane("diff") == read and "1 waiting" in reviewer.screen
        run.prompt()
        await reviewer.sees("claude works", "plans")
        await reviewer.press("a")
        assert "cannot be approved" in reviewer.words and "four" not in reviewer.screen
        await reviewer.press("escape", "m")
        await reviewer.sees("four", "diff")
        assert "(1)" in reviewer.pane("plans")


async def test_the_app_merges_an_edit_and_seals_what_a_crash_left(run, root):
    shell(run.folder, "sed -i 's/line 2$/two/' a.txt")
    run.store.workspaces.update("default", started_at="2001-01-01T00:00:00.000Z")
    async with reviewing(root) as reviewer:
        await reviewer.sees("two", "diff")
        replace_in(root, "a.txt", "line 4", "mine")
        await reviewer.until(lambda: "mine" in reviewer.pane("diff") and "pass" in reviewer.screen)
        await reviewer.rest()
        await reviewer.press("d")
        assert "two" not in (run.folder / "a.txt").read_text()
        await reviewer.press("5")
        await reviewer.select("journal", "dismissed")
        assert "two" in reviewer.pane("diff")
        await reviewer.press("r")
        assert "two" in (run.folder / "a.txt").read_text()
        assert "Spell the numbers" in reviewer.pane("plans")
