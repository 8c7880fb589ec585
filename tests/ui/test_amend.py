"""Leaving out, editing and merging: each makes a new plan, and only that one can land."""

import re
from pathlib import Path

from tests.support.cli import apply
from tests.support.hook_payloads import payload
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import NARROW, reviewing
from tests.support.terminal import in_a_terminal
from tests.support.two_hunks import BOTH, FIRST, OLD, SECOND, approve, go_to


def shown(cli, root, digest):
    return cli(root, "show", digest, "--json").json


async def test_leaving_out_the_failing_file_makes_a_plan_that_passes(root, cli):
    write_files(root, {"z/.env": "old\n"})
    digest = sealed(root, "bump", {"a.txt": "a\n", "z/.env": "new\n"}).manifest_digest

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.select("files", "z/.env")
        await reviewer.press("-", "-")
        assert "Nothing of the plan would be left" in reviewer.words
        await reviewer.press("escape", "a")
        assert "Left out: z/.env." in reviewer.words
        assert "Not viewed" not in reviewer.words
        await reviewer.confirm(digest)
        assert "No match." in reviewer.words
        await reviewer.confirm(rest := reviewer.app.controller.selection.about.digest)

    assert files_of(root) == {"a.txt": (b"a\n", 0o644), "z/.env": (b"old\n", 0o644)}
    original = shown(cli, root, digest)
    assert original["state"] == "superseded"
    assert original["supersededBy"] == rest
    assert apply(cli, root, digest).code == 1


async def test_steps_are_taken_back_in_turn_and_comments_follow_their_lines(root):
    write_files(root, {"a.txt": OLD})
    digest = sealed(root, "spell", {"a.txt": "new\n" + BOTH, "b.txt": "b\n"}).manifest_digest

    async with reviewing(root) as reviewer:
        await go_to(reviewer, "nineteen")
        await reviewer.press("c", *"Good", "enter")
        await go_to(reviewer, "new")
        await reviewer.press("V", "-", "}", "-")
        assert "Left out: b.txt. Partly left out: a.txt." in reviewer.words_in("diff")
        assert re.search("19 [+] nineteen ✎ Good", reviewer.words_in("diff"))
        assert "+ two" in reviewer.pane("diff")

        await reviewer.press("+", "+", "+")
        assert "This is the plan as the agent sent it." in reviewer.screen
        assert "20 + nineteen ✎ Good" in reviewer.words_in("diff")
        assert "1 waiting" in reviewer.screen
        await reviewer.press("a")
        await reviewer.confirm(digest)
    assert (root / "a.txt").read_text() == "new\n" + BOTH


async def test_an_edit_is_checked_afresh_and_a_failed_editor_loses_nothing(root, editor):
    sealed(root, "add", {"db.py": "x = 1\n"})
    async with reviewing(root) as reviewer:
        editor("'mine'", code=1)
        await reviewer.press("e")
        kept = Path(reviewer.words.partition("kept in ")[2].split()[0])
        assert kept.read_text() == "mine"
        kept.unlink()
        kept.parent.rmdir()

        editor("""text + "db_pwd = 'k8Zq2vXw9Lr4Tn7B'" """)
        await reviewer.press("escape", "e", "a")
        assert "The checks fail" in reviewer.words
    assert files_of(root) == {}


def test_the_terminal_goes_to_the_editor_and_comes_back(root, editor):
    sealed(root, "add", {"a.txt": "theirs\n"})
    editor("input('Say: ') + chr(10)")
    with in_a_terminal("--root", root) as terminal:
        terminal.sees("theirs")
        terminal.type("e")
        terminal.sees("Say:")
        terminal.type("mine\r")
        terminal.sees("+ mine")
        terminal.type("q")
        assert terminal.exit_code() == 0


async def test_a_waiting_hook_is_told_what_landed_and_its_tool_does_not_write(root, hook, editor):
    write_files(root, {"a.txt": OLD})
    sent = payload("claude", root, "Write", {"file_path": str(root / "a.txt"), "content": BOTH})
    editor("text.replace('two', 'TWO')")

    async with reviewing(root) as reviewer:
        held = hook(sent, "--root", root)
        await reviewer.sees("a.txt", "files")
        await reviewer.press("e")
        await approve(reviewer)
        told = held.denial()

    assert (root / "a.txt").read_text() == BOTH.replace("two", "TWO")
    assert told.count("Changed by the reviewer in a.txt:") == 1
    assert "-two\n+TWO\n" in told
    assert "Changed by the reviewer" in hook(sent, "--root", root).denial()


