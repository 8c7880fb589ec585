"""What a workspace's one plan holds, and what it leaves out."""

import os
import shutil

import pytest

from axiom_tui.model.limits import MAX_FILE_BYTES
from axiom_tui.review.state.project import Project
from axiom_tui.review.workspace import sealing, update
from axiom_tui.worktree.workspace import ignored
from tests.support.cli import apply, undo
from tests.support.permissions import permissions_count
from tests.support.projects import write_files
from tests.support.workspaces import Run, shell, tree_of

TURNS = {
    "edits": "sed -i 's/line 2$/two/' a.txt; rm b.txt; mkdir -p x/y; echo new > x/y/z.txt",
    "modes": "chmod 755 a.txt; chmod 600 b.txt; umask 077; echo private > notes.txt",
    "links": "ln -s a.txt link; rm b.txt; ln -s docs b.txt",
    "folders": "rm -r docs; echo file > docs; rm b.txt; mkdir b.txt; echo in > b.txt/in",
    "names": "echo a > 'con: \"x\"?'; echo b > $(printf 'caf\\351'); mv b.txt B.txt; rm -r docs",
}


@pytest.mark.parametrize("script", TURNS.values(), ids=TURNS)
def test_nothing_lands_before_the_digest_and_then_all_that_the_turn_gives(
    run, root, tmp_path, cli, script
):
    before, plain = tree_of(root), shutil.copytree(root, tmp_path / "plain")
    shell(plain, script)
    plan = run.turn(script)
    assert (plan.state, plan.title, tree_of(root)) == ("pending", "Do the work", before)
    assert cli(root, "show", plan.digest).code == cli(root, "check", plan.digest).code == 0
    assert cli(root, "apply", plan.digest, "--dry-run", "--json").json["status"] == "applied"
    assert cli(root, "apply", plan.digest, "--confirm", "sha256:" + "0" * 64).code == 1
    assert tree_of(root) == before

    assert apply(cli, root, plan.digest).json["status"] == "applied"
    assert tree_of(root) == tree_of(plain)
    assert run.stop() is None
    assert apply(cli, root, plan.digest).json["status"] == "noop"
    assert cli(root, "verify").code == 0

    undo(cli, root, plan.digest)
    run.prompt()
    assert tree_of(root) == tree_of(run.folder) == before
    assert run.stop() is None


def test_a_plan_that_axiom_can_express_is_in_its_chain(run, root):
    plan = run.edit("a.txt", "line 1", "one")
    assert not run.store.bundles.listing()
    run.approve()
    assert [line.manifest_digest for line in run.store.chain.read().entries] == [plan.digest]


def test_a_newer_plan_supersedes_the_last_and_fills_no_list(run, root, cli):
    digests = [run.turn(f"echo {number} >> b.txt").digest for number in range(8)]
    listed = cli(root, "list", "--json").json["plans"]
    assert [(each["manifestDigest"], each["workspace"]) for each in listed] == [
        (digests[-1], "default")
    ]
    assert "newer plan" in apply(cli, root, digests[-2]).json["error"]["message"]
    assert cli(root, "show", digests[0]).code == 2
    assert cli(root, "log", "--json").json["entries"] == []
    assert run.turn("echo b > b.txt") is None


def test_a_failing_check_blocks_a_plan_that_no_bundle_can_hold(run, root, cli):
    plan = run.turn("ln -s a.txt link; echo 'key = \"AKIA''QWERTYUIOPASDFGH\"' > keys.py")
    assert apply(cli, root, plan.digest).json["error"]["code"] == "ERR_CHECKS_FAILED"
    assert not (root / "keys.py").exists()


def test_a_stored_plan_that_was_altered_does_not_land(run, root, cli):
    plan = run.turn("echo new > n.txt")
    [change] = plan.scanned.changes
    forged = change._replace(after=change.after._replace(mode=0o666))
    run.store.scanned_plans.put(plan.digest, plan.scanned._replace(changes=[forged]))
    assert apply(cli, root, plan.digest).json["error"]["code"] == "ERR_DIGEST_MISMATCH"


