"""Guards: when one may run, what it is given, and what is made of its answer."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from axiom_tui import Gate, Write
from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.model.errors import Code
from axiom_tui.model.guards import GuardOptions
from axiom_tui.review.policy import waivers
from axiom_tui.review.policy.guards.permission import permission_file
from axiom_tui.review.state.guard_runs import holding_the_lock
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from tests.support.agent_turns import works
from tests.support.checks import AWS_KEY, check, codes, found, write_config
from tests.support.cli import COMMAND, apply
from tests.support.decisions import ADA, approving_together, batch_of, plan
from tests.support.guards import (
    OBJECTS_TO_TODO,
    PASSES,
    WAITS,
    guarded,
    is_waiting,
    script,
    starts,
    survivors,
    use_guards,
)
from tests.support.hook_payloads import creation, payload
from tests.support.mcp_client import agent_of_process, until
from tests.support.projects import sealed, write_files

pytestmark = pytest.mark.processes


def report_of(root, files=None, guards=None, **fields):
    bundle = sealed(root, "change", files or {"a.txt": "a\n"}, **fields)
    with Project(root, guards=guards) as project:
        return waivers.check(project, bundle)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_no_guard_runs_until_the_user_allows_it(root, cli):
    guarded(root, allowed=False, args=["--strict"])
    digest = sealed(root, "change", {"a.txt": "a\n"}).manifest_digest

    report = cli(root, "check", digest, "--json").json
    [finding] = report["findings"]
    assert (report["verdict"], finding["facts"]["code"]) == ("error", Code.FACT_DISABLED)
    assert "guard.cjs --strict" in finding["message"]
    assert "axiom-tui guards --allow" in apply(cli, root, digest).json["error"]["message"]
    assert starts(root) == []

    assert apply(cli, root, digest, "--allow-guards").json["status"] == "applied"
    assert starts(root) == [digest]


@pytest.mark.parametrize("command", ["status", "doctor"])
def test_a_guard_that_cannot_start_is_named_before_any_plan(root, cli, command):
    guarded(root, allowed=False)
    assert "axiom-tui guards --allow" in cli(root, command).out
    guarded(root)
    assert "guard.cjs" not in cli(root, command).out
    (root / "scripts/guard.cjs").unlink()
    assert "There is no file" in cli(root, command).out
    assert starts(root) == []


def test_the_profile_and_a_root_are_needed_too(root):
    guarded(root)
    guard = check("guard.external", "lint", command="guard.cjs")
    write_config(root, checks={"checks": [guard]})
    assert codes(report_of(root)) == [("lint", Code.FACT_DISABLED)]
    use_guards(root)
    assert codes(report_of(root, checks=[guard])) == [("lint", Code.POLICY_FLOOR)]
    assert starts(root) == []

    use_guards(root, allowPlanGuards=True)
    assert report_of(root, checks=[guard]).verdict == "pass"
    bundle = sealed(root, "change", {"a.txt": "a\n"}, checks=[guard])
    assert run_checks(bundle, None).verdict == "error"
    assert len(starts(root)) == 1


def test_only_a_person_allows_guards_for_good_and_only_in_one_project(root, cli, monkeypatch):
    other = root.parent / "other"
    guarded(root, allowed=False)
    shutil.copytree(root, other)
    assert cli(root, "guards", "--allow", "--json").refusal == (1, Code.ROOT_NOT_ALLOWED)

    master, terminal = os.openpty()
    command = [*COMMAND, "guards", "--root", root, "--allow", "--guard-allowlist", "/bin/sh"]
    subprocess.run(command, stdin=terminal, check=True)
    for each in (master, terminal):
        os.close(each)
    assert cli(root, "guards", "--json").json["allowlist"] == ["/bin/sh"]
    assert (report_of(root).verdict, report_of(other).verdict) == ("pass", "error")

    permission = permission_file(root).read_bytes()
    assert cli(root, "guards", "--revoke", "--json").json["allowed"] is False
    monkeypatch.setenv("XDG_CONFIG_HOME", str(root / "config"))
    write_files(root, {str(permission_file(root).relative_to(root)): permission})
    assert report_of(root).verdict == "error"


@pytest.mark.parametrize(
    "params",
    [
        {"command": "../outside.cjs"},
        {"command": "scripts/../scripts/guard.cjs"},
        {"command": "link.cjs"},
        {"command": "guard.sh"},
        {"command": "missing.cjs"},
        {"command": "/bin/true"},
        {"command": "guard\0.cjs"},
        {"timeoutMs": 900_001},
        {"shell": True},
    ],
)
def test_a_command_outside_the_rules_is_a_fault_of_the_params(root, params):
    guarded(root, **params)
    write_files(root, {"outside.cjs": script(PASSES), "scripts/guard.sh": ""})
    (root / "scripts/link.cjs").symlink_to("../outside.cjs")
    assert codes(report_of(root)) == [("lint", Code.PREDICATE_PARAMS)]
    assert starts(root) == []


def test_a_program_on_the_allowlist_runs_with_no_shell(root):
    text = '{"ok": true, "findings": [{"id": "note", "message": "$HOME; *"}]}'
    guarded(root, command="/bin/echo", args=[text])
    (root.parent / "echo").symlink_to("/bin/echo")
    report = report_of(root, guards=GuardOptions(allowlist=(str(root.parent / "echo"),)))
    assert [(each.severity, each.message) for each in report.findings] == [("info", "$HOME; *")]


def test_a_guard_gets_a_bare_environment_its_input_and_the_staged_files(root, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "private")
    body = """
    const facts = {env: process.env, input: JSON.parse(fs.readFileSync(0, "utf8")),
      files: fs.readdirSync("."), text: fs.readFileSync("a.txt", "utf8"), cwd: process.cwd()};
    answer({ok: true, findings: [{id: "seen", message: "", facts}]});"""
    env = {"MODE": "strict", "NODE_OPTIONS": "--inspect", "AXIOM_ROOT": "/"}
    guarded(root, body, env=env, stdin="manifest", cwd="staging")
    report = report_of(root)
    facts = report.findings[0].facts
    assert (facts["files"], facts["text"], facts["input"]["name"]) == (["a.txt"], "a\n", "change")
    assert {"DEPLOY_TOKEN", "PWD", "XDG_CONFIG_HOME"}.isdisjoint(facts["env"])
    assert [facts["env"][name] for name in env] == ["strict", "", str(root)]
    assert starts(root) == [report.manifest_digest]
    assert not os.path.exists(facts["cwd"])


def test_findings_are_data_and_only_severities_decide(root):
    findings = [
        {"id": "a", "message": f"key {AWS_KEY}", "path": "../x", "facts": {"__provider": True}},
        {"id": "b", "message": "", "path": "a.txt", "severity": "info", "facts": {"waived": {}}},
    ]
    body = f'console.error("{AWS_KEY}"); answer({json.dumps({"ok": False, "findings": findings})});'
    guarded(root, body, severity="warn")
    report = report_of(root)
    first, second = report.findings
    assert (report.verdict, found(report)) == ("pass", [("a", None), ("b", "a.txt")])
    assert (first.severity, first.facts["rawPath"], second.waiver) == ("warn", "../x", None)
    assert first.facts["evidence"]["stderr"] == "[redacted]\n"
    assert AWS_KEY not in report.model_dump_json()


@pytest.mark.parametrize(
    ("body", "params", "expected"),
    [
        ("answer({ok: false});", {}, [("guard.external", None)]),
        ("answer({ok: true}); process.exit(3);", {}, [("lint", Code.GUARD_OUTPUT)]),
        ('answer({ok: "yes"});', {}, [("lint", Code.GUARD_OUTPUT)]),
        ('console.log("OK a");', {}, [("lint", Code.GUARD_OUTPUT)]),
        ('console.log("hello");', {"legacyText": True}, [("lint", Code.GUARD_OUTPUT)]),
        ('console.log("\\uFEFFFAIL b: no\\r\\nOK a");', {"legacyText": True}, [("b", None)]),
        ('console.log(" ".repeat(9e6) + \'{"ok":true}\');', {}, [("lint", Code.GUARD_OUTPUT)]),
        (f'console.error("x".repeat(9e6)); {PASSES}', {}, []),
        ("setInterval(() => {}, 99);", {"timeoutMs": 50}, [("lint", Code.GUARD_TIMEOUT)]),
    ],
)
def test_what_is_made_of_each_kind_of_output(root, body, params, expected):
    guarded(root, body, **params)
    report = report_of(root, {"never-read.txt": "a line\n" * 30_000})
    assert codes(report) == expected
    is_fault = any(code for _, code in expected)
    assert report.providers[-1].status == ("error" if is_fault else "ok")


def test_a_guard_that_throws_is_quoted_by_its_error(root):
    guarded(root, 'throw new Error("The settings are missing");')
    [finding] = report_of(root, {"a.txt": "a\n"}).findings
    assert "exited with 1 (Error: The settings are missing)" in finding.message


def test_a_guard_runs_with_the_lock_free_and_only_its_own_result_counts_under_it(root, cli):
    guarded(root, f'answer({{ok: !fs.existsSync("{layout.LOCK}")}});')
    bundle, other = (sealed(root, name, {name: "a\n"}) for name in ("one", "two"))
    with Project(root) as project:
        assert waivers.check(project, bundle).verdict == "pass"
        with holding_the_lock():
            assert waivers.check(project, bundle).verdict == "pass"
            assert waivers.check(project, other).verdict == "error"
            write_files(root, {"scripts/helper.js": ""})
            assert waivers.check(project, bundle).verdict == "error"
    assert len(starts(root)) == 1
    assert apply(cli, root, bundle.manifest_digest).json["status"] == "applied"
    assert len(starts(root)) == 2


def test_a_batch_runs_each_guard_once_also_on_merged_files(root):
    guarded(root, OBJECTS_TO_TODO)
    lines = "".join(f"{number}\n" for number in range(20))
    write_files(root, {"a.txt": lines})
    texts = {"first": f"top\n{lines}", "second": f"{lines}end\n"}
    bundles = [sealed(root, name, {"a.txt": text}) for name, text in texts.items()]
    with Project(root) as project:
        batch = batch_of(project, *bundles, sealed(root, "third", {"b.txt": "TODO\n"}))
        assert [each.plan.name for each in batch.obstacles] == ["third"]
        ran = starts(root)
        approving_together(project, batch)
    assert (root / "a.txt").read_text() == f"top\n{lines}end\n"
    assert starts(root) == ran


def test_no_more_guards_run_at_once_than_there_are_places(root):
    body = """
    fs.mkdirSync(beside("live"), {recursive: true});
    fs.writeFileSync(beside("live/" + process.pid), "");
    setTimeout(() => {
      const message = String(fs.readdirSync(beside("live")).length);
      fs.unlinkSync(beside("live/" + process.pid));
      answer({ok: true, findings: [{id: "live", message}]});
    }, 100);"""
    guarded(root, body)
    use_guards(root, *(check("guard.external", f"g{n}", command="guard.cjs") for n in range(5)))
    counts = [int(each.message) for each in report_of(root).findings]
    assert len(counts) == 5
    assert max(counts) <= min(4, os.cpu_count())


def test_a_signal_to_the_command_ends_the_guard_and_its_children(root):
    guarded(root, WAITS)
    digest = sealed(root, "change", {"a.txt": "a\n"}).manifest_digest
    with subprocess.Popen([*COMMAND, "check", "--root", root, digest]) as process:
        eventually(lambda: is_waiting(root))
        process.terminate()
    eventually(lambda: not survivors(root))


async def test_cancelling_a_task_ends_its_guard(root):
    guarded(root, WAITS, allowed=False)
    async with agent_of_process(root, options=["--allow-guards"]) as agent:
        bundle = sealed(root, "change", {"a.txt": "a\n"})
        task = await agent.gets("check_start", bundle=bundle.to_wire())
        await until(lambda: is_waiting(root))
        cancelled = await agent.gets("task_cancel", taskId=task["taskId"])
        assert cancelled["error"]["code"] == Code.TASK_CANCELLED
        await until(lambda: not survivors(root))


def test_the_hook_passes_on_a_guards_findings_and_does_not_wait_out_a_slow_one(unwatched, hook):
    guarded(unwatched, OBJECTS_TO_TODO, allowed=False)
    edit = payload("claude", unwatched, *creation("claude", unwatched, "a.txt", "TODO"))
    assert "A TODO is left" in hook(edit, "--allow-guards").denial()

    call = creation("claude", unwatched, "scripts/more.js", "TODO")
    to_the_guard = payload("claude", unwatched, *call)
    assert "review app is not open" in hook(to_the_guard, "--allow-guards", deadline=3).denial()

    guarded(unwatched, WAITS)
    assert "review app is not open" in hook(edit, deadline=3).denial()
    eventually(lambda: not (is_waiting(unwatched) and survivors(unwatched)))


def test_the_library_runs_a_program_on_its_allowlist(root):
    code = "import json,sys; print(json.dumps({'ok': 'TODO' not in sys.stdin.read()}))"
    guarded(root, allowed=False, command=sys.executable, args=["-c", code])
    with Gate(root, allow_guards=True, guard_allowlist=[sys.executable]) as gate:
        gate.edit(1, "Add a file", [Write("a.txt", "done\n")])
        outcome = gate.edit(2, "Add another", [Write("b.txt", "TODO\n")])
    assert "objects" in str(outcome)
    assert [each.name for each in root.glob("*.txt")] == ["a.txt"]


def test_a_batch_can_keep_work_and_change_the_guard_in_one_step(root):
    guarded(root)
    works(root, "Add a file", "echo a > a.txt")
    bundle = sealed(root, "explain", {"scripts/guard.cjs": script(f"{PASSES} // why")})
    with Project(root) as project:
        [finding] = waivers.check(project, bundle).findings
        waivers.waive(project.store, plan(project.store, bundle), finding, ADA, "Read", False)
        approving_together(project, batch_of(project, *Inbox(project.store).scan()))
        assert Inbox(project.store).scan() == []
    assert (root / "scripts/guard.cjs").read_text().endswith("// why")
