import json

import pytest

from axiom_tui.model.bundle import Blob
from axiom_tui.model.digests import canonical_digest, digest_of
from axiom_tui.model.errors import Code
from axiom_tui.model.limits import MAX_BUNDLE_BLOB_BYTES
from axiom_tui.store.bundles import parse_bundle
from tests.support.documents import edited, recorded, refusal

BUNDLE = recorded("manifests")
MANIFEST = BUNDLE["manifest"]
BLOB = next(iter(BUNDLE["blobs"]))
OTHER = "0" * 64
CHECK = {"id": "c", "predicate": "path.deny", "params": {}, "severity": "error"}


def parsed(document):
    return parse_bundle(json.dumps(document).encode(), "The bundle")


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("manifestDigest", f"sha256:{OTHER}"),
        ("manifest.apiVersion", "axiom.codai.ro/v3"),
        ("manifest.name", "other"),
        ("manifest.profile", "permissive"),
        ("manifest.planDigest", f"sha256:{OTHER}"),
        ("manifest.counter", 0),
        ("manifest.checks", [CHECK]),
        ("manifest.toolchain.axiom", "4.0.0"),
        ("manifest.preImage", []),
        ("manifest.preImage.0.sha256", OTHER),
        ("manifest.artifacts.0.op", "create"),
        ("manifest.artifacts.0.mode", "0755"),
        ("manifest.artifacts.0.bytes", 1),
        ("manifest.artifacts.0.origin", "cas"),
        ("manifest.artifacts.0.digest", {"sha256": OTHER}),
        (f"blobs.{BLOB}.data", "tampered"),
        (f"blobs.sha256:{OTHER}", {"encoding": "utf8", "data": "smuggled"}),
        ("attestation.subject.0.digest.sha256", OTHER),
        ("attestation.subject", []),
    ],
    ids=lambda each: str(each)[:30],
)
def test_any_edit_after_sealing_is_found(place, value):
    assert refusal(parsed, edited(BUNDLE, place, value)).code == Code.DIGEST_MISMATCH


@pytest.mark.parametrize(
    ("key", "value", "code"),
    [
        ("artifacts", MANIFEST["artifacts"][::-1], Code.NOT_CANONICAL),
        ("artifacts", MANIFEST["artifacts"][:1] + MANIFEST["artifacts"], Code.NOT_CANONICAL),
        ("preImage", MANIFEST["preImage"][::-1], Code.NOT_CANONICAL),
        ("checks", [CHECK, CHECK], Code.NOT_CANONICAL),
        ("preImage", [{"path": "elsewhere", "sha256": "absent"}], Code.INVALID_MANIFEST),
        ("artifacts", [{"path": "f", "op": "create", "mode": "0644"}], Code.INVALID_MANIFEST),
    ],
)
def test_a_matching_digest_does_not_excuse_a_malformed_manifest(key, value, code):
    manifest = MANIFEST | {key: value}
    resealed = {"manifest": manifest, "manifestDigest": canonical_digest(manifest)}
    assert refusal(parsed, resealed).code == code


@pytest.mark.parametrize(("encoding", "data"), [("base64", "!"), ("utf8", "\ud800")], ids=ascii)
def test_a_blob_must_be_in_its_encoding(encoding, data):
    broken = edited(BUNDLE, f"blobs.{BLOB}", {"encoding": encoding, "data": data})
    assert refusal(parsed, broken).code == Code.INVALID_MANIFEST


def test_a_bundle_without_its_blobs_still_verifies():
    assert parsed(BUNDLE | {"blobs": {}}).manifest_digest == BUNDLE["manifestDigest"]


def test_the_limit_on_inline_blobs():
    content = b"x" * MAX_BUNDLE_BLOB_BYTES
    blobs = {digest_of(content): Blob.of(content).to_wire()}
    assert len(parsed(BUNDLE | {"blobs": blobs}).blobs) == 1
    too_many = BUNDLE | {"blobs": blobs | BUNDLE["blobs"]}
    assert refusal(parsed, too_many).code == Code.BUNDLE_TOO_LARGE


@pytest.mark.parametrize(
    ("content", "encoding"),
    [(b"", "utf8"), (b"\xef\xbb\xbfa\r\n", "utf8"), (b"a\0", "base64"), (b"\xe9", "base64")],
)
def test_a_blob_gives_back_its_bytes(content, encoding):
    blob = Blob.of(content)
    assert blob.encoding == encoding
    assert blob.content() == content
