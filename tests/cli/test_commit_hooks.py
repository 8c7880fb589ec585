"""Whatever git's hooks do, and wherever a kill comes, `commit` loses nothing and claims no more."""

import subprocess

import pytest

from tests.support.axiom_server import wait_until
from tests.support.cli import in_a_process
from tests.support.commits import approved, commits, git_hook, keeps, lines, repository, stored
from tests.support.programs import git, has_ended
from tests.support.projects import data_dir, files_of, write_files

pytestmark = pytest.mark.processes

APPROVED, EDITED = lines(l2="agent"), lines(l2="agent", l9="mine")


@pytest.fixture
def root(root):
    repository(root, {"a.txt": lines(), "b.txt": "b\n"})
    approved(root, "two", {"a.txt": APPROVED})
    write_files(root, {"a.txt": EDITED, "b.txt": "staged\n"})
    git(root, "add", "b.txt")
    return root


def state(root):
    return git(root, "reflog", "--format=%gs"), git(root, "status", "--short", "-uno")


def rescued(root):
    return [each.read_text() for each in (data_dir(root) / "rescued").rglob("a.txt")]


@pytest.mark.parametrize(
    "script",
    [
        "git diff > .git/p && git checkout -q -- . && cp a.txt .git/seen && git apply .git/p",
        "git stash -q --keep-index && cp a.txt .git/seen && git reset -q --hard "
        "&& git stash pop -q --index",
    ],
    ids=["as pre-commit", "as lint-staged"],
)
def test_a_hook_that_sets_edits_aside_checks_only_the_approved_bytes(cli, root, script):
    git_hook(root, "pre-commit", script)
    git_hook(root, "commit-msg", 'echo "Change-Id: I1" >> "$1"')
    git_hook(root, "post-commit", "git diff --cached --name-only > .git/staged")
    files = files_of(root)
    assert commits(cli, root)["warnings"] == []
    assert (root / ".git/seen").read_text() == stored(root, "HEAD:a.txt") == APPROVED
    assert (root / ".git/staged").read_text() == "b.txt\n"
    assert files_of(root) == files
    assert git(root, "log", "-1", "--format=%B").endswith("Change-Id: I1")


def test_a_failing_hook_keeps_the_message_and_the_edits_that_it_lost(cli, root):
    git_hook(root, "pre-commit", "git checkout -q -- a.txt; echo 'lint says no'; exit 1")
    refused = cli(root, "commit", "-m", "My words")
    assert refused.code == 1
    assert "lint says no" in refused.out
    assert "a.txt" in refused.out
    assert rescued(root) == [EDITED]
    assert stored(root, ":b.txt") == "staged\n"
    (root / ".git/hooks/pre-commit").unlink()
    assert commits(cli, root)["message"] == "My words"


def test_a_commit_that_a_hook_changed_never_reaches_the_branch(cli, root):
    git_hook(root, "pre-commit", "git add a.txt")
    git_hook(root, "post-commit", "touch .git/pushed")
    before = state(root)
    error = cli(root, "commit", "--json").json["error"]
    assert (error["details"]["reason"], error["details"]["paths"]) == ("hook-changed", ["a.txt"])
    assert state(root) == before
    assert not (root / ".git/pushed").exists()
    assert not (root / ".git/index.lock").exists()


def test_the_advice_about_a_hook_that_stages_the_persons_edit_leads_to_a_commit(cli, root):
    git_hook(root, "pre-commit", "git add a.txt")
    git(root, "commit", "-qnm", "Mine")
    assert "git stash -p" in cli(root, "commit").err
    subprocess.run(["git", "stash", "-qp"], cwd=root, input=b"s\nn\ny\n", capture_output=True)
    commits(cli, root)
    git(root, "stash", "pop", "-q")
    assert (stored(root, "HEAD:a.txt"), (root / "a.txt").read_text()) == (APPROVED, EDITED)
    assert cli(root, "audit", "HEAD~..HEAD").code == 0


def test_what_a_formatter_changed_can_be_reviewed_and_committed(cli, root):
    write_files(root, {"a.txt": APPROVED})
    git_hook(root, "pre-commit", "sed -i s/agent/Agent/ a.txt; git add a.txt")
    refused = cli(root, "commit", "-m", "My words")
    assert refused.code == 1 and "waits in the inbox" in refused.out
    keeps(root)
    assert commits(cli, root)["message"] == "My words"
    assert stored(root, "HEAD:a.txt") == lines(l2="Agent")
    assert cli(root, "audit", "HEAD~..HEAD").code == 0


def test_an_amend_by_a_hook_is_taken_off_the_branch(cli, root):
    git_hook(root, "post-commit", '[ -n "$IN" ] || IN=1 git commit -qa --amend --no-edit')
    assert "A hook amended the commit" in commits(cli, root)["warnings"][0]
    assert stored(root, "HEAD:a.txt") == APPROVED


def test_a_commit_that_arrives_meanwhile_is_not_reverted(cli, root):
    other = 'git update-ref HEAD $(git commit-tree -p HEAD -m Other "HEAD^{tree}")'
    git_hook(root, "pre-commit", other)
    assert cli(root, "commit", "--json").refusal == (1, "ERR_PREIMAGE_CHANGED")
    (root / ".git/hooks/pre-commit").unlink()
    commits(cli, root, "-m", "Ours")
    assert git(root, "log", "--format=%s").split() == ["Ours", "Other", "Start"]


@pytest.mark.parametrize(
    ("hook", "victims"),
    [("pre-commit", "$us $PPID"), ("pre-commit", "$us"), ("post-commit", "$us $PPID")],
)
def test_after_a_kill_the_next_commit_tidies_up(cli, root, hook, victims):
    finding_us = "us=$(cut -d' ' -f4 /proc/$PPID/stat); echo $PPID > .git/pid"
    git_hook(root, hook, f'{finding_us}; rm "$0"; git checkout -q -- a.txt; kill -9 {victims}')
    assert in_a_process("--root", root, "commit", "-m", "My words").code == -9
    wait_until(lambda: has_ended((root / ".git/pid").read_text()))
    assert "was cut off" in cli(root, "commit", "--json").json["warnings"][0]
    assert rescued(root) == [EDITED]
    assert git(root, "log", "--format=%s").split("\n") == ["My words", "Start"]
    assert git(root, "status", "--short", "-uno") == "M  b.txt"
    assert not (root / ".git/index.lock").exists()


def test_the_commit_is_signed_if_git_is_set_to_sign(cli, root):
    signer = root / ".git/signer"
    signature = "-----BEGIN PGP SIGNATURE-----\\nmade here\\n-----END PGP SIGNATURE-----\\n"
    git_hook(
        root,
        "../signer",
        f"cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '{signature}'",
    )
    git(root, "config", "gpg.program", str(signer))
    git(root, "config", "commit.gpgsign", "true")
    commits(cli, root)
    assert "made here" in git(root, "cat-file", "commit", "HEAD")
