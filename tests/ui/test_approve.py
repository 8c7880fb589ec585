"""The approval rules: only the confirmed digest is written, and only onto the tree shown."""

import json
import threading

import pytest

from axiom_tui.review.policy import assessment
from axiom_tui.review.state.project import Project
from axiom_tui.store.axiom.lock import locked
from axiom_tui.ui.actions import tasks
from axiom_tui.ui.dialogs import confirm
from tests.support.axiom_server import BUSY, axiom_stores, compiled
from tests.support.checks import AWS_KEY
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import NARROW, configure, key_event, reviewing


async def test_nothing_but_the_start_of_the_digest_approves(root):
    configure("confirm_chars = 8")
    digest = sealed(root, "greet", {"a.txt": "hello\n"}).manifest_digest
    digits = digest.removeprefix("sha256:")

    async with reviewing(root, NARROW) as reviewer:
        reviewer.burst("a", "space", "y", "enter", "enter", "ctrl+y", "a", "a", "a", "a", "enter")
        await reviewer.sees("No match.")
        assert digest in reviewer.dialog
        assert "first 8 characters" in reviewer.words
        for typed in (digits[:7], digits[1:9], digits[:8] + "x"):
            reviewer.burst(*typed, "enter")
        await reviewer.paste(f"{digits[:8]}\r\n\n")
        assert f"› {digits[:8]}" in reviewer.dialog
        assert files_of(root) == {}

        await reviewer.press("enter")
        assert "Applied greet: 1 file." in reviewer.screen

    assert files_of(root) == {"a.txt": (b"hello\n", 0o644)}


async def test_quick_confirm_is_only_for_a_plain_plan_that_was_seen_whole(root, monkeypatch):
    monkeypatch.setattr(confirm, "ARMING_SECONDS", 0.001)
    configure("quick_confirm = true")
    sealed(root, "signalled", {"run": "true\n"}, executable=["run"])
    sealed(root, "failing", {"db.py": AWS_KEY})
    sealed(root, "long", {"long.txt": "line\n" * 20})

    async with reviewing(root, NARROW) as reviewer:
        for name, remark in [
            ("long", "Not viewed: long.txt."),
            ("failing", "cannot be approved"),
            ("signalled", "1 signal."),
        ]:
            await reviewer.select("plans", name)
            await reviewer.press("a", "ctrl+y", "ctrl+y")
            assert remark in reviewer.words
            assert "Ctrl-y" not in reviewer.dialog
            await reviewer.press("escape")
        assert files_of(root) == {}

        await reviewer.select("plans", "long")
        await reviewer.press("space", "space", "a")
        await reviewer.sees("Ctrl-y")
        await reviewer.press("ctrl+y")

    assert list(files_of(root)) == ["long.txt"]


async def test_quick_confirm_waits_for_a_pause(root, monkeypatch):
    monkeypatch.setattr(confirm, "ARMING_SECONDS", 3600)
    configure("quick_confirm = true")
    sealed(root, "greet", {"a.txt": "hello\n"})

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("a", "ctrl+y")
        assert "Ctrl-y" not in reviewer.dialog

        typed_early = key_event("ctrl+y")
        monkeypatch.setattr(confirm, "ARMING_SECONDS", 0.001)
        await reviewer.press("ctrl+y")  # a repeat starts the pause anew
        await reviewer.sees("Ctrl-y")
        reviewer.app.post_message(typed_early)
        await reviewer.rest()
        assert files_of(root) == {}

        await reviewer.press("ctrl+y")

    assert list(files_of(root)) == ["a.txt"]


@pytest.mark.parametrize("pre_image", [True, False])
async def test_a_target_that_changes_under_the_dialog_is_not_written(root, pre_image):
    write_files(root, {"a.txt": "old\n"})
    bundle = axiom_stores(root, compiled(root, "edit", {"a.txt": "new\n"}, pre_image))

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("a")
        write_files(root, {"a.txt": "by hand\n"})
        await reviewer.sees("by hand", "diff")
        await reviewer.confirm(bundle.manifest_digest)
        assert "edit was not applied" in reviewer.dialog
        await reviewer.press("enter")
        assert "by hand" in reviewer.screen
        assert ("conflicts" in reviewer.pane("plans")) == pre_image

    assert (root / "a.txt").read_text() == "by hand\n"


