"""Work that an agent has written already: reading it, deciding about it and taking it back."""

import asyncio
import subprocess

import pytest

from axiom_tui.store.data_path import HOOK_SERVER
from tests.support.hook_payloads import captured
from tests.support.projects import data_dir, files_of, write_files
from tests.support.reviewer import NARROW, configure, reviewing
from tests.support.scripted_agent import Agent
from tests.support.two_hunks import BOTH, FIRST, OLD, approve, go_to

SPELL = "sed -i 's/^line 2$/two/; s/^line 19$/nineteen/' a.txt"


@pytest.fixture
def agent(unwatched):
    write_files(unwatched, {"a.txt": OLD, "old.txt": "old\n"})
    return Agent(unwatched)


def works(agent, prompt, *commands, closing="Done."):
    agent.prompt(prompt)
    for command in commands:
        agent.shell(command)
    agent.stop(closing)


async def confirm_the_dialog(reviewer):
    await reviewer.confirm(reviewer.words.partition("sha256:")[2])


async def test_a_turn_is_one_entry_that_one_decision_keeps(root, agent):
    works(agent, "Spell the numbers", SPELL, "rm old.txt", closing="I spelled two of them.")
    written = files_of(root)

    async with reviewing(root, NARROW) as reviewer:
        assert "1 unreviewed" in reviewer.screen
        assert "Spell the numbers unreviewed +2 −3 now claude" in reviewer.words_in("plans")
        shown = reviewer.words_in("diff")
        assert "> Spell the numbers I spelled two of them. $ sed -i" in shown
        assert "a keep x send back u undo" in reviewer.words
        await approve(reviewer)
        assert "Kept 2 files" in reviewer.screen
        assert "unreviewed" not in reviewer.screen
    assert files_of(root) == written


async def test_taking_it_back_keeps_a_hand_edit_and_tells_the_agent(root, agent):
    works(agent, "Spell the numbers", SPELL, "rm old.txt")
    (root / "a.txt").write_text(BOTH.replace("line 10", "mine"))
    works(agent, "Add a file", "echo new > new.txt")

    async with reviewing(root) as reviewer:
        assert "mine" not in reviewer.pane("diff")
        await reviewer.press("u")
        await confirm_the_dialog(reviewer)
        assert "1 unreviewed" not in reviewer.screen
    assert {path: file[0].decode() for path, file in files_of(root).items()} == {
        "a.txt": OLD.replace("line 10", "mine"),
        "old.txt": "old\n",
    }
    assert "took back your changes to a.txt, new.txt" in agent.prompt("Go on")


async def test_a_hunk_and_a_file_are_taken_back_and_a_file_is_edited(root, agent, editor):
    works(agent, "Spell the numbers", SPELL, "rm old.txt")

    async with reviewing(root) as reviewer:
        await go_to(reviewer, "nineteen")
        await reviewer.press("-")
        assert (root / "a.txt").read_text() == OLD.replace(*FIRST)
        assert "+ nineteen" not in reviewer.pane("diff")
        await reviewer.select("files", "old.txt")
        await reviewer.press("-")
        assert (root / "old.txt").read_text() == "old\n"
        assert "old.txt" not in reviewer.pane("files")
        editor("text.replace('two', 'TWO')")
        await reviewer.press("e")
        assert "+ TWO" in reviewer.pane("diff")
        await approve(reviewer)
        assert "Kept 1 file" in reviewer.screen
    assert (root / "a.txt").read_text() == OLD.replace("line 2\n", "TWO\n")
    assert "-nineteen\n+line 19" in agent.prompt("Go on")


async def test_the_journal_groups_by_turn_and_takes_back_a_turn_or_the_session(root, agent):
    start = files_of(root)
    works(agent, "Spell the numbers", SPELL)
    works(agent, "Tidy up", "rm old.txt", "echo new > new.txt", closing="It is tidy.")
    works(agent, "Add more", "echo more > more.txt")

    async with reviewing(root) as reviewer:
        await reviewer.select("journal", "turn Tidy")
        assert "> Tidy up It is tidy." in reviewer.words_in("diff")
        assert "rm old.txt" in reviewer.pane("journal")
        await reviewer.press("u")
        await confirm_the_dialog(reviewer)
        assert set(files_of(root)) == {"a.txt", "old.txt", "more.txt"}

        await reviewer.press("/", *"turn:3", "enter", "j", "Z")
        assert "Undo: turn 3" in reviewer.words
        await reviewer.press("escape", "S")
        await confirm_the_dialog(reviewer)
    assert files_of(root) == start


async def test_new_writes_never_move_a_diff_that_is_being_read(root, agent):
    works(agent, "Spell the numbers", SPELL)

    async with reviewing(root) as reviewer:
        await reviewer.press("3", "j")
        await asyncio.to_thread(works, agent, "Add a file", "echo new > new.txt")
        await reviewer.sees("wrote more")
        assert "new.txt" not in reviewer.pane("files")
        await reviewer.press("m")
        await reviewer.sees("new.txt", "files")

        await reviewer.press("j")
        await asyncio.to_thread(works, agent, "Add another", "echo unseen > unseen.txt")
        await reviewer.sees("wrote more")
        await approve(reviewer)
        assert "Kept 2 files" in reviewer.screen
        assert "Files (1)" in reviewer.screen
        assert "unseen.txt" in reviewer.pane("files")


