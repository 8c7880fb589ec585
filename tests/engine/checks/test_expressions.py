"""What CEL expressions and Cedar policies mean, and how they fail."""

import pytest

from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.model.errors import Code
from tests.support.checks import check, codes, report_on, seal, write_config
from tests.support.projects import write_files

pytestmark = pytest.mark.processes

FILES = {"a.d/run": "x\0TODO é😀\n", "bom.md": "\ufeffhi\r\n", "old.txt": None, "z.py": "ok\n"}
FORBID = "forbid(principal, action, resource) when {{ {} }};"


@pytest.fixture
def judge(root):
    write_files(root, {"old.txt": "old", "package.json": '\ufeff{"private": true, "n": 2.0}'})
    return lambda *checks: report_on(root, FILES, "permissive", checks=list(checks))


def cel(expression, **params):
    return check("expr.cel", "rule", expression=expression, **params)


def cedar(policies, **params):
    return check("expr.cedar", "rule", policies=policies, **params)


@pytest.mark.parametrize(
    "expression",
    [
        "1 < 1.5 && 2u >= 1",
        "'é'.upperAscii() == 'É' && '\\ufeff x'.trim() == 'x'",
        "string(1234567.5) == '1234567.5'",
        "manifest.name == 'change' && !has(manifest.counter) // a comment",
        "artifacts.exists_one(a, !has(a.bytes))",
        "content.map(path, path) == ['a.d/run', 'bom.md', 'z.py']",
        "content['bom.md'].text == 'hi\\r\\n' && content['bom.md'].bytes == 7",
        "content['a.d/run'].text.contains('\\x00TODO')",
        "content['a.d/run'].text.matches(r'[\\x00-\\x08]')",
        "size(bytes(content['a.d/run'].text)) == content['a.d/run'].bytes",
        "'😀b'.indexOf('b') == 2 && '😀b'.substring(2) == 'b'",
        "!'ok\\n'.matches('ok$') && !'\\r'.matches('.') && '\\u00a0'.matches(r'\\s')",
        "'a-b'.matches(r'^[\\w-.]+$') && 'abab'.matches('^(?:ab)+$')",
        "'now()'.size() == 5",
        "repo.exists['old.txt'] && !repo.exists['z.py'] && !has(repo.gitDirty)",
        "repo.packageJson.private && type(repo.packageJson.n) == int",
        "(" * 22 + "true" + ")" * 22,
    ],
)
def test_a_true_expression_passes_and_its_opposite_fails(judge, expression):
    assert judge(cel(expression)).findings == []
    assert judge(cel(f"!({expression}\n)")).verdict == "fail"


def test_a_false_expression_is_one_finding(judge):
    [finding] = judge(cel("false", message="No.") | {"severity": "warn"}).findings
    assert (finding.id, finding.path, finding.message) == ("expr.cel", None, "No.")
    assert (finding.severity, finding.facts) == ("warn", {"expression": "false"})
    own = cel("false")
    own["params"]["severity"] = "info"
    assert judge(own).findings[0].severity == "info"


REFUSED = [
    "1 <",
    "true || 'a'.replace('a', 'b') == 'b'",
    "google.protobuf.BoolValue{value: true}",
    "(" * 24 + "true" + ")" * 24,
    "[" * 2000 + "]" * 2000,
    "artifacts" + ".map(a, a)" * 23 + " == []",
    "1" + "+1" * 1000 + " > 0",
    f"{[0] * 257} == []",
    "size(1, 2, 3, 4, 5, 6, 7, 8, 9) == 1",
    "'a'.matches('a' + '')",
    *(f"'a'.matches(r'{each}')" for each in ("(?=a)", r"(a)\1", "((a+))+", "(a|b)*", "(?i)a")),
]
FAILING = [
    "true || 1 == 1.0",
    "true || 'a' < 1",
    "true || unknown",
    "size([1, 'a']) == 2",
    "has(artifacts[0].bytes)",
    "artifacts.all(a, a.bytes > 0)",
    "'a'.matches('(')",
    "size(artifacts)",
]


