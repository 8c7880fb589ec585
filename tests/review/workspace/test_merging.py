"""The person's own changes reach the workspace, and never the agent's plan."""

import random

import pytest

from axiom_tui.agents.run.supervisor import Supervisor
from axiom_tui.review import decide
from axiom_tui.review.edit.rebase import rebase_of
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.preview.preview import preview_of
from tests.support.cli import apply
from tests.support.decisions import ADA
from tests.support.programs import git
from tests.support.projects import write_files
from tests.support.workspaces import LINES, Run, replace_in, shell, tree_of


def line_counts(run):
    preview = preview_of(run.store, run.plan)
    preview.load()
    return preview.line_counts()


def test_edits_reach_the_workspace_at_the_next_prompt_and_not_before(run, root):
    shell(root, "echo mine >> b.txt; rm -r docs; mkdir -p x/empty; ln -s a.txt l; echo > new.log")
    assert run.stop() is None
    assert (run.folder / "b.txt").read_text() == "b\n"
    run.prompt()
    assert tree_of(run.folder) == tree_of(root)
    assert run.stop() is None


def test_an_edit_of_the_same_file_is_merged_and_is_no_part_of_the_plan(run, root, cli):
    first = run.edit("a.txt", "line 2", "theirs")
    replace_in(root, "a.txt", "line 15", "mine")
    assert apply(cli, root, first.digest).code == 1
    assert (run.plan.state, line_counts(run)) == ("pending", (1, 1))
    merged = run.plan.digest
    run.prompt()
    both = LINES.replace("line 2\n", "theirs\n").replace("line 15", "mine")
    assert ((run.folder / "a.txt").read_text(), run.plan.digest) == (both, merged)
    run.approve()
    assert (root / "a.txt").read_text() == both


def test_a_conflict_keeps_both_sides_and_its_markers_cannot_land(run, root, cli):
    replace_in(root, "a.txt", "line 2", "mine")
    assert run.edit("a.txt", "line 2", "theirs").state == "stale"
    run.prompt()
    marked = "<<<<<<< workspace\ntheirs\n=======\nmine\n>>>>>>> project\n"
    assert marked in (run.folder / "a.txt").read_text()
    assert "a.txt conflict with changes in the project" in run.hears()
    assert "markers" in apply(cli, root, run.plan.digest).json["error"]["message"]
    write_files(run.folder, {"a.txt": LINES.replace("line 2\n", "both\n")})
    run.stop()
    run.approve()
    assert "both\n" in (root / "a.txt").read_text()


def resolve(run, *sides):
    rebase = rebase_of(run.store, run.plan)
    for file in rebase.conflicted_files:
        for hunk in file.hunks:
            hunk.chosen = sides
    rebase.make_plan(run.store)


@pytest.mark.parametrize(
    ("prompt", "sides"),
    [
        ("never", ("ours", "theirs")),
        ("before", ("ours",)),
        ("after", ("ours",)),
        ("after", ("theirs", "ours")),
    ],
)
def test_a_resolution_lands_and_is_carried_back(run, root, prompt, sides):
    replace_in(root, "a.txt", "line 2", "ours")
    run.turn("sed -i 's/line 2$/theirs/' a.txt; echo new > new.txt")
    if prompt == "before":
        run.prompt()
    resolve(run, *sides)
    if prompt == "after":
        run.prompt()
    run.approve()
    run.prompt()
    assert (root / "a.txt").read_text() == LINES.replace("line 2\n", "\n".join([*sides, ""]))
    assert tree_of(run.folder) == tree_of(root)
    assert run.stop() is None


def test_markers_are_resolved_against_a_project_that_has_moved_on_again(run, root):
    replace_in(root, "a.txt", "line 2", "mine")
    run.turn("sed -i 's/line 2$/theirs/; s/line 9$/nine/' a.txt")
    run.prompt()
    replace_in(root, "a.txt", "mine", "mine again")
    resolve(run, "ours", "theirs")
    run.approve()
    both = LINES.replace("line 2\n", "mine again\ntheirs\n").replace("line 9", "nine")
    assert (root / "a.txt").read_text() == (run.folder / "a.txt").read_text() == both


