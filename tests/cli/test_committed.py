"""The journal says what is committed, whoever committed it and whatever git did since."""

import pytest

from tests.support.agent_turns import works
from tests.support.cli import undo
from tests.support.commits import approved, commits, keeps, lines, repository, standing, stored
from tests.support.programs import git
from tests.support.projects import write_files

pytestmark = pytest.mark.processes


@pytest.fixture
def root(root):
    return repository(root, {"a.txt": lines(), "b.txt": "b\n"})


def test_it_follows_plain_git_through_an_amend_a_rebase_a_checkout_and_a_reset(cli, root):
    git(root, "switch", "-c", "topic")
    approved(root, "first", {"a.txt": lines(l2="first")})
    approved(root, "second", {"a.txt": lines(l2="second")})
    write_files(root, {"a.txt": lines(l2="second", l3="mine")})
    git(root, "commit", "-am", "Plain")
    approved(root, "third", {"a.txt": lines(l2="second", l3="mine", l9="third")})
    assert standing(cli, root) == {1: ["Plain"], 2: ["Plain"], 3: ["uncommitted"]}
    assert "third" in cli(root, "log", "state:uncommitted").out
    assert "third" not in cli(root, "log", "state:committed").out
    git(root, "commit", "-a", "--amend", "-m", "Amended")
    assert standing(cli, root) == {n: ["Amended"] for n in (1, 2, 3)}
    git(root, "switch", "main")
    assert standing(cli, root) == {1: [], 2: [], 3: []}
    assert cli(root, "commit", "--json").json["status"] == "noop"
    write_files(root, {"a.txt": lines(l12="upstream")})
    git(root, "commit", "-am", "Upstream")
    git(root, "rebase", "main", "topic")
    assert f"committed in {git(root, 'rev-parse', 'HEAD')[:7]}" in cli(root, "log", "-n", "1").out
    git(root, "reset", "HEAD~")
    assert standing(cli, root) == {n: ["uncommitted"] for n in (1, 2, 3)}


def test_a_change_stays_committed_when_its_lines_are_rewritten(cli, root):
    approved(root, "first", {"a.txt": lines(l2="first")})
    git(root, "commit", "-am", "First")
    git(root, "revert", "--no-edit", "HEAD")
    write_files(root, {"a.txt": lines(l2="mine")})
    assert standing(cli, root) == {1: ["First"]}


def test_the_rest_of_a_change_that_is_partly_committed_goes_in_once(cli, root):
    both = lines(l2="line 2\nadded", l9="nine")
    approved(root, "two-hunks", {"a.txt": both})
    write_files(root, {"a.txt": lines(l2="mine\nadded")})
    git(root, "commit", "-am", "Half")
    write_files(root, {"a.txt": lines(l2="mine\nadded", l9="nine")})
    assert standing(cli, root) == {1: ["Half", "uncommitted"]}
    commits(cli, root, "-m", "Rest")
    assert stored(root, "HEAD:a.txt") == lines(l2="mine\nadded", l9="nine")
    assert standing(cli, root) == {1: ["Half", "Rest"]}


def test_a_change_its_undo_and_its_redo_each_have_their_commit(cli, root):
    approved(root, "flag", {"b.txt": "on\n"})
    git(root, "commit", "-am", "On")
    undo(cli, root, "flag")
    git(root, "commit", "--amend", "-m", "On, reworded")
    assert standing(cli, root) == {1: ["On, reworded"], 2: ["uncommitted"]}
    commits(cli, root, "-m", "Off")
    undo(cli, root, "flag", "--redo")
    assert standing(cli, root) == {1: ["On, reworded"], 2: ["Off"], 3: ["uncommitted"]}


def test_a_stashed_change_is_named_and_waits_for_the_pop(cli, root):
    approved(root, "flag", {"b.txt": "on\n"})
    git(root, "stash")
    assert cli(root, "commit", "--json").json["leftOut"][0]["cause"] == "not-in-the-files"
    git(root, "stash", "pop")
    assert commits(cli, root)["paths"] == ["b.txt"]


def test_a_stashed_change_is_not_committed_because_other_lines_took_its_place(cli, root):
    approved(root, "feature", {"a.txt": lines(l5="feature"), "new.txt": "by the agent\n"})
    git(root, "stash", "--include-untracked")
    write_files(root, {"a.txt": lines(l5="mine"), "new.txt": "my notes\n"})
    approved(root, "other", {"b.txt": "other\n"})
    assert standing(cli, root) == {1: [], 2: ["uncommitted"]}
    answer = commits(cli, root)
    assert answer["paths"] == ["b.txt"]
    assert [each["paths"] for each in answer["leftOut"]] == [["a.txt", "new.txt"]]


def test_a_line_that_was_edited_or_deleted_since_goes_in_as_approved_with_a_warning(cli, root):
    files = {"a.txt": lines(l2="two", l9="line 9\ndebug"), "b.txt": "round(b, 2)\n"}
    approved(root, "both", files)
    write_files(root, {"a.txt": lines(l2="two"), "b.txt": "round(b, 3)\n"})
    [warning] = commits(cli, root)["warnings"]
    assert "lines of a.txt, b.txt have been edited or deleted" in warning
    assert {path: stored(root, f"HEAD:{path}") for path in files} == files


def test_a_move_whose_file_has_gone_on_is_not_committed_as_a_deletion(cli, root):
    approved(root, "move", {"a.txt": None, "c.txt": lines()})
    (root / "c.txt").rename(root / "d.txt")
    refused = cli(root, "commit")
    assert refused.code == 1 and "moves a.txt to c.txt, which is gone" in refused.out
    assert stored(root, "HEAD:a.txt") == lines()


def test_a_kept_turn_counts_once_and_its_message_names_only_what_goes_in(cli, root):
    works(root, "", "echo new > b.txt; echo x > gone.txt", "echo c > c.txt")
    keeps(root)
    (root / "gone.txt").unlink()
    assert cli(root, "status", "--json").json["uncommitted"] == 1
    message = commits(cli, root)["message"]
    assert "b.txt" in message and "gone.txt" not in message


def test_what_an_agent_committed_in_the_same_call_is_committed(cli, root):
    works(root, "Do it all", "echo new > b.txt && git commit -qam Agent")
    assert standing(cli, root) == {1: ["Agent"]}