@pytest.mark.parametrize(
    ("expressions", "code"), [(REFUSED, Code.PREDICATE_PARAMS), (FAILING, Code.PROVIDER_FAILED)]
)
def test_a_faulty_expression_is_an_error_whatever_its_severity(judge, expressions, code, capfd):
    for expression in expressions:
        report = judge(cel(expression, severity="info"))
        assert codes(report) == [("rule", code)], expression
        assert report.verdict == "error"
        assert report.findings[0].facts["expression"] == expression
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("condition", "denied"),
    [
        ('action == Axiom::Action::"delete"', ["old.txt"]),
        ('resource.ext == "d/run" && resource.dir == "a.d"', ["a.d/run"]),
        ('resource has text && resource.text like "*TODO*"', ["a.d/run"]),
        ('resource has bytes && resource.bytes == 3 && resource.origin == "inline"', ["z.py"]),
        ('resource.exists && principal == Axiom::Plan::"change"', ["old.txt"]),
        ('context.manifest.name != "change"', []),
    ],
)
def test_each_denied_file_is_a_finding(judge, condition, denied):
    policies = FORBID.format("false") + '@id("mine")' + FORBID.format(condition) + "// last"
    findings = judge(cedar(policies)).findings
    assert [(each.id, each.path) for each in findings] == [("expr.cedar", path) for path in denied]
    assert all(each.facts == {"mode": "forbid", "reason": ["policy1"]} for each in findings)


def test_the_mode_permit_denies_by_default(judge):
    policies = "permit(principal, action, resource) when { resource has sha256 };"
    [finding] = judge(cedar(policies, mode="permit")).findings
    assert (finding.path, finding.facts) == ("old.txt", {"mode": "permit", "reason": []})


def test_faulty_policies_are_an_error(judge):
    harmless = FORBID.format("false")
    assert judge(cedar(harmless * 255)).verdict == "pass"
    for policies in (
        "forbid(",
        "permit(principal == ?principal, action, resource);",
        harmless * 256,
    ):
        assert codes(judge(cedar(policies))) == [("rule", Code.PREDICATE_PARAMS)]
    skipped_by_cedar = FORBID.format("resource.bytes > 100")
    assert codes(judge(cedar(skipped_by_cedar))) == [("rule", Code.PROVIDER_FAILED)]


@pytest.mark.parametrize(
    "rule", [cel("true || has(repo.x)"), cedar(FORBID.format("resource.exists"))]
)
def test_the_repository_needs_a_root_and_the_profiles_leave(root, rule):
    bundle = seal(root, {"a": "a"}, checks=[rule])
    assert codes(run_checks(bundle, None, "permissive")) == [("rule", Code.PROVIDER_FAILED)]
    write_config(root, checks={"checks": [rule], "facts": {"allowRepo": False}})
    assert codes(report_on(root, {"a": "a"})) == [("rule", Code.PROVIDER_FAILED)]


def test_other_rules_need_no_root(root):
    rules = [cel("content.a.text == 'repo'"), cedar(FORBID.format("false")) | {"id": "other"}]
    assert run_checks(seal(root, {"a": "repo"}, checks=rules), None, "permissive").findings == []


@pytest.mark.parametrize(
    "rule",
    [
        cel("{'a': true}[content.a.text]"),
        cel("int(content.a.text) == 1"),
        cel("{content.a.text: 1, content.a.text: 2}.size() == 1"),
        cedar(FORBID.format("ip(resource.text).isLoopback()")),
        cedar(FORBID.format("resource.hasTag(resource.text) || resource.getTag(resource.text)")),
    ],
)
def test_a_message_quotes_no_file(root, rule):
    [finding] = report_on(root, {"a": "swordfish"}, "permissive", checks=[rule]).findings
    assert finding.could_not_run
    assert "swordfish" not in finding.message
