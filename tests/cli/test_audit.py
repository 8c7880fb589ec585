"""`axiom-tui audit`, on real repositories."""

import shutil
import subprocess
import tempfile

import pytest

from axiom_tui.model.decision import AUTOMATIC, Actor
from axiom_tui.store.git.fingerprint import fingerprint_of_commit
from axiom_tui.store.git.trailers import with_trailers
from tests.support.programs import git
from tests.support.projects import files_of, write_files

pytestmark = pytest.mark.processes

ANA = Actor("Ana", "tui")
SCRIPT = Actor("ci", "script")
LINES = "".join(f"{number}\n" for number in range(10))
OWN_WORK = "Mine\n\nAxiom-Exempt: written by hand"
RANGE = "base..HEAD"


@pytest.fixture
def repo(root):
    git(root, "init", "-q", "-b", "main")
    commit(root, {"f": LINES}, ANA)
    git(root, "branch", "base")
    return root


@pytest.fixture
def audit(cli, repo):
    """The exit code, and the status of each commit, the oldest first."""

    def run(*options, revisions=RANGE, root=repo):
        answer = cli(root, "audit", revisions, "--json", *options)
        assert answer.json["ok"] == (answer.code == 0)
        return answer.code, [each["status"] for each in reversed(answer.json["commits"])]

    return run


def commit(repo, files, *approvers, message="Change"):
    write_files(repo, files)
    git(repo, "add", "-A")
    git(repo, "commit", "-q", "--allow-empty", "-m", message)
    if approvers:
        text = with_trailers(message, approvers, fingerprint_of_commit(repo, "HEAD"))
        git(repo, "commit", "-q", "--amend", "--cleanup=whitespace", "-m", text)
    return git(repo, "rev-parse", "HEAD")


def amend(repo, files):
    write_files(repo, files)
    git(repo, "commit", "-qa", "--amend", "--no-edit", "--allow-empty")


def test_each_commit_is_listed_with_what_is_known_of_it(cli, repo, audit):
    reviewed = commit(repo, {"a": "a\n"}, ANA, Actor("Bo", "cli"))
    commit(repo, {"b": "b\n"}, ANA)
    amend(repo, {"b": "b \n"})
    commit(repo, {"c": "c\n"}, ANA, SCRIPT)
    git(repo, "revert", "--no-edit", reviewed)
    commit(repo, {})
    assert audit() == (1, ["reviewed", "changed", "script", "no-record", "empty"])
    out = cli(repo, "audit", RANGE).out
    assert f"ok    {reviewed[:10]}  reviewed" in out and "Approved by Bo (terminal)" in out
    assert out.endswith(
        "5 commits: reviewed 1, changed since its review 1, decided by a script 1, no record 1, "
        "empty 1.\nThe audit fails for 3 commits.\n--allow-scripts admits what a script decided.\n"
    )


def test_scripts_and_automatic_approvals_pass_only_when_allowed(repo, audit):
    commit(repo, {"a": "a\n"}, SCRIPT)
    commit(repo, {"b": "b\n"}, AUTOMATIC)
    assert audit() == (1, ["script", "script"])
    assert audit("--allow-scripts") == (0, ["script", "script"])
    amend(repo, {"b": "other\n"})
    assert audit("--allow-scripts") == (1, ["script", "changed"])


def test_a_review_survives_a_cherry_pick_and_a_new_message(repo, audit):
    picked = commit(repo, {"f": LINES.replace("5", "five")}, ANA)
    git(repo, "checkout", "-q", "--detach", "base")
    commit(repo, {"f": "top\n" + LINES.replace("3", "three")}, ANA)
    git(repo, "cherry-pick", "-x", picked)
    git(repo, "commit", "-q", "--amend", "-m", "New", "-m", git(repo, "log", "-1", "--format=%b"))
    assert audit(revisions="HEAD") == (0, ["reviewed"] * 3)


def test_a_squash_is_not_what_any_of_its_records_approved(cli, repo, audit):
    commit(repo, {"a": "a\n"}, ANA)
    commit(repo, {"b": "b\n"}, ANA)
    messages = git(repo, "log", "--format=%B", RANGE)
    git(repo, "reset", "--soft", "base")
    commit(repo, {}, message=messages)
    assert audit() == (1, ["changed"])
    assert "records of 2 commits" in cli(repo, "audit", RANGE).out


def test_a_fingerprint_of_another_version_does_not_pass(cli, repo):
    commit(repo, {"a": "a\n"}, message=with_trailers("Later", [ANA], "v2:00"))
    answer = cli(repo, "audit", RANGE)
    assert answer.code == 1 and "newer axiom-tui" in answer.out


def branch_off(repo, name, files):
    git(repo, "checkout", "-q", "-b", name, "base")
    commit(repo, files, ANA)
    git(repo, "checkout", "-q", "main")


