"""What git brings in is recorded as git's, and is reviewed only if the session wrote it."""

import pytest

from axiom_tui.review.state.project import Project
from tests.support.scripted_agent import Agent, Person, sh, tree_of


@pytest.fixture(autouse=True)
def _other_branch(shop):
    sh(shop, "git checkout -qb other; echo theirs > a.txt; echo new > new.txt; git rm -q run.sh")
    sh(shop, "git add .; git commit -qm Other; git checkout -q main")


@pytest.mark.parametrize(
    "command", ["git checkout other", "git pull . other", "git reset --hard other"]
)
def test_what_git_brings_in_is_recorded_and_not_reviewed(command, shop, agent, person):
    start = tree_of(shop)
    agent.turn(command)
    assert person.log() == [("git", command, ["a.txt", "new.txt", "run.sh"])]
    assert person.inbox() == []
    person.undo_session()
    assert tree_of(shop) == start


@pytest.mark.parametrize("command", ["git rebase other", "git merge --no-edit other"])
def test_only_the_sessions_own_commit_is_left_to_review(command, agent, person):
    agent.turn("echo own > own.txt; git add .; git commit -m Own", command)
    assert person.paths() == ["own.txt"]


def test_a_write_in_the_same_call_as_a_checkout_is_reviewed(agent, person):
    agent.turn("git checkout other; echo more >> a.txt; echo b > b.txt")
    assert person.paths() == ["a.txt", "b.txt"]


@pytest.mark.parametrize(
    "commands",
    [
        ["echo b > a.txt; git commit -am Own"],
        ["git checkout -b x; echo b >a.txt; git commit -am Own; git checkout main", "git merge x"],
        ["echo b > a.txt; git stash", "git stash pop"],
        ["echo b > a.txt", "git stash", "git stash pop"],
        ["echo b > a.txt", "git commit -am Own", "git checkout HEAD~", "git checkout main"],
    ],
    ids=["commit", "branch", "stash at once", "stash", "there and back"],
)
def test_what_the_session_wrote_is_reviewed_whatever_way_it_took(commands, shop, agent, person):
    agent.turn(*commands)
    (file,) = person.files()
    assert file.contents() == (b"a\n", b"b\n")
    person.take_back()
    assert (shop / "a.txt").read_text() == "a\n"


def test_stashing_the_persons_work_and_popping_it_is_gits(shop, agent, person):
    sh(shop, "echo mine > a.txt; echo mine > mine.txt")
    agent.turn("git stash -u", "git stash pop")
    assert [source for source, _, _ in person.log()] == ["git", "git"]
    assert person.inbox() == []


@pytest.mark.parametrize("command", ["git checkout a.txt", "git reset --hard"])
def test_uncommitted_work_that_git_throws_away_can_be_brought_back(command, shop, agent, person):
    sh(shop, "echo mine > a.txt")
    agent.turn(command)
    person.take_back()
    assert (shop / "a.txt").read_text() == "mine\n"


def test_an_undo_needs_none_of_gits_objects(shop, agent, person):
    start = tree_of(shop)
    agent.turn("rm a.txt long.txt; rm -r .git/objects/??")
    person.take_back()
    assert tree_of(shop) == start


def test_a_conflict_that_the_session_resolves_is_reviewed(shop, agent, person):
    sh(shop, "echo mine > a.txt; git commit -qam Mine")
    resolve = "echo both > a.txt; git add a.txt; GIT_EDITOR=true git rebase --continue"
    agent.turn("git rebase other", resolve)
    (file,) = person.files()
    assert file.contents() == (b"mine\n", b"both\n")


@pytest.mark.parametrize("folder", ["src", "../linked"])
def test_a_project_may_be_a_folder_of_a_repository_or_a_linked_worktree(folder, shop):
    sh(shop, "git checkout -qb more; echo more > src/more.py; git add .; git commit -qm More")
    sh(shop, "git checkout -q main; git worktree add ../linked")
    with Project(shop / folder) as project:
        project.store.database.require_on_disk()
        Agent(project.root).turn("git checkout more; echo own > own.txt")
        person = Person(project)
        assert [source for source, _, _ in person.log()] == ["git", "tool"]
        assert person.paths() == ["own.txt"]
