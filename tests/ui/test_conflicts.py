"""The conflict view, and merging all stale plans at once."""

import re
from pathlib import Path

from axiom_tui.review.state.project import Project
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import NARROW, reviewing
from tests.support.two_hunks import approve
from tests.support.workspaces import LINES, Run, committed, replace_in


def three_lines(word):
    return "".join(f"{word} {number}\nsame\n" for number in (1, 2, 3))


def conflicting(root, versions):
    """Each file as it was, as the plan has it, and as it is today."""
    base, planned, today = ({path: each[n] for path, each in versions.items()} for n in range(3))
    write_files(root, base)
    digest = sealed(root, "theirs", planned).manifest_digest
    write_files(root, today)
    return digest


async def test_each_conflict_gets_a_side_or_both_and_only_the_approval_writes(root):
    text = [three_lines(word) for word in ("old", "plan", "mine\x1b[2J")]
    conflicting(root, {"a.txt": text, "b.bin": [b"\0" * 9 + bytes([n]) for n in range(3)]})
    before = files_of(root)
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.type("m0123456789abcdef")
        await reviewer.press("enter", "p")
        assert "conflict 1 of 4 · 4 open" in reviewer.words
        assert "1 < mine‹ESC›[2J 1" in reviewer.words and "1 > plan 1" in reviewer.words
        await reviewer.press("t", "o", "enter", "+", "+")
        assert "Result: the plan, then today (2 lines)" in reviewer.words
        await reviewer.press("escape", "m", "T", "enter", "+")
        assert "Keep one side" in reviewer.words and "binary, 10 bytes" in reviewer.words
        await reviewer.press("t", "enter")
        assert files_of(root) == before
        await approve(reviewer)
    merged = "mine\x1b[2J 1\nsame\nplan 2\nmine\x1b[2J 2\nsame\nplan 3\nsame\n"
    assert (root / "a.txt").read_text() == merged
    assert (root / "b.bin").read_bytes() == b"\0" * 9 + b"\1"


async def test_an_edit_outlasts_a_failed_editor_and_esc_and_no_marker_lands(root, editor):
    conflicting(root, {"a.txt": [three_lines(word) for word in ("old", "plan", "mine")]})
    async with reviewing(root, NARROW) as reviewer:
        editor("text.replace('<<<<<<< today\\n', '', 1)")
        await reviewer.press("m", "o", "E", "enter", "t", "enter", "enter")
        assert "Line 4 is a leftover marker" in reviewer.words and "4 =======" in reviewer.words
        editor("'lost'", code=1)
        await reviewer.press("E")
        assert "exit code 1" in reviewer.words and "Your edit is kept in" in reviewer.words
        await reviewer.press("escape")
        kept = Path(re.search(r"kept in (\S+)", reviewer.words)[1])
        assert "mine 2\n=======" in kept.read_text()
        editor("text.replace('=======\\n', '').replace('>>>>>>> the plan\\n', '')")
        await reviewer.press("escape", "m", "E", "enter")
        await approve(reviewer)
    assert (root / "a.txt").read_text() == "mine 1\nsame\nmine 2\nplan 2\nsame\nplan 3\nsame\n"
    assert not kept.exists()


async def test_secrets_stay_masked_and_a_long_line_opens_on_its_difference(root, cli):
    long = ["x" * 100_000 + f" {word} " + "y" * 100_000 for word in ("old", "plan", "mine")]
    env = [f"KEY={word}\n" for word in ("first", "second", "third")]
    digest = conflicting(root, {".env": env, "a.txt": ["old\n", "plan\n", "mine\n"], "z.js": long})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("m", "w")
        assert reviewer.dialog.count("KEY=‹value") == 3
        assert not any(each.strip() in reviewer.dialog for each in env)
        await reviewer.press("w", "{")
        assert " mine " in reviewer.words and " plan y" in reviewer.words
        await reviewer.press("x")
    briefing = cli(root, "show", digest, "--json").json["briefing"]
    assert "+<<<<<<< today\n mine\n+=======\n+plan" in briefing and "third" not in briefing


async def test_a_file_that_moves_during_the_choice_is_merged_again_at_40_by_12(root):
    conflicting(root, {"a.txt": [LINES.replace("line 2\n", f"{n}\n") for n in ("b", "t", "o")]})
    async with reviewing(root, (40, 12)) as reviewer:
        await reviewer.press("m")
        assert all(each in reviewer.words for each in ("2 < o", "2 > t", "Enter", "Esc"))
        replace_in(root, "a.txt", "line 15", "later")
        await reviewer.press("+", "enter", "m")
        await approve(reviewer)
    merged = LINES.replace("line 2\n", "o\nt\n").replace("line 15", "later")
    assert (root / "a.txt").read_text() == merged


async def test_one_key_merges_what_merges_cleanly(root, cli):
    names = "broken", "clean", "conflicting", "redundant", "selected"
    write_files(root, {f"{name}.txt": "a\nb\n" for name in names})
    digests = {
        each: sealed(root, each, {f"{each}.txt": "A\nb\n"}).manifest_digest for each in names
    }
    today = {
        "clean": "a\nB\n",
        "conflicting": "x\nb\n",
        "redundant": "A\nb\n",
        "selected": "a\nB\n",
    }
    write_files(root, {f"{name}.txt": text for name, text in today.items()})
    (root / "broken.txt").unlink()
    (root / "broken.txt").symlink_to("clean.txt")

    async with reviewing(root) as reviewer:
        await reviewer.select("plans", "selected")
        await reviewer.press("J", "M")
        assert "Merged 1 plan." in reviewer.screen and "Dismissed" not in reviewer.screen
        await reviewer.press("escape", "M")
        assert "Merged 1 plan. 1 has a conflict, which m resolves. Dismissed 1" in reviewer.words
        assert "broken.txt is a link now" in reviewer.words
        await reviewer.press("escape")
        await reviewer.select("plans", "clean")
        await approve(reviewer)
    assert (root / "clean.txt").read_text() == "A\nB\n"
    assert (root / "selected.txt").read_text() == "a\nB\n"
    states = [cli(root, "show", digests[name], "--json").json["state"] for name in names]
    assert states == ["stale", "superseded", "stale", "dismissed", "superseded"]


async def test_the_markers_in_a_workspace_are_resolved_in_the_same_view(root):
    with Project(committed(root, {"a.txt": "first\nold"})) as project:
        run = Run(project)
        write_files(root, {"a.txt": "first\nmine"})
        run.turn("printf 'first\\nagent' > a.txt")
        run.prompt()
        run.stop()
        async with reviewing(root, NARROW) as reviewer:
            await reviewer.press("m")
            assert re.search("o project .* < mine.* t workspace .* > agent", reviewer.words)
            await reviewer.press("+", "enter")
            await approve(reviewer)
        for folder in (root, run.folder):
            assert (folder / "a.txt").read_text() == "first\nmine\nagent"


async def test_keeping_nothing_of_a_plan_dismisses_it(root, cli):
    digest = conflicting(root, {"a.txt": ["old\n", "plan\n", "mine\n"]})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("m", "o", "enter")
        assert "dismissed" in reviewer.screen
    assert cli(root, "show", digest, "--json").json["state"] == "dismissed"
    assert (root / "a.txt").read_text() == "mine\n"