async def test_a_stale_plan_is_merged_onto_todays_file(root):
    write_files(root, {"a.txt": OLD})
    sealed(root, "spell", {"a.txt": OLD.replace(*FIRST)})
    write_files(root, {"a.txt": OLD.replace(*SECOND)})
    (root / "a.txt").chmod(0o755)

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("-")
        assert "is stale. Merge it" in reviewer.screen
        await reviewer.press("m")
        await approve(reviewer)
    assert files_of(root) == {"a.txt": (BOTH.encode(), 0o755)}


async def test_comments_survive_a_restart_and_can_be_edited_copied_and_deleted(root, cli):
    write_files(root, {"a.txt": OLD})
    digest = sealed(root, "spell", {"a.txt": BOTH}).manifest_digest
    async with reviewing(root, NARROW) as reviewer:
        await go_to(reviewer, "two")
        await reviewer.press("V", "j", "c", *"[b]Why", "enter")
        await go_to(reviewer, "line 19")
        await reviewer.press("c", *"Keep", "enter")
    assert shown(cli, root, digest)["comments"] == []

    async with reviewing(root, NARROW) as reviewer:
        assert "✎ [b]Why lines 2–3" in reviewer.words_in("diff")
        await go_to(reviewer, "line 3")
        await reviewer.press("c", "?", "enter", "C")
        assert reviewer.app.clipboard == (
            "### a.txt:2-3\n```\ntwo\nline 3\n```\n[b]Why?\n\n"
            "### a.txt:19 (before the change)\n```\nline 19\n```\nKeep\n"
        )
        await go_to(reviewer, "line 19")
        await reviewer.press("c", "ctrl+u", "enter")
        await approve(reviewer)

    (comment,) = shown(cli, root, digest)["comments"]
    assert comment["lines"] == [2, 3]
    assert comment["quote"] == "two\nline 3"
    assert comment["text"] == "[b]Why?"
    assert "spell" in cli(root, "log", "why?").out


async def test_a_revision_is_against_what_was_seen_and_keeps_the_unsent_comments(root):
    def revise(text):
        sealed(root, "draft", {"a.txt": f"{text}\n"}, agent="codex", run="one")

    revise("seen")
    async with reviewing(root) as reviewer:
        await reviewer.press("c", *"Unsent", "enter")
    revise("never seen")
    revise("latest")

    async with reviewing(root) as reviewer:
        diff = reviewer.words_in("diff")
        assert "- seen" in diff
        assert ("never" in diff) is False
        assert "✎ Unsent" in diff
        await reviewer.press("a")
        assert "Viewed only as a revision: a.txt." in reviewer.words


async def test_only_the_selected_line_is_left_out_even_of_a_new_file(root):
    sealed(root, "add", {"a.txt": "one\ndebug\nthree\n"})
    async with reviewing(root, NARROW) as reviewer:
        await go_to(reviewer, "debug")
        await reviewer.press("V", "-")
        await approve(reviewer)
    assert (root / "a.txt").read_text() == "one\nthree\n"


async def test_the_reviewers_own_steps_are_no_version_to_hide_changes_behind(root):
    write_files(root, {"a.txt": OLD})
    first = {"a.txt": OLD.replace(*FIRST), "j1.txt": "1\n", "j2.txt": "2\n"}
    sealed(root, "first", first, agent="codex", run="one")
    async with reviewing(root) as reviewer:
        await reviewer.press("2", "G", "-", "k", "+")
        assert "Δ" not in reviewer.screen
        await reviewer.press("G", "-", "g", "-")
        await approve(reviewer)

        sealed(root, "second", {"a.txt": BOTH}, agent="codex", run="one")
        await reviewer.sees("nineteen")
        assert "+ two" in reviewer.screen
        assert ("Δ" in reviewer.screen) is False
