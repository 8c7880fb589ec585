"""The commands of an incident: `log` with filters, `rollback` in each way, `freeze`, `gc`."""

import json
import shutil

import pytest

from axiom_tui.model.digests import sha256_hex
from axiom_tui.store import layout
from axiom_tui.store.copies import path_of
from tests.support.cli import apply, roll_back, states
from tests.support.programs import git
from tests.support.projects import applied, data_dir, files_of, sealed, write_files
from tests.support.terminal import in_a_terminal

OLD = "rate = 1\n\n\nfee = 1\n"
NEW = OLD.replace("rate = 1", 'rate = "Ünï" * 2')


def undo(cli, root, digest, *options):
    preview = cli(root, "rollback", digest, *options, "--dry-run", "--json").json
    return cli(root, "rollback", digest, *options, "--confirm", preview["confirmDigest"], "--json")


def forget_the_copies(root):
    shutil.rmtree(data_dir(root) / layout.COPIES)
    shutil.rmtree(root / layout.BACKUPS)


@pytest.fixture
def tax(root):
    write_files(root, {"src/cart.py": OLD})
    files = {"src/cart.py": NEW}
    return applied(
        root, "raise-tax", files, intent="Follow the law.", agent="codex"
    ).manifest_digest


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        (["LAW"], ["raise-tax"]),
        (['"üNÏ" * 2'], ["raise-tax"]),
        (["fee = 1"], []),
        (["it's OR % \udcff\0"], []),
        (["too risky"], ["risky"]),
        (["path:src"], ["raise-tax"]),
        (["path:*.md", "state:rej"], ["risky"]),
        (["path:[id]"], ["jot", "jot"]),
        (["path:cart"], []),
        (["file:cart.py"], []),
        (["state:applied"], ["raise-tax"]),
        (["state:rolled-back,rejected"], ["risky", "jot", "jot"]),
        (["agent:codex", "by:script", "since:5m"], ["raise-tax"]),
        (["by:outside"], []),
        (["until:2001-01-01"], []),
        (["since:#2", "until:#2"], ["jot"]),
        (["line:src/cart.py:1"], ["raise-tax"]),
        (["line:src/cart.py:4"], []),
    ],
)
def test_filters(cli, root, tax, terms, names):
    roll_back(cli, root, applied(root, "jot", {"app/[id]/a.md": "a\n"}).manifest_digest)
    cli(root, "reject", sealed(root, "risky", {"b.md": "b\n"}).manifest_digest, "-m", "Too risky")
    entries = cli(root, "log", *terms, "--json").json["entries"]
    assert [entry["name"] for entry in entries] == names


@pytest.mark.parametrize(
    "term", ["since:noon", "state:odd", "line:a", "line:src/cart.py:9", "since:#9"]
)
def test_a_faulty_filter_is_bad_input(cli, root, tax, term):
    assert cli(root, "log", term, "--json").refusal[0] == 2


def test_a_line_is_traced_through_edits_above_it(cli, root, tax):
    write_files(root, {"src/cart.py": "# one\n" + NEW})
    applied(root, "comment", {"src/cart.py": "# two\n# one\n" + NEW})
    authors = [
        cli(root, "log", f"line:src/cart.py:{n}", "--json").json["entries"] for n in (1, 2, 3)
    ]
    assert [[entry["name"] for entry in each] for each in authors] == [
        ["comment"],
        [],
        ["raise-tax"],
    ]


def test_an_undo_plan_needs_its_own_digest_which_binds_the_files(cli, root, tax):
    write_files(root, {"src/cart.py": NEW + "mine = 1\n"})
    digest = cli(root, "rollback", tax, "--force", "--dry-run", "--json").json["confirmDigest"]
    write_files(root, {"src/cart.py": NEW + "mine = 2\n"})
    for confirmation in (tax, digest):
        refused = cli(root, "rollback", tax, "--force", "--confirm", confirmation, "--json")
        assert refused.refusal == (1, "ERR_CONFIRM_DIGEST_MISMATCH")

    rescued = undo(cli, root, tax, "--force").json["rescued"]

    assert (root / "src/cart.py").read_text() == OLD
    assert (root / rescued["src/cart.py"]).read_text() == NEW + "mine = 2\n"
    assert states(cli, root) == {"raise-tax": "rolled-back", "undo-raise-tax": "applied"}
    undo(cli, root, tax, "--redo")
    assert (root / "src/cart.py").read_text() == NEW + "mine = 2\n"


