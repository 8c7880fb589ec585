"""Many waiting plans: seeing them all, finding some, and deciding about several at once."""

import json
import re
import sys

import pytest

from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import NARROW, configure, reviewing
from tests.support.screen import numbered

TOKEN = "ghp_" + "Zk3vQ9xT1mLp7RwB2nYc8HsD4fGa6JuE0oVi"


def state_of(root, bundle):
    with Project(root) as project:
        return plan_state_of(project.store, bundle.manifest_digest).state


def reason_for(root, bundle):
    with Project(root) as project:
        return project.store.decisions.about(bundle.manifest_digest)[-1].reason


def row(reviewer, name):
    [line] = [line for line in reviewer.pane("plans").splitlines() if f" {name} " in line]
    return line.strip("│▌▐ ").split()


def listed(reviewer):
    return sorted(plan.name for plan in reviewer.app.controller.view.plans.items)


@pytest.fixture
def backlog(root):
    write_files(root, {"src/a.txt": numbered(20), "b.txt": numbered(20)})
    plans = {
        "merges": sealed(root, "merges", {"src/a.txt": numbered(20, {2})}, agent="codex"),
        "clashes": sealed(root, "clashes", {"b.txt": numbered(20, {9})}, agent="codex"),
        "leaks": sealed(root, "leaks", {"ci.py": f'\nTOKEN = "{TOKEN}"\n'}, agent="claude"),
        "script": sealed(root, "script", {"go": "hi\n"}, executable=["go"], intent="Greet them"),
    }
    write_files(root, {"src/a.txt": numbered(20, {15})})
    write_files(root, {"b.txt": numbered(20).replace("line-9;", "mine")})
    return plans


async def test_twelve_plans_show_at_once_and_files_takes_one_line_for_one_file(root):
    for number in range(12):
        sealed(root, f"plan-{number}", {f"{number}.txt": "x\n"})
    async with reviewing(root) as reviewer:
        for number in range(12):
            assert f" plan-{number} " in reviewer.pane("plans")
        assert len(reviewer.pane("files").splitlines()) == 3


@pytest.mark.parametrize("size", [(160, 48), NARROW])
async def test_a_row_has_the_status_the_signal_mark_the_size_the_age_and_the_agent(
    root, backlog, size
):
    async with reviewing(root, size) as reviewer:
        assert row(reviewer, "merges")[-5:] == ["mergeable", "+1", "−1", "now", "codex"]
        assert row(reviewer, "clashes")[-5:] == ["conflicts", "+1", "−1", "now", "codex"]
        assert row(reviewer, "leaks")[-4:] == ["fail", "+2", "now", "claude"]
        assert row(reviewer, "script")[-4:] == ["pass", "!", "+1", "now"]


async def test_a_stale_plan_gets_one_piece_of_advice(root, backlog):
    async with reviewing(root) as reviewer:
        await reviewer.select("plans", "merges")
        assert "It merges cleanly: press m." in reviewer.words_in("diff")
        assert "error" not in reviewer.screen
        await reviewer.select("plans", "clashes")
        assert "conflicts with later changes to b.txt. m resolves" in reviewer.words_in("diff")


async def test_the_filter_takes_the_terms_of_the_journal(root, backlog):
    sealed(root, "plain", {"notes.txt": "fine\n"})
    async with reviewing(root) as reviewer:
        for terms, names in (
            ("state:clean", ["plain"]),
            ("state:stale", ["clashes", "merges"]),
            ("state:merge,fail", ["leaks", "merges"]),
            ("state:signal file:go", ["script"]),
            ("state:signal file:b.txt", []),
            ("agent:codex path:src", ["merges"]),
            ("by:claude since:1h", ["leaks"]),
            ("until:1h", []),
            ("path:*.py", ["leaks"]),
            ("file:b.txt", ["clashes"]),
            ('"greet them"', ["script"]),
            ("EDIT-9;", ["clashes"]),
        ):
            await reviewer.type(f"/{terms}")
            assert listed(reviewer) == names, terms
            await reviewer.press("escape")

        await reviewer.type("/state:nonsense")
        assert "state: takes one of pass," in reviewer.words_in("plans")


async def test_dismissing_the_stale_plans_asks_first(root, backlog):
    async with reviewing(root) as reviewer:
        await reviewer.press("D")
        assert "Dismiss 2 stale plans?" in reviewer.dialog
        assert "merges It merges cleanly, with M." in reviewer.words
        await reviewer.press("enter")
        assert state_of(root, backlog["merges"]) == "stale"

        await reviewer.press("D", "y")
        assert listed(reviewer) == ["leaks", "script"]
    assert state_of(root, backlog["clashes"]) == "dismissed"


async def test_marked_plans_are_rejected_together_each_with_its_own_finding(root, backlog):
    before = files_of(root)
    async with reviewing(root) as reviewer:
        await reviewer.press("J", "J")
        assert "2 of 4 marked" in reviewer.pane("plans")
        await reviewer.press("x", "enter")
        assert "A rejection needs a reason." in reviewer.words
        await reviewer.type("Not now.")
        await reviewer.press("enter")
        assert listed(reviewer) == ["clashes", "merges"]
        assert "marked" not in reviewer.pane("plans")
    assert reason_for(root, backlog["script"]) == "Not now."
    assert reason_for(root, backlog["leaks"]).startswith("Not now.\nLine 2 of ci.py adds")
    assert files_of(root) == before


