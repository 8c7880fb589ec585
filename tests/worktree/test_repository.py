"""The repository that a copy gets."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from axiom_tui.worktree.mirror.config import PUSH_REFUSAL, install_push_refusal
from tests.support.programs import git
from tests.support.projects import everything_in, files_of, write_files
from tests.worktree.checkouts import commit, mirror, start, stash, subjects

QUESTIONS = (
    ("status", "--short", "--branch"),
    ("diff", "HEAD"),
    ("log", "--all", "--format=%H %D %s"),
    ("stash", "list", "--date=iso"),
    ("ls-files", "-t", "--stage"),
)


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy"


def answers(folder):
    return [git(folder, *question) for question in QUESTIONS]


def complaint(folder, *arguments):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        git(folder, *arguments)
    return failure.value.stderr.decode()


def plain(real):
    return start(real / "main")


def sha256(real):
    return start(real / "main", "--object-format=sha256")


def reftable(real):
    try:
        return start(real / "main", "--ref-format=reftable")
    except subprocess.CalledProcessError:
        pytest.skip("this git cannot make a reftable repository")


def packed_and_detached(real):
    main = plain(real)
    git(main, "gc")
    git(main, "update-index", "--split-index")
    git(main, "checkout", "--detach")
    return main


def sparse_worktree(real):
    git(plain(real), "worktree", "add", "../linked")
    git(real / "linked", "sparse-checkout", "set", "--sparse-index", "src")
    return real / "linked"


def shallow_clone(real):
    commit(plain(real), "Second")
    git(real, "clone", "--depth=1", (real / "main").as_uri(), "clone")
    return real / "clone"


def submodule(real):
    main, library = plain(real), start(real / "library")
    git(main, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "lib")
    return main / "lib"


@pytest.mark.parametrize(
    "make",
    [plain, sha256, reftable, packed_and_detached, sparse_worktree, shallow_clone, submodule],
)
def test_git_works_in_the_copy_alone_and_the_real_one_is_untouched(root, copy, make):
    source = make(root)
    git(source, "tag", "-am", "First", "v1")
    stash(source, "older")
    stash(source, "newer")
    write_files(source, {"src/staged": "staged"})
    git(source, "add", "src")
    write_files(source, {"src/a": "changed", "src/untracked": ""})
    expected, before = answers(source), everything_in(root)
    mirror(source, copy)
    assert all(file.stat().st_nlink == 1 for file in copy.rglob("*") if file.is_file())
    hidden = root.rename(root.with_name("hidden"))
    assert answers(copy) == expected
    hidden.rename(root)
    git(copy, "stash")
    git(copy, "stash", "pop", "stash@{2}")
    commit(copy, "Mine", {"src/mine": ""})
    git(copy, "gc", "--prune=now")
    assert everything_in(root) == before
    shutil.rmtree(root)
    git(copy, "fsck")
    assert git(copy, "show", "HEAD:src/a") == "older"


def test_a_submodule_becomes_an_embedded_repository(root, copy):
    main = submodule(root).parent
    commit(main, "Add the library")
    expected = git(main, "submodule", "status")
    mirror(main, copy)
    shutil.rmtree(root)
    assert (git(copy, "status", "--short"), git(copy, "submodule", "status")) == ("", expected)
    commit(copy / "lib", "Mine")
    assert git(copy, "status", "--short") == "M lib"
    assert not (copy / ".git/modules").exists()


def test_a_repository_without_commits(root, copy):
    git(root, "init", "-b", "trunk")
    mirror(root, copy)
    commit(copy, "First")
    assert subjects(copy, "trunk") == ["First"]


def test_no_repository(root, copy, tmp_path):
    assert mirror(root, copy) is None
    write_files(start(root), {"untracked/a": "", "docs/.git": "gitdir: /gone"})
    (root / "src/.git").mkdir()
    assert mirror(root / "untracked", tmp_path / "part") is None
    mirror(root, tmp_path / "whole")
    assert list((tmp_path / "whole").rglob(".git")) == [tmp_path / "whole/.git"]


def test_what_comes_along_and_what_does_not(root, copy):
    folder = start(root) / ".git"
    kept = ["info/exclude", "lfs/objects/ab/cd/abcd", "git-crypt/keys/default", "hooks/lib/x.sh"]
    left_out = ["axiom-review/main/review.db", "worktrees/x/HEAD", "modules/x/HEAD", "index.lock"]
    left_out += ["refs/heads/main.lock", "objects/pack/tmp_pack_1", "objects/maintenance.lock"]
    write_files(folder, dict.fromkeys(kept + left_out, "x"))
    mirror(root, copy)
    assert files_of(copy / ".git").keys() & {*kept, *left_out} == {*kept}


def test_no_link_leads_from_the_copys_folder_into_the_real_one(root, copy, tmp_path):
    git(start(root), "gc")
    for name in ("objects/pack", "index", "info"):
        (root / ".git" / name).rename(moved := tmp_path / Path(name).name)
        (root / ".git" / name).symlink_to(moved)
    mirror(root, copy)
    assert not any(each.is_symlink() for each in copy.rglob("*"))
    assert answers(copy) == answers(root)


def test_the_objects_that_the_real_one_borrows_stay_in_reach(root, copy):
    git(root, "clone", "--shared", str(plain(root)), "clone")
    write_files(root / "clone", {".git/objects/info/alternates": "../../../main/.git/objects\n"})
    mirror(root / "clone", copy)
    assert subjects(copy) == ["Start"]


@pytest.mark.parametrize("borrows_objects", [False, True])
@pytest.mark.parametrize("hooks_path", [None, ".git/hooks", "scripts"])
def test_hooks_run_from_the_copy_unless_it_only_borrows(root, copy, hooks_path, borrows_objects):
    write_files(start(root), {"scripts/post-commit": '#!/bin/sh\nrealpath "$0" > ran\n'})
    (root / "scripts/post-commit").chmod(0o755)
    (root / ".git/hooks").mkdir()
    (root / ".git/hooks/post-commit").symlink_to(root / "scripts/post-commit")
    if hooks_path:
        git(root, "config", "core.hooksPath", str(root / hooks_path))
    mirror(root, copy, borrows_objects)
    commit(copy, "Mine")
    ran = [file.read_text() for file in copy.glob("ran")]
    assert ran == ([] if borrows_objects else [f"{copy}/scripts/post-commit\n"])


def test_settings_are_the_same_wherever_they_came_from(root, copy):
    start(root)
    odd = '[odd "a.\\"b\\\\"]\nflag\ntext = " a\\n\\"b\\" # \\\\ "\ntext = two\n'
    write_files(root, {".git/more": f"{odd}[core]\nworktree = {root}\n"})
    git(root, "config", "include.path", "more")
    user = f'[odd]\nmail = home\n[includeIf "gitdir:{root}/"]\npath = work\n[odd]\nname = last\n'
    write_files(Path.home(), {".gitconfig": user, "work": "[odd]\nmail = work\nname = work\n"})
    questions = [("-z", "--get-regexp", r"odd\.a"), ("odd.mail",), ("odd.name",)]
    expected = [git(root, "config", *each) for each in questions]
    mirror(root, copy)
    shutil.rmtree(root)
    assert [git(copy, "config", *each) for each in questions] == expected
    assert git(copy, "rev-parse", "--show-toplevel") == str(copy)


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="`.ci/run` has Git LFS")
def test_git_lfs_uploads_nothing(root, copy):
    git(root, "clone", "--bare", str(plain(root)), "remote.git")
    main = root / "main"
    git(main, "remote", "add", "origin", (root / "remote.git").as_uri())
    git(main, "lfs", "install", "--local")
    mirror(main, copy)
    write_files(copy, {".gitattributes": "*.bin filter=lfs\n", "large.bin": "unreviewed"})
    git(copy, "add", "--all")
    commit(copy, "Mine")
    assert "allows-no-push" in complaint(copy, "lfs", "push", "--all", "origin", "main")
    assert not (root / "remote.git/lfs/objects").exists()


def test_push_is_refused_in_every_way_and_fetch_is_not(root, copy, monkeypatch):
    git(root, "clone", "--bare", str(plain(root)), "remote.git")
    main, remote = root / "main", root / "remote.git"
    git(main, "remote", "add", "origin", "../remote.git")
    git(main, "remote", "set-url", "--push", "origin", str(remote))
    mirror(main, copy)
    commit(copy, "Mine")
    before = everything_in(root)
    for arguments in (
        ("push", "origin", "main"),
        ("-c", "core.hooksPath=/dev/null", "push", "--no-verify", remote.as_uri(), "main"),
        ("-c", f"remote.origin.pushurl={remote}", "push", "origin", "main"),
        ("-c", f"url.{root}/.pushInsteadOf={root}/", "push", "origin", "main"),
        ("push", "--recurse-submodules=no", str(main), "main:mine"),
    ):
        assert PUSH_REFUSAL in complaint(copy, *arguments)
    git(copy, "config", "--unset", "push.recurseSubmodules")
    assert "allows-no-push" in complaint(copy, "push", "origin", "main")
    install_push_refusal(copy.parent / "bin")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{copy.parent / 'bin'}")
    assert PUSH_REFUSAL in complaint(copy, "push", "origin", "main")
    git(copy, "fetch", "origin")
    assert subjects(copy, "origin/main") == ["Start"]
    assert everything_in(root) == before
    git(start(copy / "fixture"), "push", str(remote), "main:fixture")


def test_a_subfolder_gets_one_commit_and_the_rules_from_above(root, copy):
    rules = "node_modules/\n/apps/*/built\n/top\napps/**/*.log\n!apps/web/kept.log\n"
    commit(start(root), "Add the app", {"apps/web/a": "a", ".gitignore": rules})
    git(root, "remote", "add", "origin", str(root))
    new = ["node_modules/x", "built", "deep/built", "top", "deep/x.log", "kept.log"]
    write_files(root / "apps/web", dict.fromkeys([*new, "a"], "new"))
    expected, before = git(root / "apps/web", "status", "--short"), everything_in(root)
    mirror(root / "apps/web", copy)
    assert everything_in(root) == before
    shutil.rmtree(root)
    assert git(copy, "status", "--short") == expected
    assert (len(subjects(copy)), git(copy, "show", "HEAD:a"), git(copy, "remote")) == (1, "a", "")
    git(copy, "fsck")
