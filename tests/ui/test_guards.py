"""Guards in the app: allowing them, waiting for them, and reviewing a change to one."""

import pytest

from tests.support.agent_turns import works
from tests.support.guards import (
    OBJECTS_TO_TODO,
    WAITS,
    guarded,
    is_waiting,
    let_go,
    starts,
    survivors,
)
from tests.support.projects import sealed
from tests.support.reviewer import NARROW, reviewing

pytestmark = pytest.mark.processes


async def test_a_guard_is_shown_and_allowed_and_then_runs_once(root):
    guarded(root, allowed=False, args=["[red]x"])
    digest = sealed(root, "change", {"a.txt": "a\n"}).manifest_digest

    async with reviewing(root, NARROW) as reviewer:
        assert "a guard that you have not allowed" in reviewer.words
        await reviewer.press("a")
        assert "$ guard.cjs '[red]x'" in reviewer.words
        await reviewer.confirm(digest)
        assert "Type allow, or press Esc" in reviewer.words
        assert starts(root) == []
        await reviewer.press("ctrl+u", *"allow", "enter")
        await reviewer.sees("pass", "plans")
        await reviewer.press("a")
        await reviewer.confirm(digest)

    assert (root / "a.txt").read_text() == "a\n"
    assert starts(root) == [digest]


async def test_a_slow_guard_holds_up_no_other_plan_and_ends_with_its_own(root):
    reads = 'if (fs.readFileSync(0, "utf8").includes("slow"))'
    guarded(root, f"{reads} {{ {WAITS} }} else answer({{ok: true}});")
    sealed(root, "slow", {"a.txt": "a\n"})
    sealed(root, "quick", {"b.txt": "b\n"})

    async with reviewing(root) as reviewer:
        await reviewer.sees("pass", "plans")
        await reviewer.until(lambda: is_waiting(root))
        await reviewer.select("plans", "slow")
        assert "The guard guard.cjs is running" in reviewer.words_in("diff")
        assert "checking" in reviewer.pane("plans")
        await reviewer.press("d")
        await reviewer.until(lambda: not survivors(root))
    assert len(starts(root)) == 2


async def test_quitting_ends_a_guard(root):
    guarded(root, WAITS)
    sealed(root, "slow", {"a.txt": "a\n"})
    async with reviewing(root) as reviewer:
        await reviewer.until(lambda: is_waiting(root))
        await reviewer.press("q")
    assert survivors(root) == []


async def test_an_automatic_approval_waits_for_the_guard(root):
    guarded(root, WAITS)
    async with reviewing(root) as reviewer:
        await reviewer.press("A", *"5m", "space", *"**", "enter")
        sealed(root, "slow", {"a.txt": "a\n"})
        await reviewer.until(lambda: is_waiting(root))
        assert not (root / "a.txt").exists()
        let_go(root)
        await reviewer.until((root / "a.txt").exists)


async def test_what_a_guard_printed_can_be_read_and_it_can_be_run_again(root):
    guarded(root, f'console.error("\\x1b[2J[bold]looked"); {OBJECTS_TO_TODO}')
    sealed(root, "change", {"a.txt": "TODO\n"})
    async with reviewing(root) as reviewer:
        await reviewer.sees("A TODO is left", "checks")
        await reviewer.press("!")
        assert "[2J[bold]looked" in reviewer.words
        assert "\x1b" not in reviewer.screen
        await reviewer.press("r")
        await reviewer.until(lambda: len(starts(root)) == 2)


async def test_a_change_to_the_guard_is_kept_by_a_waiver_and_then_other_plans_are_judged(root, cli):
    guarded(root)
    works(root, "Explain the guard", "echo '// why' >> scripts/guard.cjs")
    digest = sealed(root, "change", {"a.txt": "a\n"}).manifest_digest

    async with reviewing(root) as reviewer:
        await reviewer.select("plans", "Explain")
        await reviewer.press("W", *"read", "enter", "a")
        assert starts(root) == []
        await reviewer.confirm(reviewer.app.controller.selection.plan.digest)
        await reviewer.sees("pass", "plans")
    assert starts(root) == [digest]