@pytest.mark.parametrize("branches", [["one"], ["one", "two"]])
def test_a_merge_passes_only_while_it_adds_nothing(cli, repo, audit, branches):
    branch_off(repo, "one", {"f": LINES.replace("1", "one")})
    branch_off(repo, "two", {"f": LINES.replace("4", "four")})
    commit(repo, {"f": LINES.replace("8", "eight")}, ANA)
    git(repo, "merge", "--no-edit", *branches)
    before = files_of(repo, skip=())
    assert audit() == (0, ["reviewed"] * (len(branches) + 1) + ["merge"])
    assert files_of(repo, skip=()) == before
    amend(repo, {"f": (repo / "f").read_text() + "more\n"})
    answer = cli(repo, "audit", RANGE)
    assert answer.code == 1 and "This merge has changes of its own in f." in answer.out


@pytest.mark.parametrize("how", [["-s", "ours"], ["-X", "theirs"], []])
def test_a_merge_that_chooses_a_side_is_listed_whatever_the_drivers_say(repo, audit, how):
    branch_off(repo, "one", {"f": LINES.replace("1", "one")})
    commit(repo, {"f": LINES.replace("1", "uno"), ".gitattributes": "f merge=union\n"}, ANA)
    git(repo, "merge", "--no-edit", *how, "one")
    assert audit() == (1, ["reviewed", "reviewed", "no-record"])


def test_a_merge_whose_common_ancestor_was_cut_off_is_an_error(cli, repo, tmp_path):
    branch_off(repo, "one", {"a": "a\n"})
    commit(repo, {"b": "b\n"}, ANA)
    git(repo, "merge", "--no-edit", "one")
    git(tmp_path, "clone", "-q", "--depth=2", repo.as_uri(), "cut")
    answer = cli(tmp_path / "cut", "audit", "HEAD^!")
    assert answer.code == 2 and "git fetch --unshallow" in answer.err


def test_a_merge_is_checked_in_a_linked_worktree_with_sha256(cli, root, tmp_path):
    git(root, "init", "-q", "-b", "main", "--object-format=sha256")
    git(root, "branch", "base", commit(root, {"f": LINES}, ANA))
    branch_off(root, "one", {"a": "a\n"})
    commit(root, {"b": "b\n"}, ANA)
    git(root, "merge", "--no-edit", "one")
    git(root, "worktree", "add", "-q", str(tmp_path / "linked"))
    answer = cli(tmp_path / "linked", "audit", "HEAD")
    assert answer.code == 0 and "reviewed 3, clean merge 1" in answer.out


def test_a_replace_ref_or_a_graft_hides_no_commit(repo, audit):
    commit(repo, {"a": "a\n"})
    head = commit(repo, {"b": "b\n"}, ANA)
    git(repo, "replace", "--graft", head, "base")
    write_files(repo, {".git/info/grafts": f"{head} {git(repo, 'rev-parse', 'base')}\n"})
    assert audit() == (1, ["no-record", "reviewed"])


def test_a_bare_clone_is_enough_and_stays_as_it_was(repo, audit, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", str(repo), "bare.git")
    before = sorted(tmp_path.rglob("*"))
    assert audit(revisions="main", root=tmp_path / "bare.git") == (0, ["reviewed"])
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("cut", ["--depth=2", "--filter=blob:none"])
def test_missing_history_is_an_error(cli, repo, tmp_path, cut):
    commit(repo, {"a": "a\n"}, ANA)
    commit(repo, {"b": "b\n"}, ANA)
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", cut, repo.as_uri(), "cut")
    for revisions in ("HEAD", "HEAD~2..HEAD"):
        answer = cli(tmp_path / "cut", "audit", revisions)
        assert answer.code == 2 and "git fetch --unshallow" in answer.err


def test_a_shallow_clone_is_enough_for_the_commits_that_it_has_whole(repo, audit, tmp_path):
    commit(repo, {"a": "a\n"}, ANA)
    commit(repo, {"b": "b\n"}, ANA)
    git(tmp_path, "clone", "-q", "--depth=2", repo.as_uri(), "cut")
    assert audit(revisions="HEAD~..HEAD", root=tmp_path / "cut") == (0, ["reviewed"])


@pytest.mark.parametrize(
    "revisions",
    ["", "nope", "nope..HEAD", "--all", "f", "HEAD:f", "HEAD^{tree}", "..HEAD", "^HEAD"],
)
def test_a_range_that_names_no_commits_is_bad_input(cli, repo, revisions):
    answer = cli(repo, "audit", "--json", "--", revisions)
    assert answer.refusal == (2, "ERR_INVALID_INPUT")


def test_an_empty_range_passes_and_says_so(cli, repo):
    assert cli(repo, "audit", RANGE) == (0, "base..HEAD holds no commits.\n", "")


def test_a_folder_without_git_is_bad_input(cli, root):
    assert cli(root, "audit", "HEAD", "--json").refusal == (2, "ERR_GIT_NOT_REPO")


def test_a_commits_text_cannot_steer_the_terminal(cli, repo):
    message = "\x1b[2J\u202eevil\n\nAxiom-Approval: app \x1b[1A\rok\nAxiom-Fingerprint: v1:0"
    commit(repo, {"a": "a\n"}, message=message)
    out = cli(repo, "audit", RANGE).out
    assert "evil" in out and not set(out) & set("\x1b\u202e\r")


def test_an_exemption_by_option_holds_for_that_commit_alone(cli, repo, audit):
    own = commit(repo, {"a": "a\n"})
    assert audit("--exempt", own) == (0, ["exempt"])
    assert "It is named by --exempt." in cli(repo, "audit", RANGE, "--exempt", own).out
    amend(repo, {"a": "other\n"})
    assert audit("--exempt", own) == (1, ["no-record"])
    assert cli(repo, "audit", RANGE, "--exempt", RANGE, "--json").refusal[0] == 2


@pytest.fixture
def signers(repo, tmp_path):
    """Ana and Bo are allowed, and Eve is not."""
    if not shutil.which("ssh-keygen"):
        pytest.skip("needs ssh-keygen")
    for name in ("ana", "bo", "eve"):
        command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name]
        subprocess.run(command, check=True)
    lines = [f"{name} {(tmp_path / f'{name}.pub').read_text()}" for name in ("ana", "bo")]
    (tmp_path / "signers").write_text("".join(lines))
    git(repo, "config", "gpg.format", "ssh")
    return tmp_path / "signers"


