import json
import os
import re
import shutil

import pytest

from axiom_tui.model.digests import digest_of, hex_of, sha256_hex
from axiom_tui.model.errors import Code
from axiom_tui.model.limits import MAX_FILE_BYTES
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from tests.support.projects import applied, data_dir, files_of, sealed, write_files
from tests.support.writes import (
    NEW,
    OLD,
    apply,
    chain_states,
    copies,
    damage,
    document,
    loose_ends,
    opened,
    rootless,
    sample,
    state,
    take_back,
    write_context,
)


def refusal(root, bundle, **options):
    """The code with which an apply is refused, given that it left no trace."""
    before = files_of(root)
    result = apply(root, bundle, **options)
    assert result.status == "failed"
    assert result.files == []
    assert files_of(root) == before
    assert chain_states(root) == []
    return result.error.code


def test_the_exact_bytes_land(root):
    files = {
        "empty": b"",
        "crlf": b"a\r\nb\r\n",
        "bom": b"\xef\xbb\xbfno final newline",
        "app/[slug]/名前.bin": bytes(range(256)),
        "from-the-cas": b"large " * 60_000,
    }
    applied(root, "bytes", files)
    assert files_of(root) == {path: (content, 0o644) for path, content in files.items()}
    assert {(root / path).stat().st_nlink for path in files} == {1}


@pytest.mark.parametrize(
    ("before", "executable", "after"),
    [
        (0o600, False, 0o600),
        (0o600, True, 0o700),
        (0o640, True, 0o750),
        (0o755, False, 0o644),
        (0o700, True, 0o700),
        (0o444, False, 0o444),
        (0o4755, True, 0o755),
    ],
    ids=oct,
)
def test_only_the_executable_bit_follows_the_plan(root, before, executable, after):
    write_files(root, {"file": "old"})
    (root / "file").chmod(before)
    bundle = applied(root, "mode", {"file": "new"}, executable=["file"] if executable else [])
    assert files_of(root) == {"file": (b"new", after)}
    take_back(root, bundle.manifest_digest)
    assert files_of(root) == {"file": (b"old", before)}


def test_a_change_of_mode_alone_lands_and_is_taken_back(root):
    write_files(root, {"tool": "same"})
    bundle = applied(root, "mode", {"tool": "same"}, executable=["tool"])
    assert files_of(root) == {"tool": (b"same", 0o755)}
    take_back(root, bundle.manifest_digest)
    assert files_of(root) == {"tool": (b"same", 0o644)}


def test_the_journal_has_the_shape_of_axiom_3(root):
    bundle = sample(root)
    apply(root, bundle)
    digest = bundle.manifest_digest
    backups = f".axiom/backup/{hex_of(digest)}"
    journal = document(root, layout.JOURNALS, digest)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", journal.pop("startedAt"))
    steps = journal.pop("steps")
    assert journal == {"manifestDigest": digest, "phase": "committed", "pid": os.getpid()}
    assert [step.pop("done") for step in steps] == [True, True, True]
    assert steps == [
        {
            "path": "a.txt",
            "op": "overwrite",
            "backup": f"{backups}/a.txt",
            "preImage": sha256_hex(b"old a\n"),
            "postImage": sha256_hex(b"new a\n"),
        },
        {
            "path": "b.txt",
            "op": "delete",
            "backup": f"{backups}/b.txt",
            "preImage": sha256_hex(b"old b\n"),
        },
        {
            "path": "c/run",
            "op": "create",
            "preImage": "absent",
            "postImage": sha256_hex(b"new c\n"),
        },
    ]
    assert files_of(root / backups) == {path: OLD[path] for path in ("a.txt", "b.txt")}
    assert files_of(root) == NEW
    assert loose_ends(root) == []
    assert not (root / layout.LOCK).exists()


def test_chain_lines_are_compact_ordered_and_linked(root):
    bundle = sample(root)
    apply(root, bundle)
    digest = bundle.manifest_digest
    take_back(root, digest)
    *lines, rest = (root / layout.CHAIN).read_bytes().split(b"\n")
    expected = [(1, "committed", "sha256:" + "0" * 64), (2, "rolled-back", digest_of(lines[0]))]
    assert rest == b""
    for line, (seq, ending, previous) in zip(lines, expected, strict=True):
        assert line.decode() == (
            f'{{"seq":{seq},"manifestDigest":"{digest}","state":"{ending}",'
            f'"at":"{json.loads(line)["at"]}","prev":"{previous}","files":3}}'
        )


def test_the_marker_is_the_result(root):
    write_files(root, {"there": "x"})
    bundle = sealed(root, "marker", {"missing": None, "new": "n", "there": None})
    result, digest = apply(root, bundle), bundle.manifest_digest
    written = {"status": "written", "digest": {"sha256": sha256_hex(b"n")}}
    assert document(root, layout.APPLIED, digest) == result.to_wire()
    assert result.to_wire() == {
        "apiVersion": "axiom.dev/v2",
        "kind": "ApplyResult",
        "manifestDigest": digest,
        "mode": "fs",
        "status": "applied",
        "root": str(root.resolve()),
        "files": [
            {"path": "missing", "op": "delete", "status": "skipped"},
            {"path": "new", "op": "create"} | written,
            {"path": "there", "op": "delete", "status": "deleted"},
        ],
        "journal": str(root.resolve() / layout.document(layout.JOURNALS, digest)),
    }


