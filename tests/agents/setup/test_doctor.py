import sys
from pathlib import Path

import pygit2
import pytest

from axiom_tui.agents.setup.agents import AGENTS
from axiom_tui.agents.setup.doctor import probes
from axiom_tui.agents.setup.doctor.probes import ProbeError
from axiom_tui.agents.setup.entries.base import read_source
from axiom_tui.agents.setup.init import plan
from axiom_tui.agents.setup.program import Invocation, this_program
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.presence import Presence
from tests.support.agent_settings import AXIOM_SERVER, SETTINGS, change, snapshot, write
from tests.support.cli import in_a_process
from tests.support.policies import write_layer

pytestmark = pytest.mark.processes


@pytest.fixture
def uninstalled(cli, repo, on_path, bin_folder):
    """Wired for Claude Code, with a command that has gone since. Nothing can be started."""
    cli(repo, "init", "--yes", "--agent", "claude")
    (bin_folder / "axiom-tui").unlink()
    return repo


def said(cli, root, status):
    checks = cli(root, "doctor", "--json").json["checks"]
    found = [check for check in checks if check["status"] == status]
    assert status in ("ok", "info") or all(check["fix"] for check in found)
    return "\n".join(f"{check['subject']}: {check['message']} {check['fix']}" for check in found)


def configured_hook(root, name):
    hook = AGENTS[name].hooks[0]
    return probes.ConfiguredHook(name, hook.invocation(read_source(root, hook.file)))


def test_fresh_wiring_holds_and_the_project_stays_as_it_was(cli, repo):
    cli(repo, "init", "--yes", "--agent", "cursor")
    before = snapshot(repo)
    answer = cli(repo, "doctor")

    assert answer.code == 0, answer.out
    assert "ok    cursor hook" in answer.out and "ok    cursor server" in answer.out
    assert snapshot(repo) == before


def test_the_layers_are_listed_and_a_strict_one_fails_no_probe(cli, repo):
    cli(repo, "init", "--yes", "--agent", "cursor")
    file = write_layer("organisation", repo, gate={"allow": ["src/**"], "denny": []})
    answer = cli(repo, "doctor")
    assert answer.code == 0, answer.out
    assert f"ok    policy: The organisation layer is {file}, with `gate`." in answer.out
    assert f"warn  policy: {file}: The key gate.denny is unknown" in answer.out


def test_a_check_that_can_never_run_is_named_by_doctor_status_and_run(cli, uninstalled):
    checks = [{"id": "closed", "predicate": "path.denny", "params": {}}]
    write_layer("project", uninstalled, checks={"checks": checks})
    cause = "The check closed could not run."
    assert cause in said(cli, uninstalled, "fail")
    assert cause in cli(uninstalled, "status").out
    assert cause in in_a_process("--root", uninstalled, "run", "--", "/bin/true").err


def test_a_faulty_layer_is_named(cli, uninstalled):
    file = write_layer("user", uninstalled, extends=["./gone.json"])
    assert f"{file} extends ./gone.json" in said(cli, uninstalled, "fail")


@pytest.mark.parametrize("name", [name for name in AGENTS if name != "cursor"])
def test_the_hook_that_init_wrote_takes_an_edit_to_the_journal(cli, repo, on_path, name):
    cli(repo, "init", "--yes", "--agent", name)
    before = snapshot(repo)
    # It raises at the first step that goes wrong.
    probes.try_hooks([configured_hook(repo, name)], holds_an_edit=True)
    assert snapshot(repo) == before


def test_a_hook_that_answers_wrongly_is_found_out(cli, repo):
    cli(repo, "init", "--yes", "--agent", "claude")
    mismatched = configured_hook(repo, "claude")._replace(agent="gemini")
    with pytest.raises(ProbeError, match="did not deny a call without arguments"):
        probes.try_hooks([mismatched], holds_an_edit=False)


def test_a_server_that_does_not_start_says_why(repo, on_path):
    with pytest.raises(ProbeError, match=r"exit code 2.*--nonsense"):
        probes.list_tools(Invocation(this_program(), "mcp", ("--nonsense",)), repo)


def test_before_init_it_fails_and_makes_no_store(cli, repo):
    write(repo, ".axiom/axiom.json", {})
    write(repo, "GEMINI.md", "")
    before = snapshot(repo)
    assert cli(repo, "doctor").code == 1
    assert "No agent is wired" in said(cli, repo, "fail")
    assert "init --agent gemini" in said(cli, repo, "warn")
    assert snapshot(repo) == before


