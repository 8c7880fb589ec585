"""`repo.requireCompanion`, and the listing of the repository that it searches."""

import os
from pathlib import Path

import pytest

from axiom_tui.engine.checks import inputs
from axiom_tui.model.errors import Code
from tests.support.checks import check, codes, found, report_on
from tests.support.projects import write_files

CODE = {"src/a.py": ""}
MISSING = [("repo.requireCompanion.docs", None)]


def needs_docs(check_id=None, **companion):
    expected = {"name": "docs", "match": "**/*.md"} | companion
    rules = [{"when": "src/**", "expect": [expected]}]
    return check("repo.requireCompanion", check_id, rules=rules)


@pytest.fixture
def listed(root, monkeypatch):
    """The folders that were listed, in order."""
    folders, scandir = [], os.scandir

    def recording(folder):
        if isinstance(folder, Path):
            folders.append(folder.relative_to(root).as_posix())
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", recording)
    return folders


@pytest.mark.parametrize(
    ("present", "plan", "must_change", "findings"),
    [
        ({}, CODE, False, MISSING),
        ({}, {"other.py": ""}, True, []),
        ({}, CODE | {"a.md": ""}, True, []),
        ({"docs/deep/a.md": ""}, CODE, False, []),
        ({"docs/deep/a.md": ""}, CODE, True, MISSING),
        ({"a.md": ""}, CODE | {"a.md": None}, True, []),
        (CODE, {"src/a.py": None}, False, MISSING),
    ],
)
def test_a_companion_is_in_the_plan_or_the_repository(present, plan, must_change, findings, root):
    write_files(root, present)
    assert found(report_on(root, plan, checks=[needs_docs(mustChange=must_change)])) == findings


def test_the_message_names_the_cause_and_what_to_add(root):
    (finding,) = report_on(root, CODE, checks=[needs_docs()]).findings
    assert "src/a.py" in finding.message
    assert "**/*.md" in finding.message


@pytest.mark.parametrize(
    "path",
    [
        ".git/a.md",
        ".axiom/a.md",
        "web/node_modules/a.md",
        "dist/a.md",
        "build/a.md",
        "docs/a.draft.md",
        "folder.md/a.txt",
    ],
)
def test_generated_and_ignored_files_are_no_companions(path, root):
    write_files(root, {path: "", ".gitignore": "build/\n*.draft.md\n"})
    assert found(report_on(root, CODE, checks=[needs_docs()])) == MISSING


def test_links_are_neither_listed_nor_followed(root, tmp_path, listed):
    write_files(tmp_path, {"outside/a.md": ""})
    (root / "docs").symlink_to(tmp_path / "outside")
    (root / "a.md").symlink_to(tmp_path / "outside/a.md")
    assert found(report_on(root, CODE, checks=[needs_docs()])) == MISSING
    assert listed == ["."]


@pytest.mark.parametrize(
    ("plan", "match", "folders"),
    [
        ({"other.py": ""}, "nothing", []),
        (CODE, "src/*", []),
        (CODE, "a/*", [".", "a"]),
        (CODE, "nothing", [".", "a", "b", "a/deep"]),
    ],
)
def test_folders_are_read_once_and_only_if_needed(plan, match, folders, root, listed):
    write_files(root, {"a/x": "", "a/deep/x": "", "b/x": ""})
    report_on(root, plan, checks=[needs_docs("one", match=match), needs_docs("two", match=match)])
    assert listed == folders


def test_a_closed_folder_hides_only_its_own_files(root, monkeypatch):
    write_files(root, {"closed/a.txt": "", "docs/a.md": ""})
    scandir = os.scandir

    def refusing(folder):
        if folder == root / "closed":
            raise PermissionError
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    assert found(report_on(root, CODE, checks=[needs_docs()])) == []
    assert found(report_on(root, CODE, checks=[needs_docs(match="closed/*")])) == MISSING


def test_the_listing_stops_when_time_is_up(root, listed, monkeypatch):
    write_files(root, {"a/x": "", "b/x": "", "c/a.md": ""})
    # Reading the second folder uses up the time.
    monkeypatch.setattr(inputs.time, "monotonic", lambda: 1000 * (len(listed) > 1))
    report = report_on(root, CODE, checks=[needs_docs()])
    assert codes(report) == [("repo.requireCompanion", Code.PROVIDER_FAILED)]
    assert listed == [".", "a"]


def test_a_faulty_glob_shows_before_the_rule_applies(root):
    report = report_on(root, {"other.py": ""}, checks=[needs_docs(match="!docs")])
    assert codes(report) == [("repo.requireCompanion", Code.PREDICATE_PARAMS)]
