"""Laying out a project, sealing plans against it and reading their reports."""

import json

from axiom_tui.engine.checks.runner import run_checks
from axiom_tui.engine.compile.compiler import compile_plan
from axiom_tui.model.errors import Code
from axiom_tui.model.plan import Plan
from axiom_tui.model.wire import API_VERSION
from axiom_tui.store.store import Store
from tests.support.projects import RECORDED, write_files

# Joined here, so that secret scanners leave this repository alone.
AWS_KEY = "AKIA" + "Q7" * 8


def recorded_rows(name):
    return [json.loads(line) for line in (RECORDED / name).read_bytes().splitlines()]


def check(predicate, check_id=None, severity="error", **params):
    return {
        "id": check_id or predicate,
        "predicate": predicate,
        "params": params,
        "severity": severity,
    }


def profile_text(name, **fields):
    profile = {"apiVersion": API_VERSION, "kind": "Profile", "name": name, "checks": []}
    return json.dumps(profile | fields, indent=2)


def write_profile(root, name, **fields):
    write_files(root, {f".axiom/profiles/{name}.json": profile_text(name, **fields)})


def write_config(root, **fields):
    write_files(root, {".axiom/axiom.json": json.dumps(fields)})


def seal(root, files, storage="inline", **fields):
    """A bundle that gives each path its text, or deletes it where the text is None."""
    artifacts = [_artifact(root, path, text) for path, text in files.items()]
    document = {
        "apiVersion": API_VERSION,
        "kind": "Plan",
        "name": "change",
        "intent": "",
        "artifacts": artifacts,
    }
    plan = Plan.from_wire(document | fields, Code.INVALID_PLAN, "The plan")
    return compile_plan(plan, Store(root), storage).bundle


def report_on(root, files, floor=None, **fields):
    return run_checks(seal(root, files, **fields), Store(root), floor)


def found(report):
    return [(finding.id, finding.path) for finding in report.findings]


def codes(report):
    return [(finding.id, finding.facts.get("code")) for finding in report.findings]


def _artifact(root, path, text):
    if text is None:
        return {"path": path, "op": "delete"}
    op = "overwrite" if (root / path).exists() else "create"
    return {"path": path, "op": op, "source": {"type": "inline", "content": text}}
