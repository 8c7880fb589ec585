"""The journal, rolling back and recovering."""

import json

import pygit2

from tests.support.projects import applied, files_of, recorded_plans, sealed, write_files
from tests.support.reviewer import MEDIUM, NARROW, reviewing


async def test_an_entry_shows_what_was_decided_and_can_be_taken_back(root):
    config = pygit2.init_repository(root).config
    config["user.name"], config["user.email"] = "Ada", "ada@example.invalid"
    write_files(root, {"a.txt": "old\n"})
    (root / "a.txt").chmod(0o600)
    before = files_of(root)
    digest = sealed(root, "edit", {"a.txt": "new\n"}, intent="Say [b +").manifest_digest

    async with reviewing(root, MEDIUM) as reviewer:
        await reviewer.press("a")
        await reviewer.confirm(digest)
        assert files_of(root) == {"a.txt": (b"new\n", 0o600)}
        write_files(root, {".axiom/axiom.json": json.dumps({"checks": {"extends": "strict"}})})

        await reviewer.press("u")
        for text in ("Approved by Ada", "Say [b +", "- old", "+ new"):
            assert text in reviewer.pane("diff")
        assert "profile default at the decision" in reviewer.words_in("checks")

        await reviewer.press("u", "space", "y", "enter")
        assert "No match." in reviewer.dialog
        assert (root / "a.txt").read_text() == "new\n"
        await reviewer.confirm(digest)
        assert "Rolled back by Ada" in reviewer.pane("diff")

        await reviewer.press("j", "u")
        assert "edit has been rolled back already: see #2" in reviewer.words_in("diff")
        assert reviewer.dialog == ""

    assert files_of(root) == before


async def test_every_file_of_a_long_undo_can_be_read_before_it_is_confirmed(root):
    names = [f"file-{number:02}.txt" for number in range(40)]
    applied(root, "many", {name: f"a line of {name}\n" * 4 for name in names})

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("5", "u")
        shown = reviewer.dialog
        for _ in range(20):
            await reviewer.press("pagedown")
            shown += reviewer.dialog

    assert [name for name in names if f"- a line of {name}" not in shown] == []


async def test_a_hand_edit_stops_a_rollback_and_is_shown(root):
    write_files(root, {"a.txt": "old\n", "b.txt": "old\n"})
    digest = applied(root, "edit", {"a.txt": "new\n", "b.txt": "new\n"}).manifest_digest

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("5", "u")
        write_files(root, {"b.txt": "new\nby hand\n"})
        before = files_of(root)
        await reviewer.confirm(digest)
        assert "b.txt" in reviewer.dialog

        await reviewer.press("escape", "u")
        assert "edit cannot be rolled back" in reviewer.dialog
        assert "+ by hand" in reviewer.dialog
        assert "b.txt  if forced" in reviewer.dialog
        await reviewer.confirm(digest)

    assert files_of(root) == before


async def test_the_edit_at_stake_comes_first_in_a_long_undo(root):
    applied(root, "long", {"a.txt": "line\n" * 50})
    write_files(root, {"a.txt": "line\n" * 50 + "by hand\n"})

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("5", "u")
        assert "edited since" in reviewer.dialog
        assert "+ by hand" in reviewer.dialog


async def test_recovery_rescues_an_edit_made_since_the_crash(crashed):
    digest = recorded_plans("crashed")["half-done"]["manifestDigest"]
    write_files(crashed, {"README.md": "# by hand\n"})
    sealed(crashed, "later", {"later.txt": "later\n"})

    async with reviewing(crashed, NARROW) as reviewer:
        await reviewer.select("plans", "later blocked")
        await reviewer.press("a")
        assert "Recover first" in reviewer.words

        await reviewer.press("escape", "R")
        assert "edited since the crash" in reviewer.dialog
        await reviewer.confirm(digest)
        place = reviewer.words.partition("README.md is now at ")[2].partition("╰")[0]
        await reviewer.press("escape")
        await reviewer.select("plans", "later pass")

    assert (crashed / place.replace(" ", "")).read_text() == "# by hand\n"
    assert (crashed / "README.md").read_text() == "# shop\n"