def test_a_command_that_is_not_ours_is_never_run(cli, uninstalled, bin_folder):
    assert "axiom-tui is not found" in said(cli, uninstalled, "fail")
    write(bin_folder, "axiom-tui", f"#!/bin/sh\n: > {bin_folder}/ran\n")
    (bin_folder / "axiom-tui").chmod(0o755)
    assert "not this installation" in said(cli, uninstalled, "fail")
    assert not (bin_folder / "ran").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        (SETTINGS, "3600", "3540", "needs a `timeout` above its --deadline"),
        (SETTINGS, '"block"', '"continue"', "lets an edit through"),
        (SETTINGS, '"PostToolUse"', '"Other"', "The PostToolUse hook is missing"),
        (SETTINGS, '"hooks": [', '"matcher": "Edit", "hooks": [', "only for tools that match"),
        (SETTINGS, "--agent claude", "--agent gemini", "does not say --agent claude"),
        (SETTINGS, "--agent claude", "--agent claude --root /old", "guards /old"),
        (SETTINGS, "rollback", "other", "not denied"),
        (".mcp.json", '"mcp"', '"mcp", "--root", "/old"', "serves /old"),
        (SETTINGS, '"SessionEnd"', '"Other"', "The SessionEnd hook is missing"),
        (".mcp.json", '"axiom-tui"', '"other"', "server is missing"),
    ],
)
def test_init_mends_what_doctor_finds(cli, uninstalled, file, old, new, complaint):
    assert complaint not in said(cli, uninstalled, "fail")
    change(uninstalled, file, old, new)
    assert complaint in said(cli, uninstalled, "fail")

    cli(uninstalled, "init", "--yes")
    setup = plan.setup_of(uninstalled, AGENTS["claude"])
    for part in AGENTS["claude"].parts:
        assert list(part.problems(read_source(uninstalled, part.file), setup)) == []


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        (SETTINGS, "{\n,", "settings.json, line 2"),
        (".claude/settings.local.json", {"disableAllHooks": True}, "turns hooks off"),
        (".axiom/.gitignore", "", "does not ignore .axiom/applied/"),
        (".axiom/axiom.json", "{", "policy: It cannot be used"),
        (".git/axiom-review/main/review.db", "not a database" * 99, "is damaged"),
        (f".axiom/manifests/{'0' * 64}.json", "{}", "axiom-tui verify"),
    ],
)
def test_each_fault_is_named(cli, uninstalled, file, content, complaint):
    write(uninstalled, file, content)
    assert complaint in said(cli, uninstalled, "fail")


def test_a_client_that_gives_up_before_the_wait_is_over(cli, uninstalled):
    change(uninstalled, ".mcp.json", '"args"', '"timeout": 25000, "args"')
    assert "gives up on a call" in said(cli, uninstalled, "fail")


def test_any_timeout_outlasts_a_wait_of_zero(cli, uninstalled):
    change(uninstalled, ".mcp.json", '"args"', '"timeout": 10000, "args"')
    change(uninstalled, ".mcp.json", '"mcp"', '"mcp", "--wait", "0"')
    assert "gives up on a call" not in said(cli, uninstalled, "fail")


def test_the_projects_setting_outranks_the_persons(cli, uninstalled):
    write(Path.home(), SETTINGS, {"disableAllHooks": True})
    assert "turns hooks off" in said(cli, uninstalled, "fail")
    write(uninstalled, ".claude/settings.local.json", {"disableAllHooks": False})
    assert "turns hooks off" not in said(cli, uninstalled, "fail")


def test_tracked_runtime_data_and_an_ignored_policy(cli, uninstalled):
    write(uninstalled, ".axiom/reports/old.json", {})
    write(uninstalled, ".gitignore", ".axiom/\n")
    index = pygit2.Repository(uninstalled).index
    index.add(".axiom/reports/old.json")
    index.write()
    assert "tracks runtime data: .axiom/reports/old.json" in said(cli, uninstalled, "fail")
    assert "does not get them" in said(cli, uninstalled, "warn")


def test_a_foreign_axiom_server_is_explained(cli, uninstalled):
    theirs = '"mcpServers": {"old": {"command": "axiom", "args": ["mcp"]},'
    change(uninstalled, ".mcp.json", '"mcpServers": {', theirs)
    write(Path.home(), ".claude.json", {"mcpServers": {"global": AXIOM_SERVER}})
    in_project, at_home = said(cli, uninstalled, "warn").splitlines()
    assert "`old`" in in_project and "can apply what you rejected" in in_project
    assert "`global` in ~/.claude.json" in at_home


def test_it_says_whether_the_app_is_open(cli, uninstalled):
    assert "not open" in said(cli, uninstalled, "info")
    with Presence(DataDir(uninstalled)):
        assert "It is open" in said(cli, uninstalled, "info")


def test_a_hooks_own_root_and_profile_stay_out_of_the_scratch_project(cli, repo):
    cli(repo, "init", "--yes", "--agent", "claude")
    change(repo, SETTINGS, "--agent claude", f"--agent claude --root {repo} --profile team")
    before = snapshot(repo)
    probes.try_hooks([configured_hook(repo, "claude")], holds_an_edit=True)
    assert snapshot(repo) == before


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the mount.")
def test_it_says_how_to_get_the_mount_and_does_not_fail_for_it(cli, repo, bin_folder):
    assert "apt install bubblewrap" in said(cli, repo, "info")

    write(bin_folder, "bwrap", "#!/bin/sh\necho 'No permissions' >&2; exit 1")
    (bin_folder / "bwrap").chmod(0o755)
    assert "No permissions" in said(cli, repo, "info")
    assert "user namespaces" in said(cli, repo, "info")
    assert "mount" not in said(cli, repo, "fail")

    write(bin_folder, "bwrap", "#!/bin/sh")
    assert "run: bubblewrap mounts" in said(cli, repo, "ok")