@pytest.mark.parametrize("edited", ["line 15", "line 2"])
def test_a_merge_takes_a_persons_edit_to_the_name_that_the_agent_gave_the_file(run, root, edited):
    replace_in(root, "a.txt", edited, "mine")
    run.turn("mkdir lib; mv a.txt lib/a.txt; sed -i 's/line 2$/theirs/' lib/a.txt")
    assert rebase_of(run.store, run.plan).conflicts == ["lib/a.txt"] * (edited == "line 2")
    resolve(run, "ours")
    run.approve()
    merged = LINES.replace(f"{edited}\n", "mine\n").replace("line 2\n", "theirs\n")
    assert (root / "lib/a.txt").read_text() == merged and not (root / "a.txt").exists()
    assert tree_of(run.folder) == tree_of(root)


@pytest.mark.parametrize("side", ["ours", "theirs"])
@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        ("rm b.txt", "echo mine > b.txt"),
        ("echo theirs > b.txt", "rm b.txt"),
        ("ln -sf a.txt b.txt", "printf a.txt > b.txt"),
        ("echo theirs > b.txt", "ln -sf a.txt b.txt"),
        ("echo theirs > b.txt; chmod 755 b.txt", "echo mine > b.txt; chmod 600 b.txt"),
    ],
)
def test_the_side_that_is_chosen_lands_with_its_kind_and_mode(run, root, theirs, mine, side):
    shell(root, mine)
    run.turn(f"{theirs}; echo new > new.txt")
    wanted = tree_of(root if side == "ours" else run.folder).get("b.txt")
    resolve(run, side)
    run.approve()
    assert tree_of(root).get("b.txt") == wanted


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        ("rm b.txt", "echo mine > b.txt"),
        ("printf 'x\\0' > b.txt", "printf 'y\\0' > b.txt"),
        ("echo theirs > b.txt", "rm b.txt"),
        ("rm b.txt; mkdir b.txt; echo in > b.txt/in", "echo mine > b.txt"),
    ],
)
def test_a_conflict_of_whole_files_leaves_each_side_its_own(run, root, theirs, mine):
    run.turn(theirs)
    shell(root, mine)
    trees = tree_of(root), tree_of(run.folder)
    run.prompt()
    assert (tree_of(root), tree_of(run.folder)) == trees
    signals = assess(run.project, run.plan).signals
    assert [(each.kind, each.path) for each in signals] == [("conflict", "b.txt")]


def test_a_branch_switch_reaches_the_files_and_the_repository(project, root):
    first = Run(project)
    first.turn("echo theirs > n.txt")
    first.end()
    git(root, "switch", "-qc", "feature")
    shell(root, "echo feature > f.txt; rm b.txt")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Feature")
    run = Run(project)
    assert git(run.folder, "status", "-sb").split("\n") == ["## feature", "?? n.txt"]
    assert (run.plan.paths, run.plan.title) == (["n.txt"], "Do the work")


def test_new_ignore_rules_of_the_project_hold_in_the_workspace(run, root):
    shell(root, "printf 'docs2/\\n' > .gitignore; mkdir docs2; echo d > docs2/d")
    run.prompt()
    plan = run.turn("echo e > docs2/e; echo x > node_modules/x.js")
    assert plan.paths == ["node_modules/x.js"]


def test_dependencies_follow_the_project_but_for_what_the_agent_changed(run, root):
    run.turn("echo theirs > node_modules/theirs.js")
    shell(
        root,
        "rm -r node_modules/left; mkdir node_modules/right build; echo r > node_modules/right/r",
    )
    run.prompt()
    assert sorted(tree_of(run.folder / "node_modules")) == ["right", "right/r", "theirs.js"]
    assert not (run.folder / "build").exists()


def test_when_one_workspace_lands_the_others_merge_onto_it(project, root):
    one, other = Run(project, "one"), Run(project, "other")
    one.edit("a.txt", "line 2", "one")
    other.edit("a.txt", "line 15", "other")
    one.approve()
    assert (other.plan.state, line_counts(other)) == ("pending", (1, 1))
    other.approve()
    one.prompt()
    both = LINES.replace("line 2\n", "one\n").replace("line 15", "other")
    assert {(each / "a.txt").read_text() for each in (root, one.folder, other.folder)} == {both}


