"""A copied repository keeps up with the real one, and keeps the agent's work."""

import shutil
import subprocess

import pytest

from axiom_tui.worktree.repository import follow_repository
from tests.support.programs import git
from tests.support.projects import everything_in, files_of, write_files
from tests.worktree.checkouts import commit, mirror, start, stash, subjects


class Pair:
    def __init__(self, real, copy):
        self.real, self.copy = real, copy
        self.state = mirror(real, copy)

    def follow(self):
        before = everything_in(self.real), files_of(self.copy)
        self.state = follow_repository(self.real, self.copy, self.state)
        assert (everything_in(self.real), files_of(self.copy)) == before

    def agree_on(self, *arguments):
        return git(self.copy, *arguments) == git(self.real, *arguments)


@pytest.fixture
def pair(root, tmp_path):
    start(root)
    for name in ("old", "shared", "fix/one"):
        git(root, "branch", name)
    return Pair(root, tmp_path / "copy")


@pytest.fixture
def folders_that_git_ran_in(monkeypatch):
    folders, start = [], subprocess.Popen

    def record(command, **options):
        if command[1] == "-C":
            folders.append(command[2])
        return start(command, **options)

    monkeypatch.setattr(subprocess, "Popen", record)
    return folders


def test_git_runs_only_in_the_real_one_and_only_if_that_moved(pair, folders_that_git_ran_in):
    write_files(pair.real, {"src/a": "edited"})
    git(pair.real, "add", "--all")
    commit(pair.copy, "Mine")
    folders_that_git_ran_in.clear()
    pair.follow()
    assert folders_that_git_ran_in == []
    commit(pair.real, "Theirs")
    pair.follow()
    assert set(folders_that_git_ran_in) == {str(pair.real)}


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_commits_and_switches_arrive(root, tmp_path, option):
    try:
        pair = Pair(start(root, option), tmp_path / "copy")
    except subprocess.CalledProcessError:
        pytest.skip(f"this git cannot make a repository with {option}")
    for step in (["switch", "-c", "deep/er"], ["gc"], ["switch", "--detach"], ["switch", "main"]):
        git(root, *step)
        pair.follow()
        commit(root, " ".join(step))
        pair.follow()
        assert pair.agree_on("log", "--all", "--format=%H %D")
        assert pair.agree_on("ls-files", "--stage")
    git(pair.copy, "fsck")


def test_the_agents_branch_and_index_stay_while_the_real_head_does(pair):
    git(pair.copy, "switch", "-c", "mine")
    commit(pair.copy, "Mine")
    git(pair.real, "tag", "-am", "First", "v1")
    git(pair.real, "branch", "fix/two")
    pair.follow()
    assert git(pair.copy, "status", "--short", "--branch") == "## mine"
    assert pair.agree_on("rev-parse", "v1", "fix/two")


@pytest.mark.parametrize("place", ["main", "--detach"])
def test_overwritten_commits_stay_in_the_reflog(pair, place):
    git(pair.copy, "switch", place)
    commit(pair.copy, "Mine")
    git(pair.copy, "gc", "--prune=now")
    commit(pair.real, "Theirs")
    pair.follow()
    git(pair.copy, "gc", "--prune=now")
    assert subjects(pair.copy) == ["Theirs", "Start"]
    assert subjects(pair.copy, "main@{1}" if place == "main" else "HEAD@{1}") == ["Mine", "Start"]


def test_a_deleted_branch_goes_unless_the_agent_used_it(pair):
    git(pair.copy, "switch", "shared")
    commit(pair.copy, "Mine")
    git(pair.copy, "switch", "old")
    git(pair.copy, "tag", "-am", "Mine", "mine")
    git(pair.copy, "pack-refs", "--all")
    git(pair.real, "branch", "-D", "old", "shared", "fix/one")
    git(pair.real, "branch", "fix")
    pair.follow()
    names = git(pair.copy, "for-each-ref", "--format=%(refname:short)").split()
    assert names == ["fix", "main", "old", "shared", "mine"]


