"""Expressions on large plans, on written work, from a hostile plan and without their libraries."""

import json
import re
import sys
from pathlib import Path

import pytest

from axiom_tui.engine.checks.expressions import libraries, process
from axiom_tui.engine.checks.written import check_written
from axiom_tui.model.change import Change, Version
from axiom_tui.model.digests import digest_of, hex_of
from axiom_tui.model.errors import Code
from axiom_tui.store.store import Store
from tests.agents.mcp.test_privacy import patching
from tests.engine.checks.test_expressions import FORBID, cedar, cel
from tests.support.checks import codes, found, report_on, write_config
from tests.support.mcp_client import agent_in_memory
from tests.support.projects import write_files

pytestmark = pytest.mark.processes

MANUAL = Path(__file__).parents[3] / "docs/reference/expressions.md"


def numbered(*rules):
    return [rule | {"id": f"rule{number}"} for number, rule in enumerate(rules)]


def test_a_large_plan_gets_the_right_answers_past_the_librarys_10000_rounds(root):
    files = {f"src/{number}.py": f"x = {number}\n" * 8 for number in range(2000)}
    lines = "content.all(p, content[p].text.split('\\n').all(line, {}))"
    true = [
        lines.format("size(line) < 9"),
        "content.filter(p, content[p].text.split('\\n').exists(l, l == 'x = 7')) == ['src/7.py']",
        "content.exists_one(p, content[p].text.split('\\n').exists(l, l == 'x = 7'))",
        "content.map(p, p != '', content[p].text.split('\\n').map(p, size(p)))[0][0] == 5",
    ]
    false = lines.format("line != 'x = 999'")
    failing = lines.format("line != 'x = 999' || manifest.absent")
    policy = FORBID.format('resource.text like "x = 999*"')
    rules = numbered(cel(failing), cel(false), *map(cel, true), cedar(policy))
    report = report_on(root, files, "permissive", checks=rules)
    assert found(report) == [("expr.cedar", "src/999.py"), ("expr.cel", None), ("rule0", None)]
    assert report.findings[1].facts == {"expression": false}


@pytest.mark.parametrize(
    "hostile",
    [
        cel("[1, 2, 3, 4, 5, 6, 7, 8, 9].all(a, " * 10 + "a > 0" + ")" * 10 + " && 1 > 0"),
        cel(f"'{'a' * 200}'.matches('{'a*' * 30}b')"),
        cedar(FORBID.format("(" * 30_000 + "true" + ")" * 30_000)),
    ],
)
def test_a_rule_that_stalls_or_crashes_ends_only_its_worker(root, hostile, monkeypatch, capfd):
    monkeypatch.setattr(process, "_BASE_SECONDS", 0.3)
    report = report_on(root, {"a": "a"}, "permissive", checks=numbered(hostile, cel("false")))
    assert codes(report) == [("expr.cel", None), ("rule0", Code.PROVIDER_FAILED)]
    assert capfd.readouterr() == ("", "")


def test_written_work_is_judged_as_if_it_were_yet_to_be_made(root):
    old, new = b'{"version": "1"}', b'{"version": "2"}'
    stored = {hex_of(digest_of(content)): content for content in (old, new)}
    before, after = stored
    write_files(root, {"package.json": new, "aux?.sh": new})
    changes = [
        Change("package.json", Version(before, 0o644), Version(after, 0o644)),
        Change("aux?.sh", None, Version(after, 0o755)),
        Change("gone", Version(before, 0o644), None),
    ]
    expression = (
        "repo.packageJson.version == '1' && content['package.json'].text.contains('2')"
        " && artifacts.map(a, a.op) == ['create', 'delete', 'overwrite']"
    )
    policy = FORBID.format('resource.mode == "0755" && !resource.exists')
    write_config(root, checks={"checks": numbered(cel(expression), cedar(policy))})
    report = check_written(
        digest_of(b""), changes, lambda _, sha256: stored[sha256], Store(root), None, "review"
    )
    assert found(report) == [("expr.cedar", "aux?.sh")]


@pytest.mark.parametrize(
    "guess",
    [
        cel("content['prod.env'].text.contains('s')"),
        cedar(FORBID.format('resource.text like "*s*"')),
    ],
)
async def test_an_agents_own_rule_cannot_read_a_private_file(root, guess):
    write_files(root, {"prod.env": "port: 80\nswordfish\n", "open": "port: 80\n"})
    async with agent_in_memory(root) as agent:
        plan = patching(root, "prod.env")
        error = await agent.is_refused("plan_compile", plan=plan | {"checks": [guess]})
        assert error["code"] == Code.PREDICATE_PARAMS
        await agent.gets("plan_compile", plan=plan | {"checks": [cel("size(artifacts) == 1")]})
        await agent.gets("plan_compile", plan=patching(root, "open") | {"checks": [guess]})


def test_a_missing_library_is_an_error_that_says_how_to_install_it(root, tmp_path, monkeypatch):
    monkeypatch.setattr(libraries, "CEL", libraries.CEL._replace(module="not_installed"))
    write_files(tmp_path, {"my-tool/pipx_metadata.json": "{}"})
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "my-tool"))
    report = report_on(root, {"a": "a"}, "permissive", checks=[cel("true")])
    assert codes(report) == [("rule", Code.PROVIDER_FAILED)]
    assert report.findings[0].message.endswith("pipx inject my-tool 'cel-expr-python~=0.1.4'")


def test_a_library_with_no_build_for_this_python_names_one_that_it_has(root, monkeypatch):
    too_old = libraries.CEL._replace(module="not_installed", last_python=(3, 9))
    monkeypatch.setattr(libraries, "CEL", too_old)
    report = report_on(root, {"a": "a"}, "permissive", checks=[cel("true")])
    assert codes(report) == [("rule", Code.PROVIDER_FAILED)]
    assert report.findings[0].message.endswith("--python 3.9 '.[cel,cedar]'")


def test_the_manuals_examples(root):
    example = re.search(r"```json\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    write_config(root, **json.loads(example))
    old = {f"src/{number}.py": "" for number in range(11)}
    write_files(root, old | {"migrations/1.sql": ""})
    fine = {"src/a.py": "", "tests/a.py": "", "migrations/2.sql": "", "README.md": "breakpoint()"}
    assert report_on(root, fine).findings == []
    bad = dict.fromkeys(old) | {"src/a.py": "breakpoint()", "migrations/1.sql": "x", "run.sh": ""}
    assert [each.message for each in report_on(root, bad).findings] == [
        "Add a new migration, and leave the old ones as they are.",
        "No Cedar policy permits this change to run.sh.",
        "Remove the call of breakpoint().",
        "This must be true: artifacts.filter(a, a.op == 'delete').size() <= 10",
        "A change under src/ needs a change under tests/.",
    ]
