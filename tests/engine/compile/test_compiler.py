import base64
import json
import os

import pytest

from axiom_tui.engine.compile.compiler import compile_plan
from axiom_tui.engine.compile.sealed_plan import verified_intent
from axiom_tui.model.digests import digest_of, sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_BASE64_BYTES, MAX_FILE_BYTES, MAX_INLINE_BYTES, MIB
from axiom_tui.model.plan import Plan
from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.store import layout
from axiom_tui.store.store import Store
from tests.support.projects import CHECKOUT, RECORDED, plan_document, sealed, write_files
from tests.support.writes import opened

ROWS = [json.loads(line) for line in (RECORDED / "compile.jsonl").read_bytes().splitlines()]
GOLDEN = CHECKOUT.parent / "shared" / "axiom" / "golden"
VECTORS = sorted(path.name.removesuffix(".plan.json") for path in GOLDEN.glob("*.plan.json"))


def compiled(document, root=None, storage="inline"):
    plan = Plan.from_wire(document, Code.INVALID_PLAN, "The plan")
    return compile_plan(plan, Store(root) if root else None, storage)


def refusal(document, root=None):
    with pytest.raises(AxiomError) as raised:
        compiled(document, root)
    return raised.value.code


def with_sources(root, *sources):
    artifacts = [{"path": f"f{index}", "source": each} for index, each in enumerate(sources)]
    return plan_document(root, "plan", {}, artifacts=artifacts)


def inline(content, encoding="utf8"):
    return {"type": "inline", "content": content, "encoding": encoding}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["plan"]["name"])
def test_axioms_recorded_answers(root, row):
    write_files(root, row["tree"])
    plan, expect = row["plan"], row["expect"]
    if "error" in expect:
        assert refusal(plan, root) == expect["error"]
    else:
        result = compiled(plan, root)
        result.bundle.verify()
        wire = result.bundle.to_wire()
        assert {key: wire[key] for key in expect} == expect
        assert verified_intent(result.sealed_plan, result.bundle.manifest) == plan["intent"]


@pytest.mark.skipif(not GOLDEN.is_dir(), reason="AXIOM's digest vectors are not here")
@pytest.mark.parametrize("name", VECTORS)
def test_axioms_digest_vectors(name):
    expected = json.loads((GOLDEN / f"{name}.expected.json").read_bytes())
    document = json.loads((GOLDEN / f"{name}.plan.json").read_bytes())
    tree = GOLDEN / f"{name}.preimage"
    bundle = compiled(document, tree if tree.is_dir() else None).bundle
    hashes = {artifact.path: artifact.sha256 for artifact in bundle.manifest.artifacts}
    assert hashes == {each["path"]: each.get("sha256") for each in expected["artifacts"]}
    assert bundle.manifest_digest == expected["manifestDigest"]
    assert bundle.manifest.plan_digest == expected["planDigest"]


def test_cas_storage_moves_the_content_and_keeps_the_digest(root):
    document = plan_document(root, "plan", {"f": "content"})
    stored = compiled(document, root, "cas")
    assert stored.bundle.blobs == {}
    assert stored.outside == [b"content"]
    assert stored.bundle.manifest_digest == compiled(document, root).bundle.manifest_digest
    assert list(root.iterdir()) == []


def test_folders_and_links_are_recorded_as_absent(root):
    write_files(root, {"folder/file": "x"})
    (root / "link").symlink_to("folder/file")
    bundle = compiled(plan_document(root, "plan", {"folder": "x", "link": "x"}), root).bundle
    assert bundle.manifest.base == {"folder": "absent", "link": "absent"}


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (inline("x" * (MAX_INLINE_BYTES + 1)), Code.INVALID_PLAN),
        (inline("é" * (MAX_INLINE_BYTES // 2 + 1)), Code.BLOB_TOO_LARGE),
        (inline("\ud800"), Code.INVALID_PLAN),
        (inline("YQ", "base64"), Code.INVALID_PLAN),
        (inline("-_-_", "base64"), Code.INVALID_PLAN),
        ({"type": "ref", "uri": "file:///none", "digest": digest_of(b"")}, Code.REF_OFFLINE),
        ({"type": "template", "emitter": "web", "template": "page"}, Code.EMITTER_UNKNOWN),
    ],
)
def test_sources_that_are_refused(root, source, code):
    assert refusal(with_sources(root, source), root) == code


def test_inline_content_is_taken_up_to_each_limit(root):
    encoded = base64.b64encode(bytes(MAX_BASE64_BYTES)).decode()
    assert len(compiled(with_sources(root, inline(encoded, "base64"))).bundle.blobs) == 1
    full = [inline(letter * MAX_INLINE_BYTES) for letter in "abcdefghijklmnop"]
    assert len(compiled(with_sources(root, *full, full[0])).bundle.blobs) == 16
    assert refusal(with_sources(root, *full, inline("!"))) == Code.BUNDLE_TOO_LARGE


def test_the_limits_on_a_plan_and_on_a_file(root):
    content = bytes(MIB)
    source, blob = {"type": "cas", "digest": digest_of(content)}, layout.cas(sha256_hex(content))
    write_files(root, {blob: content})
    assert refusal(with_sources(root, *[source] * 64, inline("!")), root) == Code.BUNDLE_TOO_LARGE
    os.truncate(root / blob, MAX_FILE_BYTES + 1)
    assert refusal(with_sources(root, source), root) == Code.BLOB_TOO_LARGE


@pytest.mark.parametrize(
    "change",
    [{"name": "other"}, {"profile": "permissive"}, {"counter": 1}, {"artifacts": []}],
    ids=lambda change: next(iter(change)),
)
def test_a_manifest_cannot_borrow_another_plans_intent(root, change):
    honest = compiled(plan_document(root, "plan", {"f": "x"}))
    assert verified_intent(honest.sealed_plan, honest.bundle.manifest) == "Make a change."
    forged = honest.bundle.manifest.model_copy(update=change)
    assert verified_intent(honest.sealed_plan, forged) is None


@pytest.mark.parametrize("stored", ["replace(plan, 'Honest', 'Forged')", "'{'", "'[]'", "'{}'"])
def test_an_intent_edited_in_the_database_is_not_shown(root, stored):
    digest = sealed(root, "plan", {"f": "x"}, intent="Honest").manifest_digest
    with opened(root) as store:
        assert preview_of(store, plan_state_of(store, digest)).intent == "Honest"
        store.database.query(f"UPDATE plans SET plan = {stored}")
        assert preview_of(store, plan_state_of(store, digest)).intent is None
