"""AXIOM's mode `pr`, through the command, the MCP server and the app, on real repositories."""

import os
import subprocess

import pytest

from axiom_tui.engine.write.branch import repository
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.branch import BranchRequest
from axiom_tui.review import decide
from axiom_tui.review.batch.combine import combine
from axiom_tui.review.gate.branch import ask_for
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.cli import COMMAND, apply, in_a_process, states
from tests.support.mcp_client import agent_in_memory, confirming, held
from tests.support.person import PERSON
from tests.support.programs import git
from tests.support.projects import CHECKOUT, files_of, sealed, write_files
from tests.support.reviewer import reviewing

pytestmark = pytest.mark.processes

CHANGE = {"a.txt": "new\n"}


@pytest.fixture
def repo(root):
    write_files(root, {"a.txt": "old\n", "gone.txt": "gone\n", "other.txt": "other\n"})
    git(root, "init", "-q", "-b", "main", "--template=")
    git(root, "config", "user.name", "Ada")
    git(root, "config", "user.email", "ada@example.invalid")
    commit_all(root)
    return root


def commit_all(root):
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")


def add_hook(root, name, script, folder=".git/hooks"):
    write_files(root, {f"{folder}/{name}": f"#!/bin/sh\n{script}\n"})
    (root / folder / name).chmod(0o755)


def propose(root, files=CHANGE, **fields):
    return sealed(root, "change", files, **fields).manifest_digest


def to_branch(cli, root, digest, *options):
    return apply(cli, root, digest, "--pr", "--branch", "topic", *options).json


def committed(root, path):
    return subprocess.check_output(["git", "cat-file", "blob", f"topic:{path}"], cwd=root)


def branches(root):
    """Once nothing is left of a worktree."""
    assert not (root / ".axiom/wt").exists()
    assert len(git(root, "worktree", "list").splitlines()) == 1
    return git(root, "branch", "--format=%(refname:short)").split()


def agent_asks_for_a_branch(root, digest):
    with Project(root) as project:
        ask_for(project.store, plan_state_of(project.store, digest), BranchRequest("topic"))


def test_a_plan_becomes_one_commit_and_the_checkout_stays_as_it_was(cli, repo):
    files = CHANGE | {"gone.txt": None, "bin/[r]un": "#!/bin/sh\n", "never.txt": None}
    bundle = sealed(repo, "change", files, executable=["bin/[r]un"])
    digest = bundle.manifest_digest
    write_files(repo, {"other.txt": "staged\n"})
    git(repo, "add", "other.txt")
    git(repo, "config", "core.fileMode", "false")
    git(repo, "remote", "add", "origin", "https://ada:s3cret@github.com/acme/shop.git")
    before = files_of(repo), (repo / ".git/index").read_bytes(), git(repo, "rev-parse", "HEAD")

    result = apply(cli, repo, digest, "--pr").json

    branch = f"axiom/change/{digest[7:19]}"
    assert (result["mode"], result["status"], result["root"]) == ("pr", "applied", str(repo))
    assert "journal" not in result
    assert result["git"] == {
        "branch": branch,
        "commit": git(repo, "rev-parse", branch),
        "compareUrl": f"https://github.com/acme/shop/compare/main...{branch}?expand=1",
    }
    after = files_of(repo), (repo / ".git/index").read_bytes(), git(repo, "rev-parse", "HEAD")
    assert after == before
    assert branches(repo) == [branch, "main"]
    changed = git(repo, "diff", "--name-status", "main", branch).split()
    assert changed == ["M", "a.txt", "A", "bin/[r]un", "D", "gone.txt"]
    assert git(repo, "ls-tree", f"{branch}:bin").startswith("100755")
    assert git(repo, "log", "-1", "--format=%B", branch).startswith(
        f"axiom: apply change ({digest[7:19]})\n\n"
        f"Manifest: {digest}\nPlan: {bundle.manifest.plan_digest}\n"
    )
    assert cli(repo, "audit", f"main..{branch}", "--allow-scripts").code == 0
    assert cli(repo, "audit", f"main..{branch}").code == 1

    assert states(cli, repo) == {"change": "branched"}
    [entry] = cli(repo, "log", "--json").json["entries"]
    assert (entry["event"], entry["decision"]["branch"]) == ("branched", branch)
    assert entry["decision"]["commit"] == result["git"]["commit"]
    assert not [*repo.glob(".axiom/journal/*.json*"), *repo.glob(".axiom/applied/*")]
    assert "git branch -D" in cli(repo, "rollback", digest, "--confirm", digest).err
    assert cli(repo, "verify").code == 0
    assert apply(cli, repo, digest, "--pr").refusal == (1, "ERR_GIT_BRANCH_EXISTS")
    assert apply(cli, repo, digest).json["status"] == "applied"


