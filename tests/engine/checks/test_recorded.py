"""Our reports against those of AXIOM's own engine."""

import json
import shutil

import pytest

from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.store.bundles import parse_bundle
from axiom_tui.store.store import Store
from tests.support.checks import recorded_rows
from tests.support.projects import RECORDED, write_files

REPORTS = [
    pytest.param(row, id=f"line-{number}")
    for number, row in enumerate(recorded_rows("checks.jsonl"), 1)
]


def report_for(row, root):
    write_files(root, row["tree"])
    bundle = parse_bundle(json.dumps(row["bundle"]).encode(), "The bundle")
    return run_checks(bundle, Store(root), row["profile"])


def as_recorded(finding):
    fields = {
        "id": finding.id,
        "severity": finding.severity,
        "path": finding.path,
        "code": finding.facts.get("code"),
    }
    return {key: value for key, value in fields.items() if value is not None}


@pytest.mark.parametrize("row", recorded_rows("globs.jsonl"), ids=lambda row: row["glob"])
def test_a_glob_matches_the_same_paths(row):
    globs = GlobSet([row["glob"]], ignore_case=False)
    assert list(filter(globs.matches, row["of"])) == row["matches"]


@pytest.mark.parametrize("row", REPORTS)
def test_the_report_is_the_same(row, root):
    report = report_for(row, root)
    assert row["expect"] == {
        "verdict": report.verdict,
        "preImage": report.pre_image,
        "factsDigest": report.facts_digest,
        "findings": [as_recorded(finding) for finding in report.findings],
    }


def test_waiting_plans_keep_the_verdict_they_were_sealed_with(tmp_path):
    store = Store(shutil.copytree(RECORDED / "roots/busy", tmp_path / "busy"))
    plans = json.loads((RECORDED / "roots/busy.json").read_bytes())
    waiting = [plan for plan in plans if plan["state"] == "pending"]
    verdicts = [
        run_checks(store.bundles.load(plan["manifestDigest"]), store).verdict for plan in waiting
    ]
    assert verdicts == [plan["verdictWhenSealed"] for plan in waiting]
    assert {"pass", "fail"} <= set(verdicts)
