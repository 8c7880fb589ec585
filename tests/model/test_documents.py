import json

import pytest

from axiom_tui.model.bundle import Bundle
from axiom_tui.model.digests import canonical_digest, digest_of, fingerprint
from axiom_tui.model.errors import Code
from axiom_tui.model.journal import ApplyResult, Journal
from axiom_tui.model.json_text import parse_json
from axiom_tui.model.limits import MAX_ARTIFACTS, MAX_JSON_DEPTH
from axiom_tui.model.plan import Plan
from axiom_tui.model.report import CheckReport
from tests.support.documents import STORE, edited, recorded, refusal

KINDS = {"manifests": Bundle, "journal": Journal, "applied": ApplyResult, "reports": CheckReport}
PLAN = {
    "apiVersion": "axiom.dev/v2",
    "kind": "Plan",
    "name": "plan",
    "intent": "",
    "artifacts": [{"path": "f", "op": "delete"}],
}
CHECK = {"id": "c", "predicate": "path.deny", "params": {}}


def plan(**fields):
    return Plan.from_json(json.dumps(PLAN | fields), Code.INVALID_PLAN, "The plan")


def nested(levels):
    return json.loads('{"a":' * levels + "1" + "}" * levels)


@pytest.mark.parametrize("folder", KINDS)
def test_axioms_documents_come_back_unchanged(folder):
    files = list((STORE / folder).glob("*.json"))
    assert files
    for file in files:
        document = KINDS[folder].from_json(file.read_bytes(), Code.INVALID_INPUT, "It")
        assert json.loads(document.to_json()) == json.loads(file.read_bytes())


@pytest.mark.parametrize(
    ("folder", "place", "value"),
    [
        ("manifests", "extra", 1),
        ("manifests", "manifest.extra", 1),
        ("manifests", "manifest.artifacts.0.extra", 1),
        ("manifests", "manifest.toolchain.extra", 1),
        ("manifests", "manifest.pre_image", []),
        ("manifests", "manifest.preImage", None),
        ("manifests", "manifest.apiVersion", "axiom.dev/v1"),
        ("manifests", "manifest.name", "name\n"),
        ("manifests", "manifest.counter", True),
        ("manifests", "manifest.counter", 2**53),
        ("manifests", "manifest.artifacts.0.bytes", "3"),
        ("manifests", "manifest.artifacts.0.mode", "0600"),
        ("manifests", "manifest.artifacts.0.path", "../up"),
        ("manifests", "manifest.artifacts.0.path", "\ud800"),
        ("manifests", "manifestDigest", "sha256:" + "A" * 64),
        ("journal", "steps.0.extra", 1),
        ("journal", "steps.0.backup", None),
        ("journal", "steps.0.done", 1),
        ("journal", "pid", 0),
        ("journal", "startedAt", "2026-01-31T09:00:00.000+00:00"),
        ("journal", "startedAt", "2026-02-31T09:00:00.000Z"),
        ("applied", "files.0.extra", 1),
        ("applied", "error", {"code": "ERR_MADE_UP", "message": ""}),
        ("reports", "providers.0.extra", 1),
        ("reports", "verdict", "maybe"),
    ],
    ids=ascii,
)
def test_documents_are_strict_and_the_fault_is_located(folder, place, value):
    text = json.dumps(edited(recorded(folder), place, value))
    error = refusal(KINDS[folder].from_json, text, Code.INVALID_INPUT, "It")
    assert error.code == Code.INVALID_INPUT
    assert error.details["issues"][0]["path"].startswith(place)


def test_a_failed_result_needs_its_error():
    failed = edited(recorded("applied"), "status", "failed")
    error = refusal(ApplyResult.from_wire, failed, Code.INVALID_INPUT, "It")
    assert "needs an error" in error.message


@pytest.mark.parametrize(
    "fields",
    [
        {"intent": "x" * 2001},
        {"intent": "\ud800"},
        {"profile": "\ud800"},
        {"\ud800": 1},
        {"metadata": {"\ud800": 1}},
        {"checks": [CHECK, CHECK]},
        {"checks": [{"id": "c", "predicate": "path.deny"}]},
        {"capabilities": ["root"]},
        {"counter": -1},
    ],
    ids=lambda fields: ascii(fields)[:30],
)
def test_plans_that_are_refused(fields):
    assert refusal(lambda: plan(**fields)).code == Code.INVALID_PLAN


def test_a_schema_hint_and_proto_keys_are_dropped():
    assert plan(**{"$schema": "x"}, metadata={"__proto__": 1, "a": 2}) == plan(metadata={"a": 2})


def test_the_limit_on_files_is_named():
    artifacts = [{"path": f"f{number}", "op": "delete"} for number in range(MAX_ARTIFACTS + 1)]
    assert len(plan(artifacts=artifacts[1:]).artifacts) == MAX_ARTIFACTS
    assert "2000" in refusal(lambda: plan(artifacts=artifacts)).message


def test_depth_is_taken_up_to_the_limit():
    deepest = nested(MAX_JSON_DEPTH - 1)
    assert json.loads(plan(metadata=deepest).to_json())["metadata"] == deepest
    assert "256 levels" in refusal(lambda: plan(metadata={"a": deepest})).message
    assert "256 levels" in refusal(parse_json, "[" * 100_000, Code.INVALID_PLAN, "It").message


@pytest.mark.parametrize("data", [b"", b"{", b"NaN", b"1e999", b'"\xff"', b"9" * 5000], ids=len)
def test_what_is_not_json_is_refused(data):
    assert refusal(parse_json, data, Code.INVALID_PLAN, "It").code == Code.INVALID_PLAN


def test_a_syntax_error_gives_its_line_and_column():
    error = refusal(parse_json, '{\n  "a": ,\n}', Code.INVALID_PLAN, "It")
    assert error.details == {"line": 2, "column": 8}


def test_a_refusal_does_not_echo_the_value():
    assert "hunter2" not in str(refusal(lambda: plan(counter="hunter2")).to_wire())


def test_numbers_and_keys_hash_as_in_javascript():
    value = parse_json('{"～": [1.0, -0.0, 1e21, 9007199254740993], "😀": 0}', Code.USAGE, "It")
    canonical = '{"😀":0,"～":[1,0,1e+21,9007199254740992]}'
    assert canonical_digest(value) == digest_of(canonical.encode())


def test_the_boundaries_of_a_fingerprints_parts_count():
    assert fingerprint("ab", "c") != fingerprint("a", "bc")
