"""The copy of a tree, and cutting it off from the real one."""

import errno
import os
import resource
import socket
import stat
import subprocess
import sys

import psutil
import pytest

from axiom_tui.model.errors import AxiomError
from axiom_tui.store.fs.tree import Tree
from axiom_tui.worktree import copy_folder
from axiom_tui.worktree.copy import copy_file, copy_tree
from axiom_tui.worktree.relocate import relocate
from tests.support.permissions import permissions_count
from tests.support.programs import git
from tests.support.projects import files_of, write_files


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy"


@pytest.fixture(params=["alone", "with other processes"])
def either_way(request, monkeypatch):
    if request.param != "alone":
        monkeypatch.setattr(copy_folder, "FILES_WITHOUT_HELP", 0)


def copied(root, copy, **options):
    return copy_tree(root, copy, True, lambda _: None, **options)


def described(root):
    found = {}
    for path in (root, *root.rglob("*")):
        status = path.lstat()
        content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        details = status.st_mode, status.st_mtime_ns, status.st_nlink, content
        found[path.relative_to(root)] = details
    return found


def test_it_makes_what_cp_makes(root, copy, tmp_path, either_way):
    odd_name = os.fsdecode(b"odd \xff\n")
    write_files(root, {"a": "a", "none": "", "shut/in/b": "b", odd_name: os.urandom(3_000_000)})
    (root / "empty").mkdir(0o710)
    (root / "a").chmod(0o4751)
    os.link(root / "a", root / "shut/twin")
    for name, target in {"near": "shut/../a", "far": root / "shut", "lost": "nowhere/"}.items():
        os.symlink(target, root / name)
    for path in ("shut/in/b", "shut/in", "shut"):
        (root / path).chmod(0o555)
    subprocess.run(["cp", "-a", root, tmp_path / "by-cp"], check=True)
    counts = []
    with permissions_count():
        copy_tree(root, copy, True, counts.append)
    assert described(copy) == described(tmp_path / "by-cp")
    assert counts == sorted(counts) and counts[-1] == 8
    assert not (copy / "a").samefile(root / "a")


@pytest.mark.parametrize("program", ["missing", "false"])
def test_other_processes_may_fail(root, copy, monkeypatch, program):
    monkeypatch.setattr(copy_folder, "FILES_WITHOUT_HELP", 1)
    monkeypatch.setattr(sys, "executable", program)
    write_files(root, {"a": "a", "b": "b", "c/d": "d"})
    copied(root, copy)
    assert described(copy) == described(root)


@pytest.mark.skipif(copy_folder.PROCESSES == 1, reason="one core gets no help")
def test_other_processes_share_the_work_and_end_when_it_is_stopped(root, copy, monkeypatch):
    monkeypatch.setattr(copy_folder, "FILES_WITHOUT_HELP", 0)
    monkeypatch.setattr(copy_folder, "copy_regular", lambda *_: pytest.fail("it was left to us"))
    write_files(root, {f"{number % 7}/{number}": "x" for number in range(250)})
    before = psutil.Process().children()

    def stop(count):
        if count:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        copy_tree(root, copy, True, stop)
    assert len(files_of(copy)) >= 100
    assert set(psutil.Process().children()) <= set(before)


