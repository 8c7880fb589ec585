"""What each decision does to the workspace, and what removing one keeps."""

import errno
import shutil

import pytest

from axiom_tui.engine.compile.draft import File
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.feedback import Comment
from axiom_tui.review.edit.amend import amend, take_back_amendment
from axiom_tui.review.feedback.comments import save_comment
from axiom_tui.review.preview.interdiff import revision_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.workspace import lifecycle
from axiom_tui.worktree.workspace.home import workspaces_folder
from tests.support.cli import apply, states
from tests.support.programs import git
from tests.support.projects import write_files
from tests.support.workspaces import LINES, Run, replace_in, shell, tree_of


def test_what_the_reviewer_left_out_or_edited_is_carried_back(run, root):
    plan = run.turn("sed -i 's/line 2$/two/' a.txt; echo theirs > b.txt; mkdir n; echo n > n/n")
    amend(run.store, plan, "left-out", {}, frozenset(["b.txt", "n/n"]))
    edited = LINES.replace("line 2\n", "TWO\n")
    amend(run.store, run.plan, "edited", {"a.txt": File(edited.encode())})
    amended = run.plan.digest
    assert run.edit("a.txt", "line 15", "later").digest == amended
    assert "written more" in run.plan.left_out[-1]
    run.approve()
    assert (root / "a.txt").read_text() == edited
    assert tree_of(run.folder) == tree_of(root) | {
        "a.txt": (edited.replace("line 15", "later").encode(), 0o644)
    }
    told = run.hears()
    assert "Left out: all of your change to b.txt." in told and "+TWO" in told
    assert run.plan.paths == ["a.txt"]


def test_an_amendment_keeps_the_exact_mode_and_can_be_taken_back(run, root):
    plan = run.turn("umask 077; echo one > notes.txt")
    amend(run.store, plan, "edited", {"notes.txt": File(b"two\n", False)})
    assert take_back_amendment(run.store, run.plan) == run.plan.digest == plan.digest
    amend(run.store, run.plan, "edited", {"notes.txt": File(b"three\n", False)})
    run.approve()
    assert tree_of(root)["notes.txt"] == (b"three\n", 0o600)


def test_a_rejection_keeps_the_workspace_and_reaches_the_next_run(project, root, cli):
    first = Run(project)
    plan = first.turn("echo draft > n.txt; echo more >> b.txt")
    first.end()
    assert cli(root, "reject", plan.digest, "-m", "Say it plainly.").code == 0
    run = Run(project)
    assert "Say it plainly." in run.hears()
    assert run.stop() is None
    revised = run.turn("grep -q draft n.txt; echo plain > n.txt")
    assert revised.paths == ["b.txt", "n.txt"]
    assert [file.path for file in revision_of(run.store, revised).files] == ["n.txt"]


def test_feedback_on_a_plan_that_has_just_been_superseded_is_not_lost(run, root, cli):
    read = run.turn("echo one > n.txt")
    run.turn("echo two > m.txt")
    save_comment(run.store, read, Comment("n.txt", "new", 1, 1, "one", "Why one?"))
    cli(root, "reject", read.digest, "-m", "See the comment.")
    assert "Why one?" in run.hears() and run.plan is None


def test_dismissing_resets_the_workspace_and_reopening_brings_the_work_back(run, root, cli):
    plan = run.turn("rm -r docs; mkdir n; echo n > n/n; chmod +x b.txt")
    worked = tree_of(run.folder)
    assert cli(root, "dismiss", plan.digest).code == 0
    assert tree_of(run.folder) == tree_of(root) and run.stop() is None
    assert "dismissed your changes" in run.hears()
    assert cli(root, "reopen", plan.digest).code == 0
    assert (tree_of(run.folder), run.plan.digest) == (worked, plan.digest)
    run.approve()
    assert tree_of(root) == worked


