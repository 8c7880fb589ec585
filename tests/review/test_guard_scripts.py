"""No guard runs with files that the plan, or an agent with nobody looking, has changed."""

import threading

import pytest

from axiom_tui.model.errors import Code
from axiom_tui.model.guards import SCRIPT_CHANGED, GuardOptions, guard_findings
from axiom_tui.review.policy import waivers
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.state import guard_runs
from axiom_tui.review.state.project import Project
from tests.support.agent_turns import entry, recording, shell_call, works
from tests.support.checks import codes, found
from tests.support.cli import apply
from tests.support.guards import OBJECTS_TO_TODO, PASSES, guarded, script, starts
from tests.support.projects import sealed, write_files
from tests.support.workspaces import Run, committed

pytestmark = pytest.mark.processes

APPEND = "echo '// more' >> scripts/guard.cjs"


def is_refused(root, files=None):
    bundle = sealed(root, "change", files or {"a.txt": "a\n"})
    with Project(root, guards=GuardOptions(allowlist=("/bin/sh",))) as project:
        report = waivers.check(project, bundle)
    return report.verdict == "error" and bool(guard_findings(report, SCRIPT_CHANGED))


@pytest.fixture
def loading(root):
    guarded(root, f'require("../lib/rules"); require("#own"); require("shared"); {PASSES}')
    files = {
        "lib/rules.js": 'require("./deep.js");',
        "lib/deep.js": "",
        "lib/own.js": "",
        "packages/shared/index.js": "",
        "data/words.txt": "",
        "node_modules/.keep": "",
        "package.json": '{"imports": {"#own": "./lib/own.js"}}',
    }
    write_files(root, files)
    (root / "scripts/data").symlink_to("../data")
    (root / "node_modules/shared").symlink_to("../packages/shared")
    return root


@pytest.mark.parametrize(
    "files",
    [
        {"scripts/guard.cjs": script(PASSES)},
        {"scripts/guard.cjs": None},
        {"scripts/new/file.txt": ""},
        {"data/words.txt": "word"},
        {"lib/deep.js": "1"},
        {"lib/rules.json": "{}"},
        {"lib/own.js": "1"},
        {"lib/package.json": '{"type": "module"}'},
        {"packages/shared/index.js": "1"},
        {"node_modules/fs/index.js": ""},
        {"package.json": '{"imports": {"#own": "./a.js"}}'},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_plan_that_changes_what_the_guard_loads_does_not_start_it(loading, files):
    assert is_refused(loading, files)
    assert starts(loading) == []


def test_ordinary_edits_beside_those_files_are_judged(loading):
    package = '{"imports": {"#own": "./lib/own.js"}, "dependencies": {"left-pad": "1"}}'
    assert not is_refused(loading, {"package.json": package, "lib/other.js": "", "scripts.md": ""})
    assert len(starts(loading)) == 1


def test_the_script_among_an_interpreters_arguments_counts(root):
    guarded(root, command="/bin/sh", args=["tools/check.sh", "src"])
    write_files(root, {"tools/check.sh": "echo '{\"ok\": true}'", "src/a.txt": ""})
    assert is_refused(root, {"tools/check.sh": ""})
    assert not is_refused(root, {"src/a.txt": "a"})


def test_unreviewed_work_stops_the_guard_until_it_is_kept_or_taken_back(root, cli):
    guarded(root)
    works(root, "Loosen the guard", APPEND)
    digest = entry(cli, root)["manifestDigest"]
    assert "waive this finding" in apply(cli, root, digest).json["error"]["message"]
    assert is_refused(root)
    assert cli(root, "dismiss", digest).code == 0
    assert is_refused(root)
    assert starts(root) == []

    write_files(root, {"scripts/guard.cjs": script(PASSES)})
    assert not is_refused(root)


def test_what_a_shell_call_has_written_counts_before_it_is_scanned(root):
    guarded(root)
    with recording(root) as recorder:
        recorder.begin_turn("Loosen the guard")
        with shell_call(recorder, "a long command"):
            assert not is_refused(root)
            write_files(root, {"scripts/guard.cjs": script(f"{PASSES} // more")})
            assert is_refused(root)
    assert len(starts(root)) == 1


def test_a_script_that_git_ignores_counts(root):
    guarded(root)
    committed(root, {".gitignore": "guard.cjs\n"})
    works(root, "Loosen the guard", APPEND)
    assert is_refused(root)


def test_a_script_that_changes_while_the_guard_waits_for_a_place_is_not_started(root, monkeypatch):
    guarded(root)
    monkeypatch.setattr(guard_runs, "_SLOTS", places := threading.Semaphore(0))

    def change_it_and_make_room():
        write_files(root, {"scripts/guard.cjs": script(f"{PASSES} // more")})
        places.release()

    with Project(root) as project:
        project.guard_runs.on_start = change_it_and_make_room
        report = waivers.check(project, sealed(root, "change", {"a.txt": "a\n"}))
    assert codes(report) == [("lint", Code.PROVIDER_FAILED)]
    assert starts(root) == []


def test_unreviewed_work_is_given_to_the_guard_as_a_bundle(root, cli):
    guarded(root, OBJECTS_TO_TODO)
    works(root, "Add notes", "echo TODO > a.txt; echo done > b.txt")
    digest = entry(cli, root)["manifestDigest"]
    findings = cli(root, "check", digest, "--json").json["findings"]
    assert [(each["id"], each["path"]) for each in findings] == [("todo", "a.txt")]
    assert starts(root)[-1] == digest


def test_a_workspaces_plan_faces_the_projects_guard_and_never_its_own(root):
    guarded(root, OBJECTS_TO_TODO)
    with Project(committed(root, {"a.txt": ""})) as project:
        run = Run(project)
        report = assess(project, run.turn("echo TODO > a.txt")).report
        assert found(report) == [("todo", "a.txt")]
        run.prompt()
        run.turn("echo done > a.txt")
        assess(project, run.plan)
        run.approve()
        run.prompt()
        assert guard_findings(assess(project, run.turn(APPEND)).report, SCRIPT_CHANGED)
    assert len(starts(root)) == 2