def test_the_refusals_come_in_the_order_of_axiom(cli, repo):
    digest = propose(repo, CHANGE | {"new.txt": "new\n"})
    git(repo, "branch", "topic")
    write_files(repo, {"a.txt": "mine\n", "new.txt": "mine\n"})
    (repo / "sub").mkdir()
    below = propose(repo / "sub")
    for name in ("-x", "a..b", "a b", "x.lock", "HEAD", "", "x" * 121):
        result = apply(cli, repo / "sub", below, "--pr", f"--branch={name}").json
        assert (result["mode"], result["error"]["code"]) == ("pr", "ERR_GIT_BRANCH_INVALID")
    assert to_branch(cli, repo / "sub", below)["error"]["code"] == "ERR_GIT_NOT_REPO"
    assert to_branch(cli, repo, digest)["error"]["details"] == {"dirty": ["a.txt", "new.txt"]}
    write_files(repo, {"a.txt": "old\n"})
    (repo / "new.txt").unlink()
    assert to_branch(cli, repo, digest)["error"]["details"] == {"branch": "topic"}


def test_an_edit_that_git_status_hides_does_not_ride_along(cli, repo):
    git(repo, "update-index", "--assume-unchanged", "a.txt")
    write_files(repo, {"a.txt": "local\n", ".gitignore": "*.local\n", "x.local": "local\n"})
    digest = propose(repo, {"a.txt": "local\nnew\n", "x.local": "local\nnew\n"})
    assert to_branch(cli, repo, digest)["error"]["details"] == {"dirty": ["a.txt", "x.local"]}


def test_a_plan_that_head_holds_already_makes_no_branch(cli, repo):
    digest = propose(repo)
    write_files(repo, CHANGE)
    git(repo, "commit", "-qam", "By hand")
    assert to_branch(cli, repo, digest)["status"] == "noop"
    assert branches(repo) == ["main"]


def test_checks_and_a_freeze_hold(cli, repo):
    secret = sealed(repo, "secret", {"key.txt": "AKIA" + "Q7" * 8}).manifest_digest
    assert to_branch(cli, repo, secret)["error"]["code"] == "ERR_CHECKS_FAILED"
    digest = propose(repo)
    assert cli(repo, "freeze", "-m", "Incident").code == 0
    assert to_branch(cli, repo, digest)["error"]["code"] == "ERR_LOCKED"
    assert branches(repo) == ["main"]


@pytest.mark.parametrize(
    ("name", "script", "words"),
    [
        ("pre-commit", "echo lint says no >&2; exit 1", "lint says no"),
        ("pre-commit", "echo more >> other.txt; git add other.txt", "hook changed other.txt"),
        ("commit-msg", 'echo bare > "$1"', "trailers"),
    ],
)
def test_a_hook_that_fails_or_changes_the_commit_leaves_no_branch(cli, repo, name, script, words):
    add_hook(repo, name, script, ".untracked-hooks")
    git(repo, "config", "core.hooksPath", ".untracked-hooks")
    result = to_branch(cli, repo, propose(repo))
    assert (result["status"], result["error"]["code"]) == ("rolled-back", "ERR_GIT_FAILED")
    assert words in result["error"]["message"]
    assert branches(repo) == ["main"]
    assert states(cli, repo) == {"change": "pending"}


def test_a_rejection_while_the_hooks_run_stands(cli, repo):
    digest = propose(repo)
    reject = f"{' '.join(COMMAND)} --root {repo} reject {digest} -m No"
    add_hook(repo, "pre-commit", f"cd {CHECKOUT}; {reject}")
    assert to_branch(cli, repo, digest)["error"]["code"] == "ERR_CONFLICT"
    assert branches(repo) == ["main"]


@pytest.mark.parametrize(
    ("name", "left", "state"),
    [("pre-commit", ["main"], "pending"), ("post-commit", ["main", "topic"], "branched")],
)
def test_recovery_clears_up_after_a_kill(cli, repo, name, left, state):
    digest = propose(repo)
    add_hook(repo, name, "kill -9 $(ps -o ppid= -p $PPID); exit 1")
    command = "apply", digest, "--confirm", digest, "--pr", "--branch", "topic"
    assert in_a_process("--root", repo, *command, cwd=CHECKOUT).code == -9
    assert os.listdir(repo / ".axiom/wt")
    assert cli(repo, "recover").code == 0
    assert branches(repo) == left
    assert states(cli, repo) == {"change": state}


def test_a_filter_may_encode_the_content_but_not_change_it(cli, repo):
    write_files(repo, {".gitattributes": "*.enc filter=turn\n*.strip filter=strip\n"})
    commit_all(repo)
    git(repo, "config", "filter.turn.clean", "tr a-z n-za-m")
    git(repo, "config", "filter.turn.smudge", "tr a-z n-za-m")
    git(repo, "config", "filter.strip.clean", "sed /private/d")
    lossy = sealed(repo, "lossy", {"x.strip": "a\nprivate\n"}).manifest_digest
    assert to_branch(cli, repo, lossy)["error"]["details"] == {"reason": "filter"}
    assert to_branch(cli, repo, propose(repo, {"x.enc": "abc\n"}))["status"] == "applied"
    assert committed(repo, "x.enc") == b"nop\n"