def test_only_the_confirmed_digest_is_written(root):
    older, newer = sealed(root, "older", {"f": "older"}), sealed(root, "newer", {"f": "newer"})
    with Project(root) as project:
        for answer in (None, "", "y", newer.manifest_digest, older.manifest_digest[:-1]):
            result = approve(project, older, answer, write_context())
            assert result.error.code == Code.CONFIRM_DIGEST_MISMATCH
    assert files_of(root) == {}
    apply(root, older)
    assert apply(root, newer).error.code == Code.PREIMAGE_CHANGED
    assert files_of(root) == {"f": (b"older", 0o644)}


def test_a_second_apply_is_a_noop_and_never_overwrites_an_edit(root):
    bundle = sample(root)
    apply(root, bundle)
    assert apply(root, bundle).status == "noop"
    (root / "a.txt").write_text("mine")
    assert apply(root, bundle).error.code == Code.PREIMAGE_CHANGED
    assert (root / "a.txt").read_text() == "mine"
    assert chain_states(root) == ["committed"]


def test_a_digest_that_recurs_is_applied_and_taken_back_again(root):
    write_files(root, {"switch": "off"})
    first = applied(root, "on", {"switch": "on"})
    applied(root, "off", {"switch": "off"})
    assert applied(root, "on", {"switch": "on"}) == first
    take_back(root, first.manifest_digest)
    assert (root / "switch").read_text() == "off"
    assert chain_states(root) == ["committed"] * 3 + ["rolled-back"]
    assert damage(root) == []


def test_approval_binds_the_tree_that_was_shown_even_without_a_pre_image(root):
    write_files(root, {"f": "shown"})
    bundle = rootless(root, {"f": "new"})
    with opened(root) as store:
        shown = {"f": store.tree.version("f")}
    write_files(root, {"f": "edited since"})
    assert refusal(root, bundle, shown=shown) == Code.PREIMAGE_CHANGED


@pytest.mark.parametrize(
    ("paths", "code"),
    [
        ([".git/hooks/pre-commit"], Code.PATH_RESERVED_DIR),
        (["sub/.GIT/config"], Code.PATH_RESERVED_DIR),
        (["sub/.Axiom/lock"], Code.PATH_RESERVED_DIR),
        (["deep/er/.AXIOM/review/review.db"], Code.PATH_RESERVED_DIR),
        (["a\u2028b"], Code.PATH_INVALID_CHAR),
        (["readme", "README"], Code.PATH_CASE_COLLISION),
        (["p", "p/q"], Code.TARGET_TYPE),
        (["caf\u00e9/menu"], Code.PATH_CASE_COLLISION),
        (["file/below"], Code.TARGET_TYPE),
        (["folder"], Code.TARGET_TYPE),
        (["link-to-file"], Code.TARGET_TYPE),
        (["link-to-folder/new"], Code.SYMLINK_IN_PATH),
    ],
)
def test_paths_that_are_never_written(root, paths, code):
    write_files(root, {"file": "x", "folder/inner": "x", "cafe\u0301/other": "x"})
    (root / "link-to-file").symlink_to("file")
    (root / "link-to-folder").symlink_to("folder")
    assert refusal(root, sealed(root, "bad", dict.fromkeys(paths, "new"))) == code


def test_a_create_never_replaces_a_file(root):
    bundle = rootless(root, {"f": "new"})
    write_files(root, {"f": "mine"})
    assert refusal(root, bundle) == Code.EXISTS


def test_missing_or_corrupt_content_means_no(root):
    content = b"large " * 60_000
    bundle = sealed(root, "cas", {"f": content})
    blob = root / layout.cas(sha256_hex(content))
    blob.write_bytes(content + b"!")
    assert refusal(root, bundle) == Code.DIGEST_MISMATCH
    blob.unlink()
    shutil.rmtree(data_dir(root) / layout.COPIES)
    assert refusal(root, bundle) == Code.BLOB_MISSING


def test_a_check_that_cannot_run_means_no(root):
    check = {"id": "mine", "predicate": "no.such", "params": {}, "severity": "info"}
    assert refusal(root, sealed(root, "p", {"f": "x"}, checks=[check])) == Code.CHECKS_FAILED


def test_a_file_too_large_to_copy_is_not_replaced(root):
    write_files(root, {"huge": ""})
    os.truncate(root / "huge", MAX_FILE_BYTES + 1)
    assert apply(root, rootless(root, {"huge": None})).error.code == Code.BLOB_TOO_LARGE
    assert (root / "huge").stat().st_size == MAX_FILE_BYTES + 1


def test_applies_go_on_past_a_broken_chain_without_extending_it(root):
    write_files(root, {layout.CHAIN: "not a chain\n"})
    bundle = sample(root)
    apply(root, bundle)
    assert files_of(root) == NEW
    assert state(root, bundle.manifest_digest) == "applied"
    assert (root / layout.CHAIN).read_text() == "not a chain\n"
    assert copies(root) == {b"old a\n", b"old b\n", b"new a\n", b"new c\n"}
