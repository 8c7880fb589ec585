"""The rules forbid `approve` and `undo` as they do `apply` and `rollback`."""

import pytest

from axiom_tui.agents.setup.agents import AGENTS
from axiom_tui.agents.setup.doctor.checks import _problems_in_files
from axiom_tui.agents.setup.entries import rules
from tests.support.agent_settings import SETTINGS, change, init, snapshot, text_of

FILES = {
    "claude": SETTINGS,
    "codex": ".codex/rules/axiom-review.rules",
    "cursor": ".cursor/cli.json",
}


def diagnoses(repo, agent):
    return [(each.status, each.message) for each in _problems_in_files(repo, AGENTS[agent])]


@pytest.mark.parametrize("agent", FILES)
def test_outdated_rules_are_a_warning_until_init_adds_the_names(agent, cli, repo, monkeypatch):
    before = snapshot(repo)
    with monkeypatch.context() as patch:
        patch.setattr(rules, "REVIEWERS_COMMANDS", ("apply", "rollback", "init", "gc", "test"))
        init(cli, repo, "--agent", agent)
    [(status, message)] = diagnoses(repo, agent)
    assert status == "warn"
    assert "not denied our commands approve, undo" in message

    init(cli, repo, "--agent", agent)
    text = text_of(repo, FILES[agent])
    assert text.count("approve") == text.count("undo") == text.count("rollback") > 0
    assert diagnoses(repo, agent) == []

    init(cli, repo, "--remove")
    assert snapshot(repo) == before


@pytest.mark.parametrize("agent", FILES)
def test_rules_that_lack_apply_fail(agent, cli, repo):
    init(cli, repo, "--agent", agent)
    change(repo, FILES[agent], "apply", "other")
    assert [status for status, _ in diagnoses(repo, agent)] == ["fail"]