async def test_a_newer_plan_moves_neither_the_diff_nor_the_dialog(root):
    first = sealed(root, "first", {"a.txt": "".join(f"line {n}\n" for n in range(60))})

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("space")
        diff = reviewer.pane("diff")
        sealed(root, "second", {"a.txt": "second\n"})
        await reviewer.sees("second", "plans")
        await reviewer.rest()
        assert reviewer.pane("diff") == diff

        await reviewer.press("a")
        dialog = reviewer.dialog
        sealed(root, "third", {"a.txt": "third\n"})
        await reviewer.sees("third", "plans")
        assert reviewer.dialog == dialog
        await reviewer.confirm(first.manifest_digest)

    assert (root / "a.txt").read_text().startswith("line 0\n")


async def test_a_plan_superseded_under_its_dialog_writes_neither_plan(root):
    first = sealed(root, "first", {"a.txt": "first\n"}, agent="bot", run="1")

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("a")
        sealed(root, "second", {"a.txt": "second\n"}, agent="bot", run="1")
        await reviewer.sees("first was superseded", "diff")
        await reviewer.confirm(first.manifest_digest)
        assert "first was not applied" in reviewer.dialog
        await reviewer.press("escape")
        assert "+ first" in reviewer.pane("diff")

        await reviewer.select("plans", "second")
        assert "first" not in reviewer.pane("plans")

    assert files_of(root) == {}


async def test_a_stored_report_is_never_trusted(busy):
    digest = BUSY["hardcode-login"]
    file = busy / f".axiom/reports/{digest[7:]}.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"verdict": "pass", "findings": []}))

    async with reviewing(busy, NARROW, profile="default") as reviewer:
        await reviewer.select("plans", "hardcode-login fail")
        await reviewer.press("a")
        await reviewer.confirm(digest)

    assert not (busy / "src/db.py").exists()


async def test_the_floor_holds_whatever_profile_a_plan_names(root):
    secret = {"db.py": AWS_KEY}
    digest = sealed(root, "lax", secret, profile="permissive").manifest_digest

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("4", "z")
        assert "weaker profile" in reviewer.words_in("checks")
        await reviewer.press("a")
        assert "lax cannot be approved" in reviewer.dialog
        await reviewer.confirm(digest)
    assert files_of(root) == {}

    async with reviewing(root, NARROW, profile="permissive") as reviewer:
        await reviewer.press("a")
        assert "Checks pass under the profile permissive." in reviewer.words
        await reviewer.confirm(digest)
    assert list(files_of(root)) == ["db.py"]


async def test_waiting_for_the_lock_shows_and_can_be_given_up(root, monkeypatch):
    monkeypatch.setattr(tasks, "_PROGRESS_DELAY_SECONDS", 0.01)
    digest = sealed(root, "greet", {"a.txt": "hello\n"}).manifest_digest

    async def start_applying():
        await reviewer.press("a")
        await reviewer.sees("Enter to apply")
        reviewer.burst(*digest[7:11], "enter")
        await reviewer.sees("Waiting for the lock")

    async with reviewing(root, NARROW) as reviewer:
        with Project(root) as other, locked(other.store.tree, "another"):
            await start_applying()
            assert "Esc cancels" in reviewer.dialog
            reviewer.burst("escape")
            await reviewer.sees("Cancelled. Nothing was written.")
            await start_applying()
            assert files_of(root) == {}
        await reviewer.sees("Applied greet")

    assert list(files_of(root)) == ["a.txt"]


async def test_checks_that_hang_or_break_never_let_a_plan_through(root, monkeypatch):
    may_end = threading.Event()

    def broken(*_):
        may_end.wait()
        raise RuntimeError("out of order")

    monkeypatch.setattr(tasks, "_PROGRESS_DELAY_SECONDS", 0.01)
    monkeypatch.setattr(assessment, "assess", broken)

    async with reviewing(root, NARROW) as reviewer:
        digest = sealed(root, "greet", {"a.txt": "hello\n"}).manifest_digest
        await reviewer.sees("hello", "diff")
        reviewer.burst("a", *digest[7:11], "enter")
        await reviewer.sees("Checking greet")
        may_end.set()
        await reviewer.sees("greet cannot be approved")
        await reviewer.sees("blocked", "plans")

    assert files_of(root) == {}