def test_head_arrives_though_the_agent_deleted_its_branch_or_took_the_name(pair):
    git(pair.copy, "branch", "-D", "old")
    git(pair.copy, "branch", "topic/mine")
    git(pair.real, "switch", "old")
    pair.follow()
    assert git(pair.copy, "status", "--short", "--branch") == "## old"
    git(pair.real, "switch", "-c", "topic")
    commit(pair.real, "Theirs")
    pair.follow()
    assert subjects(pair.copy) == ["Theirs", "Start"]
    assert subjects(pair.copy, "topic/mine") == ["Start"]


def test_the_agents_stashes_stay_on_top(pair):
    stash(pair.real, "dropped")
    pair.follow()
    stash(pair.copy, "mine")
    git(pair.real, "stash", "drop")
    stash(pair.real, "theirs")
    pair.follow()
    assert subjects(pair.copy, "-g", "stash") == ["On main: mine", "On main: theirs"]
    git(pair.copy, "stash", "pop")
    assert (pair.copy / "src/a").read_text() == "mine"


@pytest.mark.parametrize(
    "obstacle", ["index.lock", "refs/heads/main.lock", "MERGE_HEAD", "rebase-merge/onto"]
)
def test_a_busy_copy_is_left_until_it_is_at_rest(pair, obstacle):
    write_files(pair.copy / ".git", {obstacle: ""})
    commit(pair.real, "Theirs")
    pair.follow()
    assert subjects(pair.copy) == ["Start"]
    (pair.copy / ".git" / obstacle).unlink()
    shutil.rmtree(pair.copy / ".git/rebase-merge", ignore_errors=True)
    pair.follow()
    assert subjects(pair.copy) == ["Theirs", "Start"]


def test_a_repository_that_is_gone_is_not_made_again(pair):
    shutil.rmtree(pair.copy / ".git")
    commit(pair.real, "Theirs")
    assert follow_repository(pair.real, pair.copy, pair.state) == pair.state
    assert not (pair.copy / ".git").exists()


def test_no_link_in_the_copy_is_followed(pair, tmp_path):
    commit(pair.real, "Theirs")
    for number, name in enumerate(["", "objects", "refs/heads", "logs", "logs/HEAD", "index"]):
        copy, outside = tmp_path / f"copy-{number}", tmp_path / f"outside-{number}"
        shutil.copytree(pair.copy, copy)
        outside.mkdir()
        (copy / ".git" / name).rename(outside / "moved")
        (copy / ".git" / name).symlink_to(outside / "moved")
        before = everything_in(outside)
        follow_repository(pair.real, copy, pair.state)
        assert everything_in(outside) == before, name


def test_a_merge_that_is_given_up_leaves_no_conflict(root, tmp_path):
    git(start(root), "switch", "-c", "other")
    commit(root, "One")
    git(root, "switch", "main")
    commit(root, "Two")
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "merge", "other")
    pair = Pair(root, tmp_path / "copy")
    git(root, "merge", "--abort")
    pair.follow()
    assert git(pair.copy, "ls-files", "--unmerged") == ""


def test_a_deepened_history_arrives(root, tmp_path):
    commit(start(root), "Second")
    git(tmp_path, "clone", "--depth=1", root.as_uri(), "clone")
    pair = Pair(tmp_path / "clone", tmp_path / "copy")
    git(pair.real, "fetch", "--unshallow")
    pair.follow()
    assert subjects(pair.copy) == ["Second", "Start"]


def test_a_subfolder_gets_a_commit_when_its_version_changes(root, tmp_path):
    commit(start(root), "More", {"src/same": "same"})
    pair = Pair(root / "src", tmp_path / "copy")
    commit(root, "Elsewhere", {"docs/b": "changed"})
    pair.follow()
    assert len(subjects(pair.copy)) == 1
    commit(root, "Here")
    pair.follow()
    assert git(pair.copy, "diff", "--name-only", "HEAD^", "HEAD") == "a"
    assert git(pair.copy, "show", ":a") == "Here"
    git(pair.copy, "fsck")