@pytest.mark.parametrize("first", ["agent", "person"])
def test_a_base_that_has_not_been_read_comes_from_the_side_that_has_it(
    project, root, monkeypatch, first
):
    monkeypatch.setattr(Supervisor, "_read_some_of_the_base", lambda _: None)
    monkeypatch.setattr("axiom_tui.worktree.status._FINE_RESOLUTION", -(10**9))
    run = Run(project)
    if first == "person":
        replace_in(root, "a.txt", "line 15", "mine")
        run.prompt()
    run.edit("a.txt", "line 2", "theirs")
    replace_in(root, "a.txt", "line 18", "mine too")
    assert (run.plan.state, line_counts(run)) == ("pending", (1, 1))


@pytest.mark.parametrize("seed", range(3))
def test_no_edit_is_lost_or_misattributed_in_any_order_of_events(project, root, seed):
    """Each of three writers has lines of their own, so nothing conflicts."""
    chance = random.Random(seed)
    files = dict.fromkeys(["x.txt", "sub/y.txt"], "person 0\n.\none 0\n.\nother 0\n")
    write_files(root, files)
    runs = {name: Run(project, name) for name in ("one", "other")}
    landed = {(path, who): 0 for path in files for who in ("person", *runs)}
    written = dict(landed)

    def values(folder, who):
        lines = {path: (folder / path).read_text().split() for path in files}
        return {(path, who): int(words[words.index(who) + 1]) for path, words in lines.items()}

    for step in range(1, 25):
        name, path = chance.choice(list(runs)), chance.choice(list(files))
        run, action = runs[name], chance.choice("wwpstaad")
        if action in "wp":
            who, folder = (name, run.folder) if action == "w" else ("person", root)
            replace_in(folder, path, f"{who} {written[path, who]}", f"{who} {step}")
            written[path, who] = step
            landed |= values(root, "person") if action == "p" else {}
        elif action in "st":
            run.stop() if action == "s" else run.prompt()
        elif run.stop() and action == "a":
            run.approve()
            landed |= {key: value for key, value in written.items() if key[1] == name}
        elif run.plan:
            decide.dismiss(run.store, run.plan, ADA)
            written |= {key: value for key, value in landed.items() if key[1] == name}
        for who in ("person", *runs):
            assert values(root, who).items() <= landed.items()
        assert values(run.folder, name).items() <= written.items()
        changed = sum(landed[key] != written[key] for key in written if key[1] == name)
        if action == "s":
            assert (line_counts(run) if run.plan else (0, 0)) == (changed, changed)


@pytest.mark.parametrize("renamer", ["agent", "person"])
def test_an_edit_follows_a_file_that_the_other_side_renamed(run, root, renamer):
    renaming, editing = (run.folder, root) if renamer == "agent" else (root, run.folder)
    shell(renaming, "mkdir lib; mv a.txt lib/a.txt; sed -i 's/line 2$/renamer/' lib/a.txt")
    replace_in(editing, "a.txt", "line 15", "editor")
    assert run.stop().state == "stale"
    run.prompt()
    assert (line_counts(run), run.hears()) == ((1, 1), "")
    run.approve()
    both = LINES.replace("line 2\n", "renamer\n").replace("line 15", "editor")
    assert (root / "lib/a.txt").read_text() == both and not (root / "a.txt").exists()


@pytest.mark.parametrize("elsewhere", ["sed -i 's/line 2$/other/' a.txt", "rm a.txt"])
def test_a_conflict_goes_when_the_project_comes_back_from_another_branch(run, root, elsewhere):
    plan = run.edit("a.txt", "line 2", "theirs")
    shell(root, elsewhere)
    run.prompt()
    assert run.plan.scanned.conflicts == ["a.txt"]
    git(root, "checkout", "a.txt")
    run.prompt()
    assert (run.plan.digest, run.plan.scanned.conflicts) == (plan.digest, [])


def test_a_merge_neither_retitles_a_plan_nor_brings_a_rejected_one_back(run, root, cli):
    run.edit("a.txt", "line 2", "theirs")
    run.prompt("A question")
    run.stop()
    replace_in(root, "a.txt", "line 15", "mine")
    assert run.plan.title == "Do the work"
    cli(root, "reject", run.plan.digest, "-m", "No.")
    run.prompt()
    assert run.stop() is None


def test_the_agent_hears_that_its_branch_has_changed(run, root):
    git(run.folder, "switch", "-qc", "fix")
    git(root, "commit", "-q", "--allow-empty", "-m", "Mine")
    run.prompt()
    assert "yours has followed it to main" in run.hears()
