"""The commands on work that an agent has already written."""

import pygit2
import pytest

from axiom_tui.store import sessions
from axiom_tui.store.db.connection import SCAN_PROBLEM
from tests.support.agent_turns import entry, hears, recording, shell_call, works
from tests.support.cli import apply, roll_back, states, undo
from tests.support.projects import files_of, sealed, write_files

LINES = "".join(f"line {number}\n" for number in range(1, 21))
SED = "sed 's/^line 2$/two/' a.txt > new && mv new a.txt"
START = {"a.txt": LINES, "old.txt": "old\n", ".gitignore": ".env\n", ".env": "KEY=hunter2old\n"}


@pytest.fixture
def shop(root):
    pygit2.init_repository(root)
    write_files(root, START)
    return root


@pytest.fixture
def digest(cli, shop):
    works(shop, "Tidy up", SED, "rm old.txt", closing="All tidy.")
    return entry(cli, shop)["manifestDigest"]


def texts_of(root):
    return {path: content.decode() for path, (content, _) in files_of(root).items()}


def edit_by_hand(root):
    write_files(root, {"a.txt": (root / "a.txt").read_text().replace("line 19", "mine")})


def test_list_status_show_and_log_describe_it(cli, shop, digest):
    work = entry(cli, shop)
    assert work["paths"] == ["a.txt", "old.txt"]
    assert (work["title"], work["session"], work["verdict"]) == ("Tidy up", "run-1", "pass")
    assert work["turn"] == {"id": 1, "prompt": "Tidy up", "closingMessage": "All tidy."}
    assert "unreviewed  Tidy up  +1 -2  now  claude" in cli(shop, "list").out

    status = cli(shop, "status", "--json").json
    assert (status["unreviewed"], status["waiting"], status["reviewMode"]) == (1, 0, "edit")
    assert cli(shop, "show", digest, "--json").json["commands"] == [SED, "rm old.txt"]
    for command in (["show", digest[7:15]], ["show", "#2"], ["log"], ["log", "turn:1"]):
        text = cli(shop, *command).out
        for part in ("turn:1  session:run-1", "> Tidy up", "│ All tidy.", "$ rm old.txt"):
            assert part in text, command


def test_a_plan_keeps_the_title_of_its_turn_once_it_is_decided(cli, shop):
    with recording(shop) as recorder:
        recorder.begin_turn("Add a greeting")
        plan = sealed(shop, "greet", {"hello": "hi\n"}, agent="claude", run="run-1")
        recorder.end_turn()
    assert "pass  Add a greeting  +1 -0  now  claude" in cli(shop, "list").out
    apply(cli, shop, plan.manifest_digest)
    assert "applied  Add a greeting  +1 -0  now  claude" in cli(shop, "list", "--all").out


def test_apply_keeps_it_and_needs_its_digest(cli, shop, digest):
    written = files_of(shop)
    assert "+two" in cli(shop, "apply", digest, "--dry-run", "--json").json["diff"]
    assert cli(shop, "apply", digest, "--json").refusal == (1, "ERR_CONFIRM_DIGEST_MISMATCH")
    assert entry(cli, shop)["manifestDigest"] == digest

    assert "Kept “Tidy up”: 2 files." in cli(shop, "apply", digest, "--confirm", digest).out
    assert states(cli, shop) == {}
    assert files_of(shop) == written
    assert "$ rm old.txt" in cli(shop, "show", digest).out
    for command in (["apply", "--confirm", digest], ["apply", "--dry-run"], ["check"], ["dismiss"]):
        assert "was kept already" in cli(shop, *command, digest).err, command


def test_a_digest_does_not_keep_what_was_written_after_it(cli, shop, digest):
    works(shop, "More", "echo more > more.txt")
    assert "gets a new digest" in apply(cli, shop, digest).json["error"]["message"]
    assert "more.txt" in entry(cli, shop)["paths"]


def test_failing_checks_stop_it_from_being_kept(cli, shop):
    works(shop, "Log in", "echo PASSWORD=mine > .env")
    work = entry(cli, shop)
    assert work["verdict"] == "fail"
    assert cli(shop, "check", work["manifestDigest"]).code == 1
    assert apply(cli, shop, work["manifestDigest"]).refusal == (1, "ERR_CHECKS_FAILED")


def test_reject_tells_the_agent_and_leaves_the_files(cli, shop, digest):
    written = files_of(shop)
    assert cli(shop, "test", digest, "--command", "grep two a.txt && cat old.txt").code == 1
    assert cli(shop, "reject", digest, "-m", "Keep old.txt", "--with-test").code == 0

    message = hears(shop)
    assert "Keep old.txt" in message
    assert "cat old.txt" in message
    assert files_of(shop) == written
    assert "sent back" in cli(shop, "list").out
    assert "Keep old.txt" in cli(shop, "show", digest, "--json").json["briefing"]

    works(shop, "Go on", "echo old > old.txt")
    assert entry(cli, shop)["paths"] == ["a.txt"]
    assert roll_back(cli, shop, digest).refusal == (1, "ERR_CONFLICT")


def test_dismissed_work_can_be_reopened(cli, shop, digest):
    assert "reopen" in cli(shop, "dismiss", digest).out
    assert states(cli, shop) == {}
    assert cli(shop, "reopen", digest).code == 0
    assert entry(cli, shop)["manifestDigest"] == digest
    assert cli(shop, "reopen", digest, "--json").refusal == (1, "ERR_CONFLICT")