def test_dismissing_spares_what_the_agent_has_written_since(run, root, cli):
    plan = run.edit("a.txt", "line 2", "sealed")
    replace_in(run.folder, "a.txt", "line 15", "later")
    cli(root, "dismiss", plan.digest)
    assert (run.folder / "a.txt").read_text() == LINES.replace("line 15", "later")
    cli(root, "reopen", plan.digest)
    run.approve()
    assert {"sealed", "later"} <= set((root / "a.txt").read_text().split())


def test_reopening_an_earlier_rejection_puts_that_version_back(run, root, cli):
    first = run.turn("echo one > n.txt")
    cli(root, "reject", first.digest, "-m", "No.")
    second = run.turn("echo two > n.txt")
    assert "Decide that first" in cli(root, "reopen", first.digest).err
    cli(root, "reject", second.digest, "-m", "Worse.")
    cli(root, "reopen", first.digest)
    assert (run.plan.digest, (run.folder / "n.txt").read_text()) == (first.digest, "one\n")


AS_AGENT = "git -c user.name=Agent -c user.email=agent@example.com"


@pytest.mark.parametrize(
    ("script", "place"),
    [
        (f"git switch -qc aside; {AS_AGENT} commit -qam Work; git switch -q -", "the branch aside"),
        (f"{AS_AGENT} stash -q", "a stash"),
    ],
)
def test_work_that_is_not_in_the_files_keeps_a_workspace_from_going(run, root, cli, script, place):
    run.end()
    shell(run.folder, f"echo work > b.txt; {script}")
    assert f"work in {place}." in cli(root, "workspace", "remove").err
    assert run.folder.is_dir()
    assert cli(root, "workspace", "remove", "--force").code == 0


def test_so_does_a_commit_that_was_left_detached(run, root, cli):
    run.end()
    shell(run.folder, f"git switch -qd; echo work > b.txt; {AS_AGENT} commit -qam Work")
    commit = git(run.folder, "rev-parse", "HEAD")
    git(run.folder, "switch", "-q", "-")
    assert f"work in the commit {commit[:7]}." in cli(root, "workspace", "remove").err
    assert run.folder.is_dir()
    assert cli(root, "workspace", "remove", "--force").code == 0


def test_commits_whose_changes_are_in_the_files_do_not(run, root, cli):
    run.end()
    shell(run.folder, "git switch -qd; git switch -q -")
    shell(run.folder, f"git switch -qc mine; echo work > b.txt; {AS_AGENT} commit -qam Work")
    [digest] = cli(root, "workspace", "remove", "--json").json["plans"]
    assert apply(cli, root, digest).code == 0
    assert (root / "b.txt").read_text() == "work\n"


def test_removing_a_workspace_keeps_even_unsealed_work_as_a_plan(run, root, cli):
    assert "runs in the workspace" in cli(root, "workspace", "remove").err
    run.end()
    shell(run.folder, "echo unsealed > n.txt; chmod 500 node_modules/left")
    assert cli(root, "workspace", "path").out == f"{run.folder}\n"
    [digest] = cli(root, "workspace", "remove", "default", "--json").json["plans"]
    assert list(workspaces_folder().iterdir()) == []
    assert cli(root, "workspace", "list", "--json").json == {"workspaces": []}
    assert apply(cli, root, digest).code == 0
    assert (root / "n.txt").read_text() == "unsealed\n"


def test_a_workspace_is_private_and_is_listed_with_its_plan(run, root, cli):
    plan = run.turn("echo n > n.txt")
    [listed] = cli(root, "workspace", "list", "--json").json["workspaces"]
    assert (listed["state"], listed["manifestDigest"]) == ("waiting", plan.digest)
    [home] = workspaces_folder().iterdir()
    assert home.stat().st_mode & 0o777 == 0o700 and listed["bytes"] > len(LINES)
    assert "no workspace named other" in cli(root, "workspace", "path", "other").err