def test_the_plan_names_what_it_leaves_out_once(run, root):
    run.turn(
        "echo x >> b.txt; echo new > debug.log; mkdir build empty __pycache__; echo o > build/o;"
        "echo c > __pycache__/c; mkdir node_modules/right"
    )
    plan = run.approve()
    assert plan.paths == ["b.txt"]
    assert [sentence.split()[0] for sentence in plan.left_out] == [
        *("node_modules", "build", "debug.log", "empty")
    ]
    assert "`npm install`" in plan.left_out[0]
    assert (root / "debug.log").read_text() == "old\n" and not (root / "build").exists()
    assert run.turn("rmdir empty; echo y >> b.txt").left_out == []


def test_an_edit_deep_in_the_dependencies_is_found_after_the_seal(run, monkeypatch):
    monkeypatch.setattr(ignored, "_ENTRIES_OF_A_GLANCE", 1)
    sealed = run.turn("echo x >> b.txt; echo patched > node_modules/left/index.js")
    assert sealed.left_out == []
    run.supervisor.attend()
    assert run.plan.digest == sealed.digest and "node_modules" in run.plan.left_out[0]


def test_a_cache_in_the_dependencies_is_no_change(run):
    assert run.turn("echo x >> b.txt; mkdir node_modules/left/__pycache__").left_out == []


def test_an_edit_of_the_ignore_rules_hides_nothing_but_new_dependencies(run):
    plan = run.turn(
        "printf 'hidden/\\n.venv\\n' >> .gitignore; mkdir hidden .venv; echo x > hidden/x;"
        "echo v > .venv/v; echo click > requirements.txt"
    )
    assert plan.paths == [".gitignore", "hidden/x", "requirements.txt"]
    assert "pip install -r requirements.txt" in plan.left_out[0]


def test_a_file_that_is_too_large_is_named_and_stops_a_removal(run, root, cli):
    with open(run.folder / "huge.bin", "wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    plan = run.turn("echo x >> b.txt")
    assert plan.paths == ["b.txt"] and plan.left_out[0].startswith("huge.bin changed, and is over")
    run.end()
    assert "huge.bin" in cli(root, "workspace", "remove").err
    assert os.path.exists(run.folder / "huge.bin")
    assert cli(root, "workspace", "remove", "--force").code == 0


def test_paths_past_the_limit_come_in_the_next_plan(run, monkeypatch):
    for module in (sealing, update):
        monkeypatch.setattr(module, "MAX_SCANNED_PATHS", 2)
    plan = run.turn("touch x y z")
    assert plan.paths == ["x", "y"] and plan.left_out[0].startswith("z is past the limit")
    run.approve()
    assert run.plan.paths == ["z"]


def test_a_project_without_git(tmp_path):
    root = tmp_path / "plain"
    write_files(root, {"a.txt": "a\n"})
    with Project(root) as project:
        run = Run(project)
        assert run.turn("echo more >> a.txt").paths == ["a.txt"]
        run.approve()
    assert (root / "a.txt").read_text() == "a\nmore\n"


def test_the_same_change_can_be_made_and_approved_again(run, root):
    first = run.turn("echo n > n.txt")
    run.approve()
    (root / "n.txt").unlink()
    run.prompt()
    assert run.turn("echo n > n.txt").digest == first.digest
    run.approve()
    assert (root / "n.txt").exists()


def test_a_plan_can_be_tested_and_printed_as_a_patch(run, root, cli):
    plan = run.turn(f"{TURNS['folders']}; ln -s a.txt link")
    check = "test -L link && test -f docs && test -f b.txt/in"
    assert cli(root, "test", plan.digest, "--command", check).code == 0
    assert "new file mode 120000" in cli(root, "diff", plan.digest).out
    assert cli(root, "show", plan.digest, "--json").json["verifyRun"]["current"]


def test_the_plan_says_that_a_new_repository_lands_as_plain_files(run):
    plan = run.turn("git init -q vendored; echo v > vendored/v")
    assert plan.paths == ["vendored/v"] and "is a new git repository" in plan.left_out[0]


def test_a_folder_that_cannot_be_written_is_named(run, root, cli):
    plan = run.turn("echo more >> docs/guide.md")
    (root / "docs").chmod(0o555)
    with permissions_count():
        assert "(docs/guide.md)" in apply(cli, root, plan.digest).json["error"]["message"]
