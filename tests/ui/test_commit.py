"""Committing from the app."""

import pytest

from axiom_tui.model.branch import BranchRequest
from axiom_tui.review.gate.branch import ask_for
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.commits import approved, git_hook, lines, repository, stored
from tests.support.programs import git
from tests.support.projects import sealed
from tests.support.reviewer import reviewing
from tests.support.terminal import ENTER, ESCAPE, in_a_terminal
from tests.support.two_hunks import go_to

pytestmark = pytest.mark.processes

CTRL_G = "\x07"


@pytest.fixture
def root(root):
    repository(root, {"a.txt": lines(), "b.txt": "b\n"})
    approved(root, "first", {"a.txt": lines(l2="two", l12="twelve")}, intent="Spell the numbers.")
    approved(root, "second", {"b.txt": "new\n"})
    return root


async def test_one_entry_is_committed_without_its_undone_hunk_and_then_the_rest(root, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "sed -i '1s/.*/From the editor/'")
    async with reviewing(root) as reviewer:
        await reviewer.sees("2 to commit")
        await reviewer.select("journal", "first")
        await go_to(reviewer, "twelve")
        await reviewer.press("-")
        await reviewer.confirm(reviewer.app.screen._digest)
        await reviewer.select("journal", "applied first")
        await reviewer.press("I")
        assert "Spell the numbers" in reviewer.dialog
        await reviewer.type("Mine")
        await reviewer.press("enter")
        await reviewer.sees("1 to commit")
        assert git(root, "log", "-1", "--format=%s") == "Mine"
        assert stored(root, "HEAD:a.txt") == lines(l2="two")
        await reviewer.sees(git(root, "rev-parse", "HEAD")[:7], "journal")
        await reviewer.press("ctrl+g", "ctrl+o", "enter")
        assert git(root, "show", "--name-only", "--format=%s") == "From the editor\n\nb.txt"
        git(root, "reset", "HEAD~")
        await reviewer.sees("1 to commit")


async def test_keys_typed_ahead_commit_nothing_and_a_failing_hook_is_quoted(root):
    git_hook(root, "pre-commit", "echo '[red]lint says no'; exit 1")
    async with reviewing(root) as reviewer:
        reviewer.burst("ctrl+g", "enter")
        await reviewer.sees("Enter commits")
        await reviewer.press("enter")
        await reviewer.sees("[red]lint says no")
        assert stored(root, "HEAD:b.txt") == "b\n"


ASKS_FOR_A_PASSPHRASE = """
cat > /dev/null
printf 'Passphrase: ' > /dev/tty
read -r word < /dev/tty
[ "$word" = secret ] || { echo 'That is wrong.' >&2; exit 1; }
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\nmade here\\n-----END PGP SIGNATURE-----\\n'
"""


@pytest.fixture
def signing(root):
    git_hook(root, "../signer", ASKS_FOR_A_PASSPHRASE)
    git(root, "config", "gpg.program", str(root / ".git/signer"))
    git(root, "config", "commit.gpgsign", "true")
    return root


def answer_the_signer(terminal, keys, answer):
    asked = terminal.output.count(b"Passphrase:")
    terminal.type(keys)
    terminal.until(lambda: terminal.output.count(b"Passphrase:") > asked)
    terminal.type(answer)


def test_a_signer_gets_the_terminal_and_ctrl_c_there_leaves_the_app_open(signing):
    with in_a_terminal("--root", signing) as terminal:
        terminal.sees("2 to commit")
        interrupted = "Nothing was committed", "was interrupted"
        for answer, outcome in (("\x03", interrupted), ("secret\r", ["Committed 2"])):
            terminal.type(CTRL_G)
            terminal.sees("Enter commits")
            answer_the_signer(terminal, ENTER, answer)
            for words in outcome:
                terminal.sees(words)
            terminal.type(ESCAPE)
            terminal.until(lambda: "Nothing was committed" not in terminal.screen)
    assert "made here" in git(signing, "cat-file", "commit", "HEAD")


def test_a_signer_gets_the_terminal_for_a_plan_that_goes_onto_a_branch(signing):
    digest = sealed(signing, "third", {"c.txt": "c\n"}).manifest_digest
    with Project(signing) as project:
        ask_for(project.store, plan_state_of(project.store, digest), BranchRequest("topic"))
    with in_a_terminal("--root", signing) as terminal:
        terminal.sees("to branch")
        terminal.type("a")
        terminal.sees(digest[:20])
        answer_the_signer(terminal, digest[7:11] + ENTER, "secret\r")
        terminal.sees("Committed to the branch topic")
    assert "made here" in git(signing, "cat-file", "commit", "topic")
