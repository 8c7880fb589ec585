import os
import subprocess
import sys

import pytest

from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.copies import path_of
from axiom_tui.store.fs.atomic import Batch, sync
from axiom_tui.store.store import Store, enclosing_root
from tests.support.faults import full_disk
from tests.support.projects import files_of, recorded_plans, write_files
from tests.support.writes import apply, rootless

CONTENT = b"a line\n" * 1000
SHA256 = sha256_hex(CONTENT)


@pytest.fixture
def outside(tmp_path):
    write_files(tmp_path, {"outside/file": "private"})
    return tmp_path / "outside"


def keep(store, content):
    with store.copies.keeping() as keep_copy:
        keep_copy(sha256_hex(content), content)


def code_of(action, *arguments):
    with pytest.raises(AxiomError) as raised:
        action(*arguments)
    return raised.value.code


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("read", ["link/file"]),
        ("version", ["link/file"]),
        ("entries", ["link"]),
        ("create", ["link/new", b""]),
        ("make_folder", ["link/new"]),
        ("remove", ["link/file"]),
        ("rename", ["own", "link/file"]),
        ("rename", ["link/file", "taken"]),
        ("link", ["link/file", "taken"]),
    ],
)
def test_no_operation_passes_through_a_linked_folder(tree, outside, operation, arguments):
    write_files(tree.root, {"own": "own"})
    (tree.root / "link").symlink_to(outside)
    assert code_of(getattr(tree, operation), *arguments) == Code.SYMLINK_IN_PATH
    assert os.listdir(outside) == ["file"]
    assert (outside / "file").read_text() == "private"


def test_only_regular_files_are_read(tree, outside):
    (tree.root / "link").symlink_to(outside / "file")
    (tree.root / "folder").mkdir()
    os.mkfifo(tree.root / "pipe")
    assert {code_of(tree.read, path) for path in ("link", "folder", "pipe")} == {Code.TARGET_TYPE}


def test_walking_and_removing_a_folder_follow_no_link(tree, outside):
    write_files(tree.root, {"folder/deep/file": "x"})
    (tree.root / "folder/link").symlink_to(outside)
    assert list(tree.files_under("folder")) == ["folder/deep/file"]
    tree.remove_all("folder")
    assert os.listdir(tree.root) == []
    assert os.listdir(outside) == ["file"]


@pytest.mark.parametrize(
    "folder", [layout.AXIOM, layout.REVIEW, layout.STAGING, layout.BACKUPS, layout.JOURNALS]
)
def test_a_linked_folder_of_the_store_takes_no_write(root, outside, folder):
    write_files(root, {"f": "old"})
    (root / folder).parent.mkdir(exist_ok=True)
    (root / folder).symlink_to(outside)
    assert apply(root, rootless(root, {"f": "new"})).error.code == Code.SYMLINK_IN_PATH
    assert os.listdir(outside) == ["file"]
    assert (root / "f").read_text() == "old"


def test_a_batch_that_fails_changes_nothing(tree):
    write_files(tree.root, {"d/f": "old"})
    with pytest.raises(OSError, match="No space"), Batch(tree) as batch:
        batch.put("d/f", b"new")
        full_disk()
    assert files_of(tree.root) == {"d/f": (b"old", 0o644)}


def test_a_batch_syncs_the_bytes_then_renames_then_syncs_the_folders(tree, monkeypatch):
    synced, file = [], tree.root / "d/f"
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd).st_ino, file.exists())))
    with Batch(tree) as batch:
        batch.put("d/f", b"new")
    inodes = [path.stat().st_ino for path in (file, tree.root, file.parent)]
    assert synced == list(zip(inodes, [False, True, True], strict=True))


@pytest.mark.parametrize("content", [b"", CONTENT], ids=len)
def test_a_copy_is_private_and_comes_back(store, content):
    keep(store, content)
    sha256 = sha256_hex(content)
    assert store.copies.hashes() == [sha256]
    assert store.copies.read(sha256) == content
    assert store.copies.hashes() == [sha256]
    packed, mode = files_of(store.data.root)[path_of(sha256)]
    assert mode == 0o600
    assert len(packed) < 100


@pytest.mark.parametrize("error", ["empty", "cut short", "another content"])
def test_a_corrupt_copy_is_never_returned_and_is_replaced(store, error):
    keep(store, CONTENT)
    keep(store, b"other")
    corrupt = {
        "empty": b"",
        "cut short": store.data.read(path_of(SHA256))[:-3],
        "another content": store.data.read(path_of(sha256_hex(b"other"))),
    }
    write_files(store.data.root, {path_of(SHA256): corrupt[error]})
    assert store.copies.read(SHA256) is None
    keep(store, CONTENT)
    assert store.copies.read(SHA256) == CONTENT


def test_documents_under_anothers_digest_are_refused(busy):
    store, plans = Store(busy), recorded_plans("busy")
    one, other = (plans[name]["manifestDigest"] for name in ("raise-tax", "second-note"))
    for folder in (layout.MANIFESTS, layout.JOURNALS):
        store.tree.rename(layout.document(folder, one), layout.document(folder, other))
    assert code_of(store.bundles.load, one) == Code.NOT_FOUND
    assert code_of(store.bundles.load, other) == Code.DIGEST_MISMATCH
    assert code_of(store.journals.load, other) == Code.JOURNAL_CORRUPT


def test_the_root_is_the_nearest_folder_with_a_store_or_a_repository(root):
    write_files(root, {".git/HEAD": "", "inner/.axiom/lock": "", "inner/src/f": "", "docs/f": ""})
    assert enclosing_root(root / "inner/src") == root / "inner"
    assert enclosing_root(root / "docs") == root
    assert code_of(Store, root / "docs/f") == Code.ROOT_NOT_DIR


def test_on_macos_a_sync_empties_the_drives_cache(tmp_path, monkeypatch):
    fcntl, requests = pytest.importorskip("fcntl"), []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, request: requests.append(request))
    with (tmp_path / "file").open("w") as file:
        sync(file.fileno())
    assert requests == [51]


AS_ON_WINDOWS = """
import os, sys
os.supports_dir_fd.clear()
link = os.link
os.link = lambda *names, src_dir_fd, dst_dir_fd: link(*names)  # takes no follow_symlinks
from axiom_tui import Gate, Write
for text in ("one", "two"):
    Gate(sys.argv[1]).edit(1, "Write", [Write("d/f", text)])
"""


def test_writes_work_where_links_cannot_be_refused_by_the_system(root):
    subprocess.run([sys.executable, "-c", AS_ON_WINDOWS, root], check=True)
    assert (root / "d/f").read_text() == "two"