def test_line_ends_change_on_the_branch_as_they_did_in_the_diff(cli, repo):
    git(repo, "config", "core.autocrlf", "input")
    write_files(repo, {"converted.txt": "a\r\nb\r\n"})
    commit_all(repo)
    files = {"a.txt": "old\r\n", "new.bat": "x\r\n", "converted.txt": "a\r\nc\r\n"}
    assert to_branch(cli, repo, propose(repo, files), "-m", "Mine")["status"] == "applied"
    assert [committed(repo, path) for path in files] == [b"old\r\n", b"x\r\n", b"a\nc\n"]
    assert git(repo, "log", "-1", "--format=%s", "topic") == "Mine"


GITHUB = "https://github.com/a/b/compare/main...x/y?expand=1"
GITLAB = "https://gitlab.test/a/b/c/-/merge_requests/new?merge_request%5Bsource_branch%5D=x%2Fy"


def test_the_link_follows_origin_and_holds_no_credential(repo):
    links = {
        "git@github.com:a/b.git": GITHUB,
        "ssh://git@github.com:22/a/b": GITHUB,
        "https://token:p@ss@github.com/a/b.git/?access_token=x#y": GITHUB,
        "https://oauth2:token@gitlab.test/a/b/c.git": GITLAB,
        "https://gitlab.bot:123/ss@example.test/a/b": None,
        "https://github.com.example.test/a/b": None,
        "../github.com/a/b": None,
    }
    for remote, link in links.items():
        git(repo, "config", "remote.origin.url", remote)
        assert repository.compare_url(repo, "x/y") == link


def test_a_plan_that_waits_for_a_branch_reaches_the_files_only_on_purpose(cli, repo):
    digest = propose(repo)
    cli(repo, "show", digest)
    with Project(repo) as project:
        read = plan_state_of(project.store, digest)
        agent_asks_for_a_branch(repo, digest)
        result = decide.approve(project, read, digest, WriteContext(PERSON), read.tree)
        assert result.error.details == {"reason": "pr", "branch": "topic"}
        [obstacle] = combine(project, [read]).obstacles
        assert "branch topic" in obstacle.error.message
    assert "--no-pr" in apply(cli, repo, digest).json["error"]["message"]
    assert "Read the diff again" in apply(cli, repo, digest, "--pr").json["error"]["message"]
    assert "makes the branch topic" in cli(repo, "show", digest).out
    assert (repo / "a.txt").read_bytes() == b"old\n"
    assert apply(cli, repo, digest, "--no-pr").json["mode"] == "fs"
    assert ((repo / "a.txt").read_bytes(), branches(repo)) == (b"new\n", ["main"])


async def test_a_person_approves_an_agents_branch_in_the_app(cli, repo):
    async with agent_in_memory(repo) as agent:
        digest = await agent.seals(repo, "change", CHANGE)
        asked = confirming(digest) | {"mode": "pr", "branch": "topic", "commitMessage": "[b]Mend"}
        call, _ = await held(repo, agent.gets("apply", **asked))
        for switched in ({"mode": "fs"}, {"branch": "other"}, {"commitMessage": "Other"}):
            assert (await agent.is_refused("apply", **asked | switched))["code"] == "ERR_CONFLICT"
        async with reviewing(repo) as reviewer:
            await reviewer.sees("Approving makes the branch topic", "diff")
            await reviewer.press("a")
            await reviewer.sees("[b]Mend")
            assert "Approving makes the branch topic" in reviewer.dialog
            await reviewer.confirm(digest)
            await reviewer.sees("Committed to the branch topic")
        result = await call
        assert (result["status"], result["git"]["branch"]) == ("applied", "topic")
        again = await agent.gets("apply", **asked)
        assert again["error"]["code"] == "ERR_GIT_BRANCH_EXISTS"
        answer = await agent.gets("review_wait", manifestDigest=digest)
        assert (answer["status"], answer["result"]["git"]) == ("branched", result["git"])
    assert ((repo / "a.txt").read_bytes(), committed(repo, "a.txt")) == (b"old\n", b"new\n")
    assert cli(repo, "audit", "main..topic").code == 0


async def test_a_credential_in_an_agents_message_does_not_reach_the_commit(repo):
    async with agent_in_memory(repo, autonomy="auto", wait=0) as agent:
        asked = confirming(await agent.seals(repo, "change", CHANGE))
        message = "Mend\n\nTested with mysql -phunter2hunter2"
        await agent.gets("apply", **asked, mode="pr", branch="topic", commitMessage=message)
    assert "Tested with mysql -p[redacted]\n" in git(repo, "log", "-1", "--format=%B", "topic")


async def test_under_auto_only_a_protected_path_waits_for_a_person(repo):
    async with agent_in_memory(repo, autonomy="auto", wait=0) as agent:
        digest = await agent.seals(repo, "change", CHANGE)
        result = await agent.gets("apply", **confirming(digest), mode="pr", branch="topic")
        assert result["status"] == "applied"
        digest = await agent.seals(repo, "settings", {".claude/settings.json": "{}"})
        error = await agent.is_refused("apply", **confirming(digest), mode="pr")
        assert error["details"]["reason"] == "pending"
    assert branches(repo) == ["main", "topic"]
