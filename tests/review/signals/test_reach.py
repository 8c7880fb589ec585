"""A broken file, a deleted test and a `.env` need a person, however the change arrives."""

from axiom_tui.review.state.project import Project
from axiom_tui.ui.dialogs import confirm
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import configure, reviewing
from tests.support.scripted_agent import Agent
from tests.support.workspaces import Run

TEST = "tests/test_parser.py"
PROJECT = {
    "a.py": "def f() -> None:\n    pass\n",
    TEST: "def test_parse():\n    assert parse('1') == 1\n",
    "app/.env": "PORT=1\n",
    "old/.env": "HOST=a\n",
}
BROKEN = {"a.py": "def f( -> None:\n    pass\n"}
COMMAND = f"sed -i 's/f()/f(/' a.py; rm {TEST}"
KINDS = [("syntax-error", "a.py", 1), ("test-deleted", TEST, None)]


def shown(cli, root, digest):
    signals = cli(root, "show", digest, "--json").json["signals"]
    return [(signal["kind"], signal["path"], signal["line"]) for signal in signals]


async def test_none_is_approved_automatically_even_under_the_weakest_profile(root):
    write_files(root, PROJECT)
    before = files_of(root)
    changes = [
        BROKEN,
        {TEST: None},
        {"new/.env": "A=1\n"},
        {"app/.env": "A=2\n"},
        {"old/.env": None},
    ]

    async with reviewing(root, profile="permissive") as reviewer:
        await reviewer.press("A")
        await reviewer.type("1h **")
        await reviewer.press("enter")
        for number, files in enumerate([*changes, {"fine.py": "x = 1\n"}]):
            sealed(root, f"plan-{number}", files, profile="permissive")
        await reviewer.sees("1 unreviewed")
        await reviewer.sees("5 waiting")
        await reviewer.rest()

    assert files_of(root) == before | {"fine.py": (b"x = 1\n", 0o644)}


async def test_the_app_shows_them_and_offers_no_quick_confirm(root, monkeypatch):
    monkeypatch.setattr(confirm, "ARMING_SECONDS", 0.001)
    configure("quick_confirm = true")
    write_files(root, PROJECT)
    before = files_of(root)
    sealed(root, "broken", BROKEN, intent="broken")
    sealed(root, "untested", {TEST: None}, intent="untested")
    sealed(root, "fine", {"fine.py": "x = 1\n"}, intent="fine")

    async with reviewing(root) as reviewer:
        for name, words in [
            ("broken", "a.py:1: The file no longer parses as Python"),
            ("untested", "Deletes the test test_parse."),
        ]:
            await reviewer.select("plans", name)
            assert words in reviewer.words_in("checks")
            await reviewer.press("a", "ctrl+y", "ctrl+y")
            assert "1 signal." in reviewer.words
            assert "Ctrl-y" not in reviewer.dialog
            await reviewer.press("escape")
        await reviewer.select("plans", "fine")
        await reviewer.press("a")
        await reviewer.sees("Ctrl-y")

    assert files_of(root) == before


def test_unreviewed_work_has_them(unwatched, cli):
    write_files(unwatched, PROJECT)
    agent = Agent(unwatched)
    agent.prompt("Tidy up")
    agent.shell(COMMAND)
    agent.stop("Done.")

    [work] = cli(unwatched, "list", "--json").json["plans"]

    assert shown(cli, unwatched, work["manifestDigest"]) == KINDS


def test_the_plan_of_a_workspace_has_them(root, cli):
    write_files(root, PROJECT)
    with Project(root) as project:
        plan = Run(project).turn(COMMAND)

        assert shown(cli, root, plan.digest) == KINDS
