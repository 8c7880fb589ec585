import os

import pytest
import rfc8785

from axiom_tui.engine.snapshot import SnapshotOptions, take_snapshot
from axiom_tui.model.digests import digest_of, sha256_hex
from axiom_tui.model.errors import Code
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.root_ignore import Ignore
from tests.support.documents import refusal
from tests.support.projects import write_files


def snapshot(root, **options):
    parsed = SnapshotOptions.from_wire(options, Code.INVALID_INPUT, "The input")
    return take_snapshot(Tree(root), parsed).to_wire()


def paths(root, **options):
    return [file["path"] for file in snapshot(root, **options)["body"]["files"]]


def test_a_snapshot_describes_files_and_links(root, tmp_path):
    write_files(tmp_path, {"project/run": "abc", "outside": "secret"})
    (root / "run").chmod(0o700)
    for name, target in {"in": "run", "loop": "loop", "out": "../outside", "up": "."}.items():
        (root / name).symlink_to(target)
    content = {"bytes": 3, "sha256": sha256_hex(b"abc"), "mode": "0755"}
    bare_link = {"bytes": 0, "mode": "0644", "kind": "symlink"}
    files = [
        {"path": "in", "kind": "symlink"} | content,
        {"path": "loop"} | bare_link,
        {"path": "out"} | bare_link,
        {"path": "run", "kind": "file"} | content,
        {"path": "up"} | bare_link,
    ]
    body = {"files": files, "truncated": False, "counts": {"files": 5, "bytes": 6}}
    assert snapshot(root) == {
        "apiVersion": "axiom.dev/v2",
        "kind": "RepoSnapshot",
        "root": {"kind": "relative"},
        "snapshotDigest": digest_of(rfc8785.dumps(body)),
        "body": body,
    }
    assert "sha256" not in snapshot(root, withContentDigest=False)["body"]["files"][0]


def test_paths_are_in_byte_order_and_some_are_skipped(root):
    listed = ["a.b", "a/b", "a0", "～", "😀"]
    write_files(root, dict.fromkeys([*listed, ".git/x", "a/.axiom/x", "nul", "b:/c", "\udcff"], ""))
    os.mkfifo(root / "pipe")
    assert paths(root) == listed


def test_the_root_gitignore_counts_without_its_negations(root):
    rules = "\ufeff*.log\r\n!keep.log\n# c\nout/\n/top\n[z-a]\n"
    kept = ["a/out", "a/top", "c"]
    ignored = ["a/b.log", "keep.log", "out/x", "top"]
    write_files(root, dict.fromkeys(kept + ignored, "") | {".gitignore": rules})
    assert paths(root) == [".gitignore", *kept]
    assert paths(root, respectGitignore=False) == sorted([".gitignore", *kept, *ignored])
    assert Ignore.of_root(Tree(root)).matches("out/deep/x", is_folder=False)


def test_globs_know_only_stars_and_question_marks(root):
    write_files(root, dict.fromkeys(["p/[id]/a.py", "p/[id]/b.md", "p/i/a.py"], ""))
    assert paths(root, include=["p/[id]/**"], exclude=["**/?.md"]) == ["p/[id]/a.py"]


@pytest.mark.parametrize(
    ("options", "count", "truncated"),
    [({"maxFiles": 3}, 3, False), ({"maxFiles": 2}, 2, True), ({"maxBytes": 3}, 1, True)],
)
def test_the_list_is_cut_at_the_first_file_over_a_limit(root, options, count, truncated):
    write_files(root, {"a": "1", "b": "123", "c": "1"})
    body = snapshot(root, **options)["body"]
    assert body["counts"]["files"] == count
    assert body["truncated"] == truncated


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"include": ["a/../../*"]}, Code.CONTAINMENT),
        ({"exclude": ["/a"]}, Code.CONTAINMENT),
        ({"include": [""]}, Code.INVALID_INPUT),
        ({"maxFiles": 50_001}, Code.INVALID_INPUT),
    ],
)
def test_options_that_are_refused(root, options, code):
    assert refusal(lambda: snapshot(root, **options)).code == code
