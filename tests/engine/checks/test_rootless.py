"""Checking a bundle with no project at hand."""

import pytest

from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.model.errors import AxiomError, Code
from tests.support.checks import AWS_KEY, check, codes, report_on, seal, write_profile

HARMLESS = {"notes.txt": "hello\n"}


def test_the_base_is_unverified(root):
    report = run_checks(seal(root, HARMLESS), None, "permissive")
    assert report.verdict == "pass"
    assert report.pre_image == "unverified"


def test_the_default_profile_runs_all_but_its_repository_check(root):
    files = {"app.py": AWS_KEY}
    report = run_checks(seal(root, files, profile="permissive"), None)
    assert report.verdict == "error"
    assert codes(report) == [
        ("content.noSecrets.awsKey", None),
        ("repo.noOverwriteOf", Code.FACT_DISABLED),
    ]
    assert report.facts_digest == report_on(root, files, profile="permissive").facts_digest


@pytest.mark.parametrize("predicate", ["repo.requireCompanion", "repo.requireReference"])
def test_a_repository_check_cannot_run_even_if_it_would_read_nothing(predicate, root):
    bundle = seal(root, HARMLESS, checks=[check(predicate, "mine", "info", rules=[])])
    assert codes(run_checks(bundle, None, "permissive")) == [("mine", Code.FACT_DISABLED)]


def test_content_outside_the_bundle_is_an_error(root):
    report = run_checks(seal(root, HARMLESS, storage="cas"), None, "permissive")
    assert codes(report) == [("manifest.sizes.unreadable", Code.BLOB_MISSING)]


def test_the_working_folder_is_not_taken_for_the_root(root, monkeypatch):
    write_profile(root, "team")
    monkeypatch.chdir(root)
    with pytest.raises(AxiomError, match="give the root") as raised:
        run_checks(seal(root, HARMLESS), None, "team")
    assert raised.value.code == Code.INVALID_PROFILE
