"""Rejecting, dismissing and reopening."""

from axiom_tui.review.state.project import Project
from axiom_tui.ui.actions import tasks
from tests.support.axiom_server import axiom_applies
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import NARROW, PATIENCE_SECONDS, reviewing


def decisions_in(root):
    with Project(root) as project:
        names = {key: each.name for key, each in project.store.plan_index.summaries().items()}
        return [(d.action, names[d.digest], d.reason) for d in project.store.decisions.all()]


async def test_a_rejection_needs_a_reason_and_can_be_reopened(root):
    digest = sealed(root, "greet", {"a.txt": "hello\n"}).manifest_digest

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("x", "enter")
        assert "A rejection needs a reason." in reviewer.words
        await reviewer.paste("[b]Too\nrude\x1b")
        assert decisions_in(root) == []
        await reviewer.press("enter")
        assert "Rejected greet." in reviewer.screen
        assert "Nothing waits" in reviewer.screen

        await reviewer.press("5")
        assert "Reason: [b]Too rude" in reviewer.pane("diff")
        assert "Nothing below was written. r reopens it." in reviewer.pane("diff")
        assert files_of(root) == {}
        await reviewer.press("r", "a")
        await reviewer.confirm(digest)

    assert [each[0] for each in decisions_in(root)] == ["reject", "reopen", "approve"]
    assert list(files_of(root)) == ["a.txt"]


async def test_one_burst_of_keys_decides_each_plan_in_turn(root, monkeypatch):
    # Keys that outwait this are dropped, as they would be on a slow machine.
    monkeypatch.setattr(tasks, "_PROGRESS_DELAY_SECONDS", PATIENCE_SECONDS)
    for name in ("stale-1", "stale-2", "kept", "dull", "bad"):
        sealed(root, name, {name: "text\n"})
    write_files(root, {"stale-1": "mine\n", "stale-2": "mine\n"})
    before = files_of(root)

    async with reviewing(root, NARROW) as reviewer:
        reviewer.burst(*"/bad", "enter", "x", *"a dud", "enter", *"/dull", "enter", "d", "D", "y")
        reviewer.burst("5", "G", "r", "D")
        await reviewer.sees("No plan is stale.")
        assert "2 waiting" in reviewer.screen
        assert "Diff ─ bad" in reviewer.screen

    rejection, dismissal, *stale, reopening = decisions_in(root)
    assert rejection == ("reject", "bad", "a dud")
    assert dismissal[:2] == ("dismiss", "dull")
    assert reopening[:2] == ("reopen", "bad")
    assert sorted(each[:2] for each in stale) == [("dismiss", "stale-1"), ("dismiss", "stale-2")]
    assert files_of(root) == before


async def test_a_foreign_apply_of_a_rejected_plan_is_marked(root):
    files = {"a.txt": "hello\n"}
    bundle = sealed(root, "greet", files)

    async with reviewing(root, NARROW) as reviewer:
        reviewer.burst("x", *"no", "enter")
        await reviewer.sees("Rejected greet.")
        axiom_applies(root, bundle, files)
        await reviewer.sees("Another program applied greet after its rejection")
        await reviewer.press("5")
        assert "despite a rejection" in reviewer.pane("journal")
        assert "Another program applied this plan after a rejection." in reviewer.words
        await reviewer.press("u")
        assert "greet" in reviewer.dialog
