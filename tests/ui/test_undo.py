"""The journal, rolling back and recovering."""

import json

import pygit2

from tests.support.projects import applied, files_of, recorded_plans, sealed, write_files
from tests.support.reviewer import MEDIUM, NARROW, reviewing
from tests.ui.test_incident import confirm_shown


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
        assert "at the decision (profile: review)" in reviewer.words_in("checks")

        await reviewer.press("u", "space", "y", "enter")
        assert "No match." in reviewer.dialog
        assert (root / "a.txt").read_text() == "new\n"
        await reviewer.confirm(digest)
        assert "Undone by Ada" in reviewer.pane("diff")

        await reviewer.press("j", "u")
        assert "Redo: edit" in reviewer.dialog
        await reviewer.press("escape")
        assert "“edit” has been undone already: see #2" in reviewer.words_in("diff")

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


async def test_an_edit_made_after_the_undo_was_shown_stops_it(root):
    write_files(root, {"a.txt": "old\n", "b.txt": "old\n"})
    digest = applied(root, "edit", {"a.txt": "new\n", "b.txt": "new\n"}).manifest_digest

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("5", "u")
        write_files(root, {"b.txt": "new\nby hand\n"})
        before = files_of(root)
        await reviewer.confirm(digest)
        assert "b.txt changed after the undo was shown" in reviewer.words

    assert files_of(root) == before


async def test_a_bad_line_goes_from_beside_a_hand_edit_and_five_later_changes(root):
    lines = [f"setting_{number} = 0\n" for number in range(12)]

    def change(name, *numbers):
        for number in numbers:
            lines[number] = lines[number].replace("0\n", f"'{name}'\n")
        applied(root, name, {"conf.py": "".join(lines)})

    write_files(root, {"conf.py": "".join(lines)})
    change("bad", 3, 11)
    for number in (0, 1, 2, 5, 6):
        change(f"later-{number}", number)
    lines[4] = "by_hand = 1\n"
    write_files(root, {"conf.py": "".join(lines)})

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.select("journal", "bad")
        assert "It can be undone cleanly" in reviewer.words_in("diff")
        await reviewer.press("enter", "]", "-")
        assert "Undo: 1 line of conf.py in bad" in reviewer.words
        assert "conf.py:3 is right beside the undo, and was changed by #4 later-2" in reviewer.words
        assert "conf.py:5 is right beside the undo, and was changed by you" in reviewer.words
        await confirm_shown(reviewer)
        lines[3] = "setting_3 = 0\n"
        assert (root / "conf.py").read_text() == "".join(lines)

        await reviewer.select("journal", "bad partly")
        assert "The rest can be undone cleanly" in reviewer.words_in("diff")
        await reviewer.press("u")
        await confirm_shown(reviewer)

    assert (root / "conf.py").read_text() == "".join(lines[:-1]) + "setting_11 = 0\n"


async def test_u_takes_the_file_in_the_files_and_the_selected_lines_in_the_diff(root):
    write_files(root, {"a.txt": "old\n", "b.txt": "old\n"})
    applied(root, "edit", {"a.txt": "old\none\ntwo\n", "b.txt": "new\n"})

    async with reviewing(root) as reviewer:
        await reviewer.press("5", "2", "j", "u")
        assert "Undo: b.txt in edit" in reviewer.words
        await confirm_shown(reviewer)

        await reviewer.select("journal", "edit partly")
        await reviewer.press("2", "k", "3", "/", *"two", "enter", "V", "u")
        await confirm_shown(reviewer)

    assert [content for content, _ in files_of(root).values()] == [b"old\none\n", b"old\n"]


async def test_a_choice_in_a_conflict_is_shown_as_a_diff_and_outlasts_a_cancel(root):
    write_files(root, {"a.txt": "old\n"})
    applied(root, "edit", {"a.txt": "new\n"})
    applied(root, "edit-again", {"a.txt": "newer\n"}, agent="codex")

    async with reviewing(root, NARROW) as reviewer:
        await reviewer.select("journal", "#1")
        assert (
            "conflicts with later edits of a.txt, made by #2 edit-again (codex)"
            in reviewer.words_in("diff")
        )
        await reviewer.press("u")
        assert "#2 edit-again (codex)" in reviewer.words
        await reviewer.press("t", "enter")
        for text in ("- newer", "+ old", "also overwrites what #2 edit-again did"):
            assert text in reviewer.words
        await reviewer.press("escape")
        assert (root / "a.txt").read_text() == "newer\n"

        await reviewer.press("u", "enter")
        await confirm_shown(reviewer)
        await reviewer.select("journal", "edit-again overwritten")

    assert (root / "a.txt").read_text() == "old\n"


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


async def test_a_change_that_went_in_parts_is_marked_and_comes_back_whole(root):
    write_files(root, {"a.txt": "old\n", "b.txt": "old\n"})
    applied(root, "edit", {"a.txt": "new\n", "b.txt": "new\n"})

    async with reviewing(root, MEDIUM) as reviewer:
        await reviewer.press("5", "enter", "]", "-")
        await confirm_shown(reviewer)
        await reviewer.press("5", "G")
        assert "a.txt undone" in reviewer.words_in("diff")
        await reviewer.press("u")
        await confirm_shown(reviewer)
        assert "Undid the rest of “edit”: 1 file." in reviewer.words
        await reviewer.press("G", "u")
        assert "Redo: edit" in reviewer.dialog
        await confirm_shown(reviewer)
        assert [(root / name).read_text() for name in ("a.txt", "b.txt")] == ["new\n"] * 2
        await reviewer.press("u")
        assert "Undo: edit" in reviewer.dialog


async def test_undone_lines_are_named_and_later_edits_are_folded(root):
    middle = "same\n" * 12
    write_files(root, {"a.txt": f"old\n{middle}old\n"})
    applied(root, "edit", {"a.txt": f"new\n{middle}new\n"})
    write_files(root, {"a.txt": f"new\n{middle}new\nby hand\n"})

    async with reviewing(root, MEDIUM) as reviewer:
        await reviewer.press("5", "enter", "]", "]", "-")
        assert "Later edits (~) stay as they are" in reviewer.dialog
        assert "+ by hand" not in reviewer.dialog
        await reviewer.press("end", "]", "]", "o", "pagedown")
        assert "+ by hand" in reviewer.dialog
        await confirm_shown(reviewer)
        await reviewer.press("5", "G")
        assert "partly undone: lines -14, +14" in reviewer.words_in("diff")
        assert (root / "a.txt").read_text() == f"new\n{middle}old\nby hand\n"


async def test_blame_on_a_removed_line_names_who_removed_it_and_who_wrote_it(root):
    write_files(root, {"a.txt": "first\n"})
    applied(root, "second", {"a.txt": "second\n"})
    applied(root, "third", {"a.txt": "third\n"})

    async with reviewing(root, MEDIUM) as reviewer:
        await reviewer.press("5", "enter", "]", "]", "B")
        await reviewer.sees("#2 removed this line. #1 second had written it.")
        await reviewer.press("k", "B")
        await reviewer.sees("#1 removed this line. No recorded change had written it.")