def sign(repo, key):
    git(repo, "commit", "-q", "--amend", "--no-edit", f"-S{key}")


def test_signed_takes_only_an_allowed_ssh_signer(cli, repo, audit, signers):
    options = "--signed", "--allowed-signers", str(signers)
    commit(repo, {"a": "a\n"}, ANA)
    assert audit(*options) == (1, ["reviewed"])
    sign(repo, signers.with_name("eve"))
    assert audit(*options) == (1, ["reviewed"])
    sign(repo, signers.with_name("ana"))
    assert audit(*options) == (0, ["reviewed"])
    answer = cli(repo, "audit", RANGE, "--signed")
    assert answer.code == 1 and "Give --allowed-signers" in answer.out
    git(repo, "config", "gpg.ssh.allowedSignersFile", str(signers))
    assert audit("--signed") == (0, ["reviewed"])

    forged = git(repo, "cat-file", "commit", "HEAD").replace("app Ana", "app Bo")
    signers.with_name("forged").write_text(forged + "\n")
    other = git(repo, "hash-object", "-w", "-t", "commit", str(signers.with_name("forged")))
    assert audit("--signed", revisions=f"base..{other}") == (1, ["reviewed"])


def test_a_commit_exempts_itself_only_with_the_trailer_and_the_named_signer(repo, audit, signers):
    options = "--exempt-signer", "ana", "--allowed-signers", str(signers)
    commit(repo, {"a": "a\n"})
    sign(repo, signers.with_name("ana"))
    commit(repo, {"b": "b\n"}, message=OWN_WORK)
    for name in ("eve", "bo", "ana"):
        commit(repo, {name: "\n"}, message=OWN_WORK)
        sign(repo, signers.with_name(name))
    assert audit(*options) == (1, ["no-record"] * 4 + ["exempt"])
    assert audit(*options, revisions="HEAD~..HEAD") == (0, ["exempt"])
    assert audit("--signed", *options[2:], revisions="HEAD~..HEAD") == (1, ["no-record"])


def test_a_range_cannot_allow_its_own_signer(cli, repo, signers):
    commit(repo, {"keys/signers": f"ana {signers.with_name('eve.pub').read_text()}"}, ANA)
    sign(repo, signers.with_name("eve"))
    git(repo, "config", "gpg.ssh.allowedSignersFile", "keys/signers")
    answer = cli(repo / "keys", "audit", RANGE, "--signed")
    assert answer.code == 2 and "could allow its own signers" in answer.err


@pytest.fixture
def gpg(monkeypatch):
    if not shutil.which("gpg"):
        pytest.skip("needs gpg")

    def run(*arguments, stdin=None):
        command = ["gpg", "--batch", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)

    with tempfile.TemporaryDirectory() as home:  # the path of its agent's socket must be short
        monkeypatch.setenv("GNUPGHOME", home)
        yield run
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], check=True)


def test_signed_takes_only_a_trusted_gpg_key(repo, audit, gpg):
    gpg("--passphrase", "", "--quick-generate-key", "Ana <ana@example.com>", "ed25519")
    commit(repo, {"a": "a\n"}, message=OWN_WORK)
    sign(repo, "ana@example.com")
    options = "--signed", "--exempt-signer", "ana@example.com"
    assert audit(*options) == (0, ["exempt"])
    gpg("--import-ownertrust", stdin=gpg("--export-ownertrust").stdout.replace(":6:", ":2:"))
    gpg("--check-trustdb")
    assert audit(*options) == (1, ["no-record"])
