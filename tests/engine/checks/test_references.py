"""`repo.requireReference`."""

import json

import pytest

from axiom_tui.model.errors import Code
from tests.support.checks import check, codes, found, report_on
from tests.support.projects import write_files

CODE = {"src/a.py": ""}
UNLISTED = [("repo.requireReference.listed", "src/a.py")]
FAILED = [("repo.requireReference", Code.PROVIDER_FAILED)]


def listed(changes=None, **more):
    rule = {"name": "listed", "when": "src/**", "in": "INDEX", "mustContain": "${basename}"}
    return [check("repo.requireReference", rules=[rule | (changes or {}) | more])]


@pytest.mark.parametrize(
    ("present", "plan", "must_change", "findings"),
    [
        ({}, CODE, False, UNLISTED),
        ({"INDEX": "see a.py"}, CODE, False, []),
        ({"INDEX": "see b.py"}, CODE, False, UNLISTED),
        ({"INDEX": "see a.py"}, CODE, True, UNLISTED),
        ({"INDEX": "see b.py"}, CODE | {"INDEX": "a.py"}, True, []),
        ({"INDEX": "see a.py"}, CODE | {"INDEX": "b.py"}, False, UNLISTED),
        ({"INDEX": "see a.py"}, CODE | {"INDEX": None}, False, UNLISTED),
        (CODE, {"src/a.py": None}, False, []),
    ],
)
def test_the_index_is_read_as_the_plan_leaves_it(present, plan, must_change, findings, root):
    write_files(root, present)
    assert found(report_on(root, plan, checks=listed(mustChange=must_change))) == findings


def test_the_index_need_not_list_itself(root):
    assert found(report_on(root, {"src/INDEX": ""}, checks=listed({"in": "src/INDEX"}))) == []


def test_the_message_gives_the_text_with_each_variable_expanded_once(root):
    checks = listed(mustContain="${dirname} ${basename} ${path} ${other}")
    (finding,) = report_on(root, {"src/${dirname}": "", "INDEX": ""}, checks=checks).findings
    assert 'Add "src ${dirname} src/${dirname} ${other}"' in finding.message


@pytest.mark.parametrize(
    ("document", "pointer", "findings"),
    [
        ({"files": "see a.py"}, "/files", []),
        ({"files": ["a.py"]}, "/files", []),
        ({"files": ["see a.py"]}, "/files", UNLISTED),
        ({"a.py": 1}, "", []),
        ({"files": {"main": "a.py"}}, "/files", UNLISTED),
        ({"a/b": [{}, {"~1": ["a.py"]}]}, "/a~1b/1/~01", []),
    ],
)
def test_a_pointer_narrows_the_search(document, pointer, findings, root):
    write_files(root, {"INDEX": json.dumps(document)})
    assert found(report_on(root, CODE, checks=listed(jsonPointer=pointer))) == findings


@pytest.mark.parametrize(
    ("content", "pointer", "reason"),
    [
        (b"a.py \xff", {}, "not valid UTF-8"),
        ("a.py", {"jsonPointer": ""}, "not valid JSON"),
        ('{"files": 1}', {"jsonPointer": "/files"}, "no string, array or object"),
        ("{}", {"jsonPointer": "/files/0"}, "no string, array or object"),
        ('["a.py"]', {"jsonPointer": "/-1"}, "no string, array or object"),
        ('["a.py"]', {"jsonPointer": "/1"}, "no string, array or object"),
    ],
)
def test_an_index_that_cannot_be_searched_is_an_error(content, pointer, reason, root):
    write_files(root, {"INDEX": content})
    report = report_on(root, CODE, checks=listed(pointer))
    assert codes(report) == FAILED
    assert reason in report.findings[0].message


def test_missing_content_of_the_index_is_an_error(root):
    write_files(root, {"INDEX": "a.py"})
    report = report_on(root, CODE | {"INDEX": "new"}, storage="cas", checks=listed())
    assert ("repo.requireReference.unreadable", "INDEX") in found(report)


def test_a_linked_index_is_not_followed(root, tmp_path):
    write_files(tmp_path, {"outside": "a.py"})
    (root / "INDEX").symlink_to(tmp_path / "outside")
    assert codes(report_on(root, CODE, checks=listed())) == FAILED


@pytest.mark.parametrize("fault", [{"in": "../INDEX"}, {"in": "/INDEX"}, {"jsonPointer": "files"}])
def test_a_faulty_rule_is_refused(fault, root):
    report = report_on(root, CODE, checks=listed(fault))
    assert codes(report) == [("repo.requireReference", Code.PREDICATE_PARAMS)]