def test_a_deleted_copy_is_no_plan_to_delete_everything(project, root, cli):
    first = Run(project)
    plan = first.turn("echo n > n.txt")
    first.end()
    shutil.rmtree(first.folder)
    cli(root, "workspace", "list")
    run = Run(project)
    assert tree_of(run.folder) == tree_of(root)
    assert states(cli, root) == {plan.name: "pending"}


def test_a_duplicate_of_the_project_does_not_take_its_workspace(run, root, tmp_path):
    run.turn("echo n > n.txt")
    run.end()
    run.store.close()
    with Project(shutil.copytree(root, tmp_path / "duplicate")) as duplicate:
        assert not (Run(duplicate).folder / "n.txt").exists()
    assert (run.folder / "n.txt").exists()


def test_names(project):
    assert [lifecycle.take_workspace(project.store, None, "sh").name for _ in "ab"] == [
        *("default", "default-2")
    ]
    for name, problem in {"default": "runs in the workspace", "../x": "up to 40 letters"}.items():
        with pytest.raises(AxiomError, match=problem):
            lifecycle.take_workspace(project.store, name, "sh")


def test_a_copy_that_fails_leaves_nothing(project, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(lifecycle, "copy_repository", fill_the_disk)
    with pytest.raises(AxiomError, match=r"is full\. Free some space"):
        Run(project)
    assert (list(workspaces_folder().iterdir()), project.store.workspaces.all()) == ([], [])


def test_doctor_asks_for_no_wiring_in_a_project_that_has_a_workspace(project, root, cli):
    assert cli(root, "doctor").code == 1
    Run(project)
    assert cli(root, "doctor").code == 0
    assert "each edit" not in (cli(root, "doctor").out + cli(root, "status").out).lower()


def test_reopened_work_keeps_its_prompt_and_its_side_of_a_conflict(run, root, cli):
    plan = run.edit("a.txt", "line 2", "theirs")
    cli(root, "dismiss", plan.digest)
    replace_in(root, "a.txt", "line 2", "mine")
    run.prompt("A question")
    cli(root, "reopen", plan.digest)
    marked = "<<<<<<< project\nmine\n=======\ntheirs\n>>>>>>> workspace\n"
    assert marked in (run.folder / "a.txt").read_text() and run.plan.title == "Do the work"
    assert "markers" in apply(cli, root, run.plan.digest).json["error"]["message"]


def test_removing_a_workspace_keeps_its_ignored_files_and_names_its_ignored_folders(run, root, cli):
    plan = run.turn("echo n > n.txt; echo new > debug.log; mkdir build; echo o > build/o")
    run.end()
    kept, gone = cli(root, "workspace", "remove", "--json").json["leftOut"]
    assert (root / kept.split()[-1].removesuffix(".")).read_text() == "new\n" and "build" in gone
    assert cli(root, "show", plan.digest, "--json").json["leftOut"] == [kept, gone]


@pytest.mark.parametrize(
    ("script", "place"),
    [
        ("echo 2 > data/runs/2.csv", "data"),
        ("mkdir notes; echo idea > notes/a.md", "notes"),
        ("head -c 2000000 /dev/urandom > big.log", "big.log"),
    ],
)
def test_ignored_work_keeps_a_workspace_from_going_even_after_an_approval(
    project, root, cli, script, place
):
    write_files(root, {".git/info/exclude": "data/\nnotes/\n", "data/runs/1.csv": "1\n"})
    run = Run(project)
    run.turn(f"echo n > n.txt; {script}")
    run.approve()
    run.end()
    assert f"work in {place}." in cli(root, "workspace", "remove").err
    assert (run.folder / place).exists()
    assert cli(root, "workspace", "remove", "--force").code == 0


def test_an_ignored_folder_that_only_the_person_changed_does_not(project, root, cli):
    write_files(root, {".git/info/exclude": "data/\n", "data/runs/1.csv": "1\n"})
    run = Run(project)
    write_files(root, {"data/runs/2.csv": "2\n"})
    run.prompt()
    assert (run.folder / "data/runs/2.csv").exists()
    run.end()
    assert cli(root, "workspace", "remove").code == 0