async def test_marking_all_takes_what_the_filter_shows_and_escape_unmarks(root, backlog):
    async with reviewing(root) as reviewer:
        await reviewer.press("*")
        assert "4 of 4 marked" in reviewer.pane("plans")
        await reviewer.press("escape", "/", *"agent:codex", "enter", "*", "escape", "d", "y")
        assert listed(reviewer) == ["leaks", "script"]


async def test_a_plan_that_was_decided_meanwhile_does_not_stop_the_others(root, backlog, cli):
    async with reviewing(root) as reviewer:
        await reviewer.press("*", "d")
        cli(root, "reject", backlog["script"].manifest_digest, "-m", "No.")
        await reviewer.press("y")
        assert "Not dismissed: 1 plan" in reviewer.dialog
        assert listed(reviewer) == []
    assert state_of(root, backlog["script"]) == "rejected"


@pytest.mark.parametrize("keys", [(), ("end", *" Use the vault."), tuple("Mine.")])
async def test_a_rejection_starts_from_the_failing_finding(root, backlog, keys):
    async with reviewing(root) as reviewer:
        await reviewer.select("plans", "leaks")
        reviewer.burst("x", *keys, "enter")
        await reviewer.rest()
    reason = reason_for(root, backlog["leaks"])
    if keys == tuple("Mine."):
        assert reason == "Mine."
    else:
        assert reason.startswith("Line 2 of ci.py adds what looks like a GitHub token.")
        assert reason.endswith("Use the vault.") == bool(keys)
        assert TOKEN not in reason


async def test_the_notify_command_gets_a_title_as_data_and_redacted(root, tmp_path):
    record = tmp_path / "record.json"
    program = (
        "import json, os, sys; "
        "open(sys.argv[1] + '~', 'w').write(json.dumps([sys.argv[2:], json.load(sys.stdin)])); "
        "os.rename(sys.argv[1] + '~', sys.argv[1])"
    )
    configure(f"[notify]\ncommand = {json.dumps([sys.executable, '-c', program, str(record)])}\n")
    title = f"Edit $(touch {tmp_path.name}); `id` {TOKEN}"
    async with reviewing(root) as reviewer:
        bundle = sealed(root, "edit-a", {"a.txt": "a\n"}, agent="codex", intent=title)
        await reviewer.until(record.exists)
    [message], document = json.loads(record.read_text())
    assert message.startswith(f"axiom-tui in project: “Edit $(touch {tmp_path.name}); `id` ")
    assert message.endswith("from codex waits for review")
    assert TOKEN not in record.read_text()
    assert document["waiting"] == 1
    assert document["plans"][0]["manifestDigest"] == bundle.manifest_digest


@pytest.mark.parametrize(
    ("command", "words"),
    [("no-such-program -x", "could not start"), ("sh -c 'echo oh >&2; exit 3'", "with 3. oh")],
)
async def test_a_notify_command_that_fails_says_so(root, command, words):
    configure(f'notify.command = "{command}"\n')
    async with reviewing(root) as reviewer:
        sealed(root, "one", {"a.txt": "a\n"})
        await reviewer.sees(words)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('notify.command = "cat | mail me"', "should be a program and its arguments"),
        ('notify = true\n[notify]\ncommand = ["x"]', "Delete the line `notify = …`"),
    ],
)
async def test_a_mistake_in_the_notify_command_names_the_way_out(root, settings, words):
    configure(settings)
    async with reviewing(root) as reviewer:
        assert words in reviewer.words


async def test_a_syntax_error_shows_in_a_small_terminal_and_becomes_the_reason(root):
    write_files(root, {"a.py": "def f():\n    pass\n"})
    bundle = sealed(root, "hints", {"a.py": "def f( -> None:\n    pass\n"})
    async with reviewing(root, NARROW) as reviewer:
        assert "! a.py:1: " in reviewer.pane("diff")
        await reviewer.press("x", "enter")
    assert reason_for(root, bundle).startswith("a.py:1: ")


async def test_approving_together_keeps_what_was_read_and_leaves_no_merged_plan_behind(root):
    write_files(root, {"a.txt": numbered(20)})
    sealed(root, "merges", {"a.txt": numbered(20, {2})})
    sealed(root, "read", {"b.txt": "b\n"})
    write_files(root, {"a.txt": numbered(20, {15})})
    async with reviewing(root, (80, 22)) as reviewer:
        await reviewer.press("j", "*", "a")
        assert "b.txt" not in reviewer.words.partition("Checks pass.")[2]
        await reviewer.confirm(re.search(r"sha256:\w+", reviewer.dialog)[0])
        assert listed(reviewer) == []
    assert (root / "a.txt").read_text() == numbered(20, {2, 15})


def test_a_plan_that_holds_a_secret_is_stored_for_the_user_alone(root, backlog):
    def is_public(name):
        digest = backlog[name].manifest_digest.removeprefix("sha256:")
        return bool((root / f".axiom/manifests/{digest}.json").stat().st_mode & 0o044)

    assert is_public("script")
    assert not is_public("leaks")