async def test_a_held_turn_is_sent_back_revised_and_kept(root, agent, hook):
    agent.send("SessionStart")

    async with reviewing(root) as reviewer:
        await reviewer.press("ctrl+t", "y")
        assert "by turn" in reviewer.screen
        await asyncio.to_thread(agent.prompt, "Spell the numbers")
        await asyncio.to_thread(agent.shell, SPELL)
        await reviewer.sees("claude works")
        await reviewer.until(lambda: (data_dir(root) / HOOK_SERVER).exists())
        stop = hook(captured("claude", "Stop", root), "--root", root)
        await reviewer.sees("claude waits")

        await go_to(reviewer, "nineteen")
        await reviewer.press("c", *"Keep digits here", "enter", "x", *"Too much", "enter")
        reason = (await asyncio.to_thread(stop.reply))["reason"]
        assert "Too much" in reason
        assert "Keep digits here" in reason
        await reviewer.sees("sent back")
        assert (root / "a.txt").read_text() == BOTH

        await asyncio.to_thread(agent.shell, "sed -i 's/nineteen/line 19/' a.txt")
        stop = hook(captured("claude", "Stop-again", root), "--root", root)
        await reviewer.sees("claude waits")
        await reviewer.sees("Only what changed since the version that you rejected.")
        assert "- nineteen" in reviewer.pane("diff")
        assert "+ two" not in reviewer.pane("diff")
        await approve(reviewer)
        assert "Kept 1 file" in reviewer.screen
        assert await asyncio.to_thread(stop.reply) is None
    assert (root / "a.txt").read_text() == OLD.replace(*FIRST)


async def test_the_end_of_a_turn_adds_its_message_and_keeps_the_readers_folds(root, agent):
    agent.prompt("Spell the numbers")
    agent.shell(SPELL)

    async with reviewing(root) as reviewer:
        await reviewer.press("3", "f")
        await asyncio.to_thread(agent.stop, "Two are spelled.")
        await reviewer.sees("Two are spelled.", "diff")
        assert "+ two" not in reviewer.pane("diff")


async def test_dismissed_work_stays_in_the_tree_and_can_be_reopened(root, agent):
    works(agent, "Spell the numbers", SPELL)

    async with reviewing(root) as reviewer:
        await reviewer.press("d")
        assert "1 unreviewed" not in reviewer.screen
        await reviewer.select("journal", "dismissed")
        assert "Nothing below was written" not in reviewer.screen
        await reviewer.press("r")
        assert "1 unreviewed" in reviewer.screen
        assert "+ nineteen" in reviewer.pane("diff")
    assert (root / "a.txt").read_text() == BOTH


async def test_work_is_tested_as_it_is_and_its_lines_are_traced(root, agent):
    configure("[verify]\ncommand = 'grep nineteen a.txt'\n")
    works(agent, "Spell the numbers", SPELL)

    async with reviewing(root) as reviewer:
        await reviewer.press("t")
        await reviewer.sees("passed")
        await reviewer.press("escape")
        await go_to(reviewer, "nineteen")
        await reviewer.press("B")
        assert "#1 Edit a.txt wrote this line." in reviewer.screen
        assert f"$ {SPELL}" in reviewer.words_in("diff")


async def test_a_write_under_a_freeze_is_flagged_at_once(root, agent):
    agent.prompt("Tidy up")

    async with reviewing(root) as reviewer:
        await reviewer.press("F", *"Incident", "enter")
        await asyncio.to_thread(agent.shell, "rm old.txt")
        await reviewer.sees("claude wrote despite the freeze")
        assert "despite the freeze" in reviewer.pane("journal")


async def test_a_secret_file_is_reviewed_without_its_values_and_restored(root, agent):
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    write_files(root, {".gitignore": ".env\n", ".env": "TOKEN=hunter2-is-secret\n"})
    works(agent, "Tidy up", "rm .env")

    async with reviewing(root) as reviewer:
        assert ".env" in reviewer.pane("files")
        for keys in ("o", "O", "5j", "1u"):
            await reviewer.press(*keys)
            assert "hunter2" not in reviewer.screen
        await confirm_the_dialog(reviewer)
    assert (root / ".env").read_text() == "TOKEN=hunter2-is-secret\n"


async def test_taking_back_a_shared_line_leaves_the_persons_other_edits(root, agent):
    works(agent, "Spell it", "sed -i 's/^line 19$/nineteen/' a.txt")
    (root / "a.txt").write_text(OLD.replace("line 19", "my 19").replace("line 5", "my 5"))
    works(agent, "Spell it again", "sed -i 's/my 19/Nineteen/' a.txt")

    async with reviewing(root) as reviewer:
        assert "my 5" not in reviewer.pane("diff")
        await reviewer.press("2", "-")
        assert "conflict 1 of 1" in reviewer.words
        await reviewer.press("escape")
        await go_to(reviewer, "Nineteen")
        await reviewer.press("-")
    assert (root / "a.txt").read_text() == OLD.replace("line 5", "my 5")


async def test_a_change_of_mode_is_taken_back_and_what_was_seen_stays_seen(root, agent):
    works(agent, "Spell the numbers", SPELL, "chmod 600 old.txt")

    async with reviewing(root) as reviewer:
        await reviewer.select("files", "old.txt")
        await reviewer.press("-")
        assert files_of(root)["old.txt"] == (b"old\n", 0o644)
        await reviewer.press("x", *"More", "enter")
        for name in ("b", "c"):
            await asyncio.to_thread(agent.shell, f"echo {name} > {name}.txt")
            await reviewer.sees(f"{name}.txt", "files")
        await reviewer.press("a")
        assert "M a.txt +2 −2 A b.txt" in reviewer.words
