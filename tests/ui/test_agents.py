"""What the app says of agents, and one inbox over several roots."""

import pytest

from axiom_tui.review.state.project import Project
from axiom_tui.store.presence import Presence, Waiter
from tests.support.projects import files_of, sealed
from tests.support.reviewer import configure, reviewing
from tests.support.terminal import in_a_terminal


async def test_a_plan_whose_agent_waits_says_so_and_comes_first(root):
    digest = sealed(root, "awaited", {"a.txt": "a\n"}, agent="codex").manifest_digest
    sealed(root, "newer", {"b.txt": "b\n"}, agent="gemini")

    async with reviewing(root) as reviewer:
        waiter = Waiter(digest, "codex", writes=False)
        with Project(root) as project, Presence(project.store.data, waiter):
            await reviewer.sees("codex waits", "plans")
            plans = reviewer.words_in("plans")
            assert plans.index("awaited") < plans.index("newer") < plans.index("gemini")
            assert "newer" in reviewer.pane("diff")
        await reviewer.until(lambda: "waits" not in reviewer.pane("plans"))


async def test_the_same_plan_in_two_roots_is_decided_apart(tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    for root in (one, two):
        root.mkdir()
        digest = sealed(root, "greet", {"a.txt": "hello\n"}).manifest_digest

    async with reviewing(one, also=[two]) as reviewer:
        assert "2 waiting" in reviewer.screen
        await reviewer.select("plans", "two:")
        await reviewer.press("a")
        await reviewer.confirm(digest)
        assert list(files_of(one)) == []
        assert list(files_of(two)) == ["a.txt"]
        assert "1 waiting" in reviewer.screen

        await reviewer.select("journal", "two: greet")
        await reviewer.press("u")
        await reviewer.confirm(digest)
    assert files_of(two) == {}


@pytest.mark.parametrize("notify", [True, False])
def test_a_new_plan_rings_notifies_and_is_counted_in_the_title(root, monkeypatch, notify):
    for name in ("TMUX", "VTE_VERSION"):
        monkeypatch.delenv(name, raising=False)
    configure(f"notify = {str(notify).lower()}")

    with in_a_terminal("--root", root) as terminal:
        terminal.sees("Nothing waits")
        sealed(root, "greet", {"a.txt": "hello\n"}, agent="co\x1b]dex\a")
        terminal.until(lambda: b"\x1b]2;(1) axiom-tui" in terminal.output)
        terminal.type("q")
        assert terminal.exit_code() == 0

    assert (b"\a\x1b]9;axiom-tui: greet from co" in terminal.output) == notify
    assert b"\x1b]dex" not in terminal.output
    assert b"\x1b[23;2t" in terminal.output