def test_another_file_system_gets_the_same(root, copy, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(os, "copy_file_range", refuse, raising=False)
    write_files(root, {"large": os.urandom(2_500_000)})
    copied(root, copy)
    assert described(copy) == described(root)


def test_holes_take_no_room(root, copy):
    with open(root / "disk", "wb") as file:
        for megabyte in (3, 9):
            file.seek(megabyte << 20)
            file.write(b"data")
        file.truncate(16 << 20)
    copied(root, copy)
    assert files_of(copy) == files_of(root)
    assert (copy / "disk").stat().st_blocks <= (root / "disk").stat().st_blocks


def test_what_it_leaves_out(root, monkeypatch):
    kept = [".axiom/axiom.json", ".axiom/profiles/p.json", ".github/x", "lib/a", "lib/deep/b"]
    left_out = [".git/HEAD", "lib/.git", "lib/deep/.git/HEAD", ".axiom/cas/x", ".axiom/lock"]
    write_files(root, dict.fromkeys([*kept, *left_out, "tmp/other"], ""))
    os.mkfifo(root / "pipe")
    monkeypatch.chdir(root)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
    copy = root / "tmp/copy"
    assert copied(root, copy) == ["", "lib", "lib/deep"]
    assert sorted(os.listdir(copy)) == [".axiom", ".github", "lib"]
    assert list(files_of(copy, skip=())) == kept


def test_without_ignored_files_it_still_names_the_repositories(root, copy):
    write_files(root, {".gitignore": "built\n", "built/a": "", "lib/b": ""})
    for folder in (root, root / "lib", root / "built"):
        git(folder, "init")
    assert copy_tree(root, copy, False, lambda _: None) == ["", "lib"]
    assert list(files_of(copy, skip=())) == [".gitignore", "lib/b"]


def test_what_vanishes_meanwhile_is_passed_over(root, copy):
    write_files(root, {"a": "", "b": "", "c": "", "folder/d": ""})

    def clear(_):
        for path in files_of(root):
            (root / path).unlink()
        (root / "folder").rmdir()

    copy_tree(root, copy, True, clear)
    assert len(os.listdir(copy)) == 1


def test_what_cannot_be_read_is_reported_or_raised(root, copy, tmp_path):
    write_files(root, {"open": "", "secret": "", "volume/data": ""})
    for path in ("secret", "volume"):
        (root / path).chmod(0)
    unreadable = []
    with permissions_count():
        copied(root, copy, on_unreadable=unreadable.append)
        with pytest.raises(PermissionError, match="secret"):
            copied(root, tmp_path / "strict")
    assert (unreadable, os.listdir(copy)) == (["secret", "volume"], ["open"])


def test_a_write_that_fails_raises_and_replaces_nothing(root, copy, tmp_path, either_way):
    write_files(root, {"large": b"x" * 20_000_000})
    write_files(copy, {"large": "old"})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000, limits[1]))
    try:
        with pytest.raises(OSError, match="large"):
            copied(root, tmp_path / "other", on_unreadable=pytest.fail)
        with pytest.raises(OSError, match="large"):
            copy_file(Tree(root), Tree(copy), "large")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert files_of(copy) == {"large": (b"old", 0o644)}


def test_one_file_or_link_is_replaced_with_its_mode_and_time(root, copy, tmp_path):
    write_files(root, {"shut/new/run": "new", "was-a-link": "new"})
    (root / "shut/new/run").chmod(0o750)
    (root / "link").symlink_to("nowhere")
    write_files(tmp_path, {"outside": "old", "copy/link": "old"})
    (copy / "was-a-link").symlink_to(tmp_path / "outside")
    (copy / "shut").mkdir(0o555)
    for path in ("shut/new/run", "was-a-link", "link"):
        with permissions_count():
            copy_file(Tree(root), Tree(copy), path)
        key = (root / path).relative_to(root)
        assert described(copy)[key] == described(root)[key]
    assert (tmp_path / "outside").read_text() == "old"
    assert stat.S_IMODE((copy / "shut").stat().st_mode) == 0o555


def test_no_file_is_written_through_a_link_to_a_folder(root, copy):
    write_files(root, {"src/deep/a": "a"})
    copy.mkdir()
    (copy / "src").symlink_to(root / "src")
    before = described(root)
    with pytest.raises(AxiomError, match="symbolic link"):
        copy_file(Tree(root), Tree(copy), "src/deep/a")
    assert described(root) == before


@pytest.mark.parametrize("place", ["copy", "project/tmp/copy", "data{root}"])
def test_relocating_leads_all_into_the_copy_and_only_once(root, tmp_path, place):
    copy = tmp_path / place.format(root=root)
    copy.parent.mkdir(parents=True, exist_ok=True)
    script = "#!{0}/env/bin/python\n{1}-old /srv{1}\n"
    write_files(root, {"a": "", "env/pyvenv.cfg": "", "env/bin/pip": script.format(root, root)})
    write_files(root, {"env/bin/binary": f"\0{root}", "bin/tool": str(root)})
    (tmp_path / "alias").symlink_to(root)
    links = {"absolute": root / "a", "aliased": tmp_path / "alias/a", "env/bin/near": "../../a"}
    for name, target in {**links, "out": "../outside", "system": "/usr/bin/env"}.items():
        (root / name).symlink_to(target)
    (root / "env/bin").chmod(0o555)
    copied(root, copy)
    with permissions_count():
        assert relocate(root, copy, "env/bin") == ["env/bin/pip"]
    assert relocate(root, copy) == ["absolute", "aliased", "out"]
    assert relocate(root, copy) == []
    assert {(copy / name).resolve() for name in links} == {copy / "a"}
    assert (copy / "out").readlink() == tmp_path / "outside"
    assert (copy / "env/bin/pip").read_text() == script.format(copy, root)