def test_a_conflict_is_shown_and_writes_nothing(cli, root, tax):
    write_files(root, {"src/cart.py": OLD.replace("rate = 1", "rate = 3")})
    before = files_of(root)
    answer = cli(root, "rollback", tax, "--merge", "--confirm", tax)
    assert answer.code == 1
    assert files_of(root) == before
    assert "+>>>>>>> before the change" in answer.out
    assert "ERR_CONFLICT" in answer.err


def test_old_bytes_come_back_past_the_checks_and_a_redo_is_the_plan_itself(cli, root):
    write_files(root, {"db.py": "db_pwd = 'three plain words'\n"})
    before = files_of(root)
    digest = applied(root, "scrub", {"db.py": "\n"}).manifest_digest
    undo(cli, root, digest)
    assert undo(cli, root, digest, "--redo").json["confirmDigest"] == digest
    applied(root, "later", {"later.txt": "later\n"})

    undo(cli, root, digest, "--and-later")

    assert files_of(root) == before
    assert undo(cli, root, digest).json["status"] == "noop"
    assert cli(root, "verify").code == 0


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_lost_bytes_are_found_in_git_history(cli, root, newline):
    project = root / "inner"
    write_files(project, {"a.txt": f"old{newline}"})
    git(root, "init", "-b", "main")
    git(root, "-c", "core.autocrlf=true", "add", ".")
    git(root, "commit", "-m", "Old")
    digest = applied(project, "edit", {"a.txt": "new\n"}).manifest_digest
    assert cli(project, "rollback", digest, "--dry-run", "--json").json["warnings"] == []
    git(root, "commit", "-am", "New")
    git(root, "switch", "-c", "release")
    forget_the_copies(project)

    branch, committed = undo(cli, project, digest).json["warnings"]

    assert (project / "a.txt").read_bytes() == f"old{newline}".encode()
    assert branch == "This was applied on main, and you are on release."
    assert "Afterwards, commit a.txt, and push" in committed


def test_lost_bytes_are_found_in_another_bundle_or_else_named(cli, root, tax):
    later = applied(root, "later", {"src/cart.py": "later\n"}).manifest_digest
    forget_the_copies(root)
    assert roll_back(cli, root, later).code == 0
    assert (root / "src/cart.py").read_text() == NEW
    assert roll_back(cli, root, tax).json["error"]["details"]["missing"] == ["src/cart.py"]


def test_anyone_freezes_and_only_a_person_lifts_it(cli, root, tax):
    waiting = sealed(root, "more", {"more.txt": "more\n"}).manifest_digest
    assert cli(root, "freeze", "--json").refusal == (2, "ERR_USAGE")
    assert cli(root, "freeze", "-m", "Checkout is down").code == 0

    assert "Checkout is down" in apply(cli, root, waiting).json["error"]["message"]
    assert cli(root, "status", "--json").json["freeze"]["reason"] == "Checkout is down"
    assert roll_back(cli, root, tax).code == 0
    assert undo(cli, root, tax, "--redo").refusal == (1, "ERR_LOCKED")
    assert cli(root, "freeze", "--lift", "--json").refusal == (1, "ERR_LOCKED")

    with in_a_terminal("freeze", "--lift", "--root", root) as terminal:
        assert terminal.exit_code() == 0
    assert apply(cli, root, waiting).code == 0


