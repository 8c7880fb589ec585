"""`init` chooses how to review and makes the first scan, and `doctor` reports on both."""

import pytest

from axiom_tui.agents.hooks.payload import HookEvent
from axiom_tui.agents.setup.agents import AGENTS
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.db.connection import SCAN_PROBLEM
from axiom_tui.store.review_mode import chosen_review_mode
from axiom_tui.worktree.scanner import scanning
from tests.support.agent_settings import EVERY_AGENT, data_of, init, snapshot, write
from tests.support.agent_turns import recording
from tests.support.terminal import ENTER, in_a_terminal

WITH_HOOK_FILES = [name for name in AGENTS if name != "opencode"]


def chosen(root):
    return chosen_review_mode(DataDir(root))


def kind_of(event):
    return HookEvent(b'{"hook_event_name": "%b", "tool_name": "x"}' % event.encode()).kind


def checks(cli, root):
    return cli(root, "doctor", "--json").json["checks"]


def test_only_the_flag_changes_the_mode_without_a_terminal(cli, repo):
    init(cli, repo, "--agent", "claude", "--review", "turn", "--dry-run")
    assert snapshot(repo) == {}
    assert "accept-edits" not in str(init(cli, repo, "--agent", "claude")["next"])
    assert chosen(repo) is None

    answer = cli(repo, "init", "--review", "turn", "--json").json
    assert answer["written"]
    assert "--permission-mode acceptEdits" in str(answer["next"])
    init(cli, repo, "--review", "edit", "--dry-run")
    assert init(cli, repo)["reviewMode"] == chosen(repo) == "turn"
    assert cli(repo, "init", "--remove", "--review", "edit", "--json").refusal == (2, "ERR_USAGE")


def test_at_a_terminal_it_asks_once_and_shows_the_scan(repo):
    write(repo, "CLAUDE.md", "")
    with in_a_terminal("init", "--root", repo) as terminal:
        terminal.sees("Make these changes?")
        terminal.type("y" + ENTER)
        terminal.sees("Review each")
        terminal.type("turn" + ENTER)
        assert terminal.exit_code() == 0
    assert b"Scanning: 0 of" in terminal.output
    assert "Scanning" not in terminal.screen

    with in_a_terminal("init", "--root", repo) as terminal:
        assert terminal.exit_code() == 0
    assert "You review each turn." in terminal.screen


def test_init_makes_the_first_scan_and_remove_deletes_it(cli, repo):
    write(repo, "a.txt", "a")
    init(cli, repo, "--agent", "claude", "--review", "turn")
    with scanning(DataDir(repo), lambda: False) as scan:
        assert scan.is_complete
        assert scan.table.content("a.txt") == b"a"
    init(cli, repo, "--remove")
    assert not DataDir(repo).root.exists()


def test_every_agent_reports_its_turns_and_all_of_its_tools(cli, repo):
    init(cli, repo, *EVERY_AGENT)
    for name in WITH_HOOK_FILES:
        hooks = data_of(repo, AGENTS[name].hooks[0].file)["hooks"]
        assert {"before", "after", "start", "prompt", "stop"} <= set(map(kind_of, hooks)), name
        assert "matcher" not in str(hooks)


@pytest.mark.parametrize("name", WITH_HOOK_FILES)
def test_doctor_sends_an_installation_without_turn_events_to_init(
    cli, repo, on_path, bin_folder, name
):
    init(cli, repo, "--agent", name)
    file = AGENTS[name].hooks[0].file
    settings = data_of(repo, file)
    hooks = settings["hooks"]
    of_tools = {event: hooks[event] for event in hooks if kind_of(event) in ("before", "after")}
    write(repo, file, settings | {"hooks": of_tools})
    (bin_folder / "axiom-tui").unlink()  # so that doctor starts nothing

    failures = [each for each in checks(cli, repo) if each["subject"] == f"{name} files"]
    assert len(failures) == len(hooks) - len(of_tools)
    assert {(each["status"], each["fix"]) for each in failures} == {
        ("fail", "Run `axiom-tui init`.")
    }


def test_doctor_reports_the_mode_and_a_scan_problem_that_init_clears(
    cli, repo, on_path, bin_folder
):
    init(cli, repo, "--agent", "claude", "--review", "turn")
    (bin_folder / "axiom-tui").unlink()
    with recording(repo) as recorder:
        recorder.store.database.remember(SCAN_PROBLEM, "The scan failed.")

    by_subject = {each["subject"]: each for each in checks(cli, repo)}
    assert "each turn waits for you" in by_subject["review"]["message"]
    assert by_subject["scan"]["message"] == "The scan failed."
    init(cli, repo)
    assert cli(repo, "status", "--json").json["scanProblem"] is None
