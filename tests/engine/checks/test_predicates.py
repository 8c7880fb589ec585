"""Predicates on paths, content and dependencies, and those that are not supported."""

import base64
import json

import pytest

from axiom_tui.engine.checks.registry import predicate_of
from axiom_tui.model.errors import Code
from axiom_tui.model.wire import Check
from tests.support.checks import check, codes, found, report_on
from tests.support.projects import write_files

DOCS = {"name": "docs", "match": "docs/**"}
TESTS = {"name": "tests", "match": "tests/**"}
LISTED = {"name": "listed", "when": "src/*", "in": "INDEX", "mustContain": "${path}"}


def binary(path, content):
    source = {"type": "inline", "encoding": "base64", "content": base64.b64encode(content).decode()}
    return {"path": path, "source": source}


def companions(*expected):
    return {"rules": [{"when": "src/**", "expect": list(expected)}]}


def test_only_allowed_paths_may_be_written_or_deleted(root):
    write_files(root, {"old.txt": ""})
    files = {"src/a.py": "", "b.py": "", "old.txt": None}
    report = report_on(root, files, checks=[check("path.allow", globs=["src/**", "docs/*"])])
    assert found(report) == [("path.allow", "b.py"), ("path.allow", "old.txt")]
    assert "(src/**, docs/*)" in report.findings[0].message


@pytest.mark.parametrize(
    ("scope", "too_large"),
    [({}, ["b.md", "c.txt"]), ({"globs": []}, ["b.md", "c.txt"]), ({"globs": ["*.md"]}, ["b.md"])],
)
def test_a_size_limit_counts_bytes(scope, too_large, root):
    files = {"a.md": "123", "b.md": "éé", "c.txt": "1234"}
    report = report_on(root, files, checks=[check("content.maxBytes", max=3, **scope)])
    assert found(report) == [("content.maxBytes", path) for path in too_large]


def test_invalid_utf8_is_found_with_its_line(root):
    artifacts = [
        binary("latin.txt", b"one\ncaf\xe9\n"),
        binary("logo.png", b"\x89PNG"),
        binary("valid.txt", "\ufeffé\0".encode()),
    ]
    utf8 = check("content.encodingUtf8", globs=["*.txt"])
    report = report_on(root, {}, artifacts=artifacts, checks=[utf8])
    assert found(report) == [("content.encodingUtf8", "latin.txt")]
    assert report.findings[0].line == 2


@pytest.mark.parametrize(
    ("package", "denied"),
    [
        ({"dependencies": {"left-pad": "1", "left-pad-2": "1"}}, ["left-pad"]),
        ({"peerDependencies": {"@evil/kit": None}}, ["@evil/kit"]),
        ({"devDependencies": {"pad": "npm:left-pad"}}, ["left-pad"]),
        ({"optionalDependencies": {"kit": "NPM:@evil/kit@^2"}}, ["@evil/kit"]),
        ({"dependencies": {"left-pad": "npm:left-pad@1"}}, ["left-pad"]),
        ({"dependencies": {"\ud800": "npm:left-pad@1"}}, ["left-pad"]),
        ({"dependencies": {"a": "left-pad"}, "scripts": {"left-pad": "1"}}, []),
    ],
)
def test_a_denied_package_is_found_under_any_name(package, denied, root):
    deny = check("deps.deny", packages=["left-pad", "@evil/kit"])
    files = {"web/package.json": json.dumps(package), "other.json": json.dumps(package)}
    report = report_on(root, files, checks=[deny])
    assert found(report) == [(f"deps.deny.{name}", "web/package.json") for name in denied]


def test_the_entry_to_remove_is_named(root):
    package = json.dumps({"devDependencies": {"pad": "npm:left-pad@1"}})
    deny = check("deps.deny", packages=["left-pad"])
    report = report_on(root, {"package.json": package}, checks=[deny])
    assert 'Remove "pad" from devDependencies' in report.findings[0].message


def test_a_mistyped_predicate_is_named_beside_the_real_ones(root):
    report = report_on(root, {"a": ""}, checks=[check("path.alow")])
    assert codes(report) == [("path.alow", Code.PREDICATE_UNKNOWN)]
    assert "no predicate named path.alow" in report.findings[0].message
    assert "path.allow" in report.findings[0].message


@pytest.mark.parametrize(
    ("predicate", "stricter", "laxer"),
    [
        ("path.allow", {"globs": ["a"]}, {"globs": ["a", "b"]}),
        ("content.maxBytes", {"max": 1}, {"max": 2}),
        ("content.maxBytes", {"max": 1}, {"max": 1, "globs": ["a"]}),
        ("content.encodingUtf8", {"globs": ["a", "b"]}, {"globs": ["a"]}),
        ("deps.deny", {"packages": ["a", "b"]}, {"packages": ["a"]}),
        ("deps.deny", {"packages": ["a"]}, {"packages": ["a"], "files": []}),
        ("repo.requireCompanion", companions(DOCS, TESTS), companions(DOCS)),
        ("repo.requireCompanion", companions(DOCS | {"mustChange": True}), companions(DOCS)),
        ("repo.requireReference", {"rules": [LISTED | {"in": "B"}, LISTED]}, {"rules": [LISTED]}),
        ("repo.requireReference", {"rules": [LISTED | {"mustChange": True}]}, {"rules": [LISTED]}),
    ],
)
def test_stricter_params_cover_laxer_ones_only(predicate, stricter, laxer):
    strict = predicate_of(Check(**check(predicate, **stricter)))
    lax = predicate_of(Check(**check(predicate, **laxer)))
    assert strict.covers(lax)
    assert lax.covers(lax)
    assert not lax.covers(strict)