def test_no_script_keeps_work_while_an_agents_shell_runs(cli, shop, digest):
    with recording(shop) as recorder, shell_call(recorder, "axiom-tui apply"):
        assert apply(cli, shop, digest).refusal == (1, "ERR_ROOT_NOT_ALLOWED")
        assert cli(shop, "dismiss", digest, "--json").refusal == (1, "ERR_ROOT_NOT_ALLOWED")
    assert entry(cli, shop)["manifestDigest"] == digest


@pytest.mark.parametrize("decision", [None, "apply", "dismiss"])
def test_an_entrys_own_digest_takes_it_back(cli, shop, digest, decision):
    if decision:
        options = ["--confirm", digest] if decision == "apply" else []
        assert cli(shop, decision, digest, *options).code == 0
    assert roll_back(cli, shop, digest).json["status"] == "rolled-back"
    assert texts_of(shop) == START
    assert "took back your changes to a.txt, old.txt" in hears(shop)
    assert cli(shop, "status", "--json").json["unreviewed"] == 0
    assert cli(shop, "verify").code == 0


def test_the_undo_of_a_session_keeps_a_hand_edit_and_can_be_taken_back(cli, shop, digest):
    edit_by_hand(shop)
    works(shop, "More", "sed 's/^line 9$/nine/' a.txt > new && mv new a.txt")
    written = files_of(shop)
    assert cli(shop, "rollback", "session:run-1", "--json").code == 1

    assert undo(cli, shop, "session:run")["manifestDigest"] is None
    assert texts_of(shop) == START | {"a.txt": LINES.replace("line 19", "mine")}
    assert cli(shop, "rollback", "session:run-1", "--json").json["status"] == "noop"

    undo(cli, shop, "#4")
    assert files_of(shop) == written
    assert entry(cli, shop)["paths"] == ["a.txt", "old.txt"]


def test_the_undo_of_a_turn_leaves_the_others(cli, shop, digest):
    works(shop, "More", "echo more >> a.txt")
    undo(cli, shop, "turn:1")
    assert texts_of(shop) == START | {"a.txt": LINES + "more\n"}
    assert entry(cli, shop)["title"] == "More"


def test_a_conflict_with_a_hand_edit_needs_force(cli, shop, digest):
    write_files(shop, {"a.txt": LINES.replace("line 2\n", "mine\n")})
    assert cli(shop, "rollback", digest, "--dry-run", "--json").refusal == (1, "ERR_CONFLICT")
    assert list(undo(cli, shop, digest, "--force")["rescued"]) == ["a.txt"]
    assert texts_of(shop) == START


def test_a_ref_that_names_nothing_says_why(cli, shop, digest):
    works(shop, "Other", "echo b > b.txt", session="run-2")
    for ref, cause in {
        "turn:9": "There is no turn 9",
        "turn:x": "takes a turn's number",
        "session:": "takes a session's id",
        "session:zzz": "No session",
        "session:run": "fits the sessions run-1, run-2",
        "#9": "never landed",
    }.items():
        for command in ("rollback", "diff"):
            answer = cli(shop, command, ref)
            assert answer.code == 2
            assert cause in answer.err
    assert "--redo needs a plan" in cli(shop, "rollback", "turn:1", "--redo").err
    assert "--and-later needs a plan" in cli(shop, "rollback", digest, "--and-later").err


def test_no_command_prints_a_masked_value(cli, shop):
    works(shop, "Change the key", "sed s/old/new/ .env > new && mv new .env && echo b > b.txt")
    digest = entry(cli, shop)["manifestDigest"]

    def printed(*commands):
        answers = [cli(shop, *each, *form) for each in commands for form in ([], ["--json"])]
        assert [answer for answer in answers if answer.code == 2] == []
        return "".join(answer.out + answer.err for answer in answers)

    text = printed(["show", digest], ["check", digest], ["apply", digest, "--dry-run"])
    assert "KEY=‹value 2›" in text
    text += printed(["rollback", digest, "--dry-run"], ["diff", digest], ["diff", "turn:1"])
    apply(cli, shop, digest)
    undo(cli, shop, digest)
    undo(cli, shop, "#2")
    for ref in (digest, "#1", "#2", "#3"):
        text += printed(["show", ref], ["diff", ref], ["rollback", ref, "--dry-run"])
    text += printed(["diff", "#2..#2"], ["log"]) + cli(shop, "log", "--format", "markdown").out
    assert [line for line in text.splitlines() if "hunter2" in line] == []


@pytest.mark.parametrize("command", ["list", "status"])
def test_the_work_of_a_killed_agent_shows(cli, shop, command):
    with recording(shop) as recorder:
        recorder.begin_turn("Tidy up")
        recorder.open(recorder.call("call", "rm old.txt", True, None))
        (shop / "old.txt").unlink()
        sessions.end(recorder.store.data, "run-1")
    answer = cli(shop, command).out
    assert ("unreviewed work" if command == "status" else "unreviewed  Tidy up") in answer


def test_status_reports_a_scan_that_failed(cli, shop):
    with recording(shop) as recorder:
        recorder.store.database.remember(SCAN_PROBLEM, "The scan failed.")
    assert cli(shop, "status", "--json").json["scanProblem"] == "The scan failed."
    assert "The scan failed." in cli(shop, "status").out