def test_a_report_keeps_text_as_text_and_leaves_credentials_out(cli, root):
    write_files(root, {"db.py": "db_pwd = 'three plain words'\n"})
    digest = applied(root, "scrub", {"db.py": "```\n# Heading\n"}, intent="<b>|x").manifest_digest
    cli(root, "rollback", digest, "--confirm", digest, "-m", "a|b\n# token=k9Xw2LpQ7zRt")

    report = cli(root, "log", "--format", "markdown").out
    lines = cli(root, "log", "--format", "jsonl").out

    assert "| a\\|b \\# token=\\[redacted\\] |" in report
    assert "Intent: \\<b\\>\\|x" in report
    assert "````text\nM db.py" in report
    assert not any(secret in report + lines for secret in ("three plain", "k9Xw2"))
    events = [(each["event"], each["paths"]) for each in map(json.loads, lines.splitlines())]
    assert events == [("applied", ["db.py"]), ("rolled-back", ["db.py"])]


def test_verify_names_the_first_bad_entry(cli, root, tax):
    for name in ("second", "third"):
        applied(root, name, {"a.txt": name})
    for name in ("second", "third"):
        (data_dir(root) / path_of(sha256_hex(name.encode()))).write_text("corrupt")
    assert "The first bad entry is #2 second" in cli(root, "verify").out


def test_gc_says_what_would_be_lost_and_prunes_only_when_told(cli, root, tax):
    write_files(root, {"base.txt": "base\n"})
    sealed(root, "waiting", {"base.txt": "changed\n"})
    before = files_of(data_dir(root) / layout.COPIES)
    assert cli(root, "gc", "--older-than", "1d", "--yes", "--json").json["status"] == "noop"
    unasked = cli(root, "gc", "--max-size", "0")
    assert unasked.code == 2
    assert files_of(data_dir(root) / layout.COPIES) == before
    assert "#1 raise-tax" in unasked.out

    assert cli(root, "gc", "--max-size", "0K", "--yes", "--json").json["copies"] == 2

    assert list(files_of(data_dir(root) / layout.COPIES)) == [sha256_hex(b"base\n") + ".zst"]
    assert cli(root, "verify").code == 0
    assert cli(root, "log", "--json").json["entries"][0]["event"] == "pruned"


def test_a_change_that_a_forced_undo_brought_back_can_be_taken_back_again(cli, root, tax):
    fee = applied(root, "fee", {"src/cart.py": NEW.replace("fee = 1", "fee = 2")}).manifest_digest
    undo(cli, root, tax, "--merge")
    (root / "src/cart.py").chmod(0o600)
    assert "#3 Undo: raise-tax" in undo(cli, root, fee, "--force").json["warnings"][0]
    assert files_of(root)["src/cart.py"] == (NEW.encode(), 0o600)

    undo(cli, root, tax)

    assert (root / "src/cart.py").read_text() == OLD
    assert cli(root, "verify").code == 0


def test_an_earlier_apply_of_a_recurring_digest_is_named_by_its_number(cli, root):
    write_files(root, {"flag": "off"})
    for state in ("on", "off", "on"):
        applied(root, state, {"flag": state})
    for number, state in [(3, "off"), (2, "on"), (1, "off")]:
        assert undo(cli, root, f"#{number}").code == 0
        assert (root / "flag").read_text() == state


def test_after_a_redo_a_line_has_its_author_and_the_log_one_row_for_each_action(cli, root, tax):
    applied(root, "later", {"later.txt": "later\n"})
    undo(cli, root, undo(cli, root, tax, "--and-later").json["confirmDigest"])
    assert "raise-tax" in cli(root, "log", f"line:{root}/src/cart.py:1").out.split()
    assert cli(root, "log").out.count(" by script") == 4
    assert roll_back(cli, root, tax).code == 0


def test_a_change_that_was_committed_with_later_edits_is_known_as_committed(cli, root, tax):
    write_files(root, {"src/cart.py": NEW + "mine = 1\n"})
    for command in (["init"], ["add", "src"], ["commit", "-m", "Both"]):
        git(root, *command)
    assert "is committed" in undo(cli, root, tax, "--merge").json["warnings"][0]
