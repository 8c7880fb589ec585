"""Whatever a tool call changes is recorded, with the app closed, and is given its author."""

import pytest

from axiom_tui.review.record.turns import catch_up
from axiom_tui.review.undo.apply import UndoRequest
from axiom_tui.store import sessions
from tests.support.scripted_agent import Agent, sh, tree_of

SECRET = "AKIA" + "Q7RZ2M4XK9PLW3TD"


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("sed -i s/19/21/ src/cart.py", ["src/cart.py"]),
        ("for f in *.txt; do tr a-z A-Z <$f >tmp; mv tmp $f; done", ["a.txt", "long.txt"]),
        ("git mv a.txt b.txt", ["a.txt", "b.txt"]),
        ("rm -r src run.sh", ["run.sh", "src/cart.py"]),
        ("echo half > a.txt; exit 3", ["a.txt"]),
    ],
    ids=["sed", "formatter", "git mv", "rm", "failing"],
)
def test_a_shell_write_is_recorded_shown_and_undoable(command, paths, shop, agent, person):
    start = tree_of(shop)
    assert agent.turn(command) == ""
    assert person.log() == [("tool", command, paths)]
    assert person.entry().state == "unreviewed"
    assert person.paths() == paths
    person.take_back()
    assert tree_of(shop) == start
    assert person.inbox() == []


def test_a_call_that_changes_nothing_leaves_no_trace(agent, person):
    agent.turn("cat a.txt", "touch a.txt", "cp a.txt b; mv b a.txt")
    assert person.writes() == []


def test_a_file_that_came_and_went_needs_no_review(agent, person):
    agent.turn("echo x > tmp.txt", "rm tmp.txt")
    assert person.inbox() == []
    assert person.store.operations.unreviewed() == []


def test_another_mcp_servers_write_is_recorded_under_its_tool(agent, person):
    agent.prompt()
    agent.use("mcp__files__write", {"to": "b.txt"}, "echo b > b.txt")
    assert person.log() == [("tool", "mcp__files__write", ["b.txt"])]


def test_a_subagents_write_belongs_to_the_turn_even_after_its_stop(agent, person):
    agent.prompt()
    task, _ = agent.begin("Task", {"prompt": "Help"})
    agent.shell("echo b > b.txt", agent_id="helper")
    agent.finish(task)
    agent.stop()
    sh(agent.root, "echo mine > mine.txt")
    agent.shell("echo c > c.txt", agent_id="helper")
    assert person.log() == [
        ("tool", "echo b > b.txt", ["b.txt"]),
        ("tool", "echo c > c.txt", ["c.txt"]),
    ]
    assert len(person.entry().work.turns) == 1


def test_a_background_process_is_recorded_in_the_turn_and_after_it(shop, agent, person):
    agent.prompt()
    agent.use("Bash", {"command": "watch", "run_in_background": True}, "true")
    sh(shop, "echo 1 > early.txt")
    agent.stop()
    sh(shop, "echo 2 > late.txt")
    agent.prompt("Go on")
    assert person.log() == [("unknown", "watch", ["early.txt"]), ("unknown", "watch", ["late.txt"])]
    assert person.paths() == ["early.txt"]


def test_an_agent_that_reports_no_prompts_is_recorded_call_by_call(shop, agent, person):
    agent.shell("echo b > b.txt")
    sh(shop, "echo mine > a.txt")
    agent.shell("echo c > c.txt")
    assert person.paths() == ["b.txt", "c.txt"]


def test_what_a_killed_agent_wrote_is_recorded(shop, agent, person):
    agent.prompt()
    agent.begin("Bash", {"command": "make"})
    sh(shop, "rm a.txt")
    sessions.end(person.store.data, agent.session)
    catch_up(person.store)
    assert person.log() == [("unknown", "make", ["a.txt"])]
    assert person.store.turns.open() == []


def test_an_edit_between_turns_is_the_persons_and_survives_the_undo(shop, agent, person):
    agent.turn("sed -i 's/^line 1$/first/' long.txt")
    sh(shop, "sed -i 's/^line 10$/mine/' long.txt; echo mine > a.txt")
    agent.turn("sed -i 's/^line 20$/last/' long.txt", prompt="And the end")
    (file,) = person.files()
    old, new = (set(side.split(b"\n")) for side in file.contents())
    assert new - old == {b"first", b"last"}
    person.take_back()
    assert (shop / "long.txt").read_text().split("\n")[::9] == ["line 1", "mine", "line 19"]
    assert (shop / "long.txt").read_text().endswith("line 20\n")
    assert (shop / "a.txt").read_text() == "mine\n"


def test_a_change_between_two_calls_is_unknown_and_comes_up_for_review(shop, agent, person):
    agent.prompt()
    agent.shell("true")
    sh(shop, "echo who > a.txt")
    agent.shell("echo b > b.txt")
    assert person.log() == [("unknown", "", ["a.txt"]), ("tool", "echo b > b.txt", ["b.txt"])]
    assert "unknown-author" in person.signals()


def test_a_call_that_never_ended_is_not_blamed_for_what_changed_since(shop, agent, person):
    agent.prompt()
    agent.begin("Bash", {"command": "make"})
    sh(shop, "echo mine > a.txt")
    agent.prompt("Not that")
    assert "unknown-author" in person.signals()


@pytest.mark.parametrize("during", ["a command", "a hold"])
def test_a_hand_edit_after_an_interruption_is_the_persons(during, shop, agent, person):
    agent.prompt()
    if during == "a command":
        agent.shell("exit 130", is_interrupt=True)
    else:
        write = "Write", {"file_path": "a.txt", "content": "b"}
        with person.app(), agent.waiting(agent.begin, *write) as answer:
            agent.request.interrupted.set()
            answer()
    sh(shop, "echo mine > a.txt")
    agent.prompt("Not that")
    assert person.writes() == []


def test_a_change_while_two_agents_are_in_calls_is_unknown(shop, agent, person):
    other = Agent(shop, "run-2")
    agent.prompt()
    other.prompt()
    call, _ = other.begin("Bash", {"command": "make"})
    agent.shell("echo b > b.txt")
    sh(shop, "echo c > c.txt")
    other.finish(call)
    assert person.log() == [("unknown", "echo b > b.txt", ["b.txt"]), ("tool", "make", ["c.txt"])]
    entries = {plan.work.session: plan.paths for plan in person.inbox()}
    assert entries == {"run-1": ["b.txt"], "run-2": ["c.txt"]}


def test_under_a_freeze_a_write_is_flagged_and_the_agent_is_told_to_stop(agent, person):
    agent.prompt()
    person.freeze("Checkout is down")
    assert agent.shell("cat a.txt; echo x > out.log") == ""
    told = agent.shell("echo b > a.txt")
    assert "Checkout is down" in told
    assert "changed a.txt" in told
    assert "Stop" in told
    assert "despite-freeze" in person.signals()
    person.take_back()
    assert (agent.root / "a.txt").read_text() == "a\n"


def test_a_turn_keeps_its_prompt_command_and_closing_message_redacted(agent, person):
    agent.prompt(f"Use the key {SECRET} for uploads")
    agent.shell(f"KEY={SECRET} sed -i s/a/b/ a.txt")
    agent.stop(f"I used {SECRET}.")
    (write,) = person.writes()
    assert person.entry().title.startswith("Use the key ")
    assert write.turn.closing.startswith("I used ")
    assert write.line_counts == (1, 1)
    stored = [each.read_bytes() for each in person.store.data.root.rglob("*") if each.is_file()]
    assert not any(SECRET.encode() in each for each in stored)


def test_text_that_utf8_cannot_hold_is_recorded(agent, person):
    agent.prompt("half \ud83d")
    agent.use("Bash", {"command": "echo \ud83d"}, "echo b > a.txt")
    agent.stop("half \ud83d")
    assert person.entry().work.turns[0].closing.startswith("half")


@pytest.mark.parametrize("step", ["prompt", "call", "look", "stop"])
def test_the_agent_is_told_once_that_its_work_was_taken_back(step, agent, person):
    agent.turn("echo b > a.txt")
    person.take_back()
    told = {
        "prompt": agent.prompt,
        "call": lambda: agent.shell("true"),
        "look": lambda: agent.use("Read", {"file_path": "a.txt"}, "true"),
        "stop": agent.stop,
    }[step]
    assert "took back your changes to a.txt" in told()
    assert told() == ""


def test_one_turn_is_taken_back_and_the_later_one_stays(shop, agent, person):
    agent.turn("sed -i 's/^line 1$/first/' long.txt", "rm a.txt")
    agent.turn("echo more >> long.txt", prompt="More")
    person.undo(UndoRequest(person.writes()[0], "merge", extent="turn"))
    assert (shop / "a.txt").exists()
    (file,) = person.files()
    old, new = file.contents()
    assert new == old + b"more\n"
    assert (shop / "long.txt").read_text().split("\n")[::20] == ["line 1", "more"]
    person.take_back()
    assert sh(shop, "git diff --quiet") == 0


def test_calls_that_run_side_by_side_are_both_named(root, agent, person):
    agent.prompt()
    commands = ["echo p > p.txt", "echo q > q.txt"]
    calls = [agent.begin("Bash", {"command": each})[0] for each in commands]
    sh(root, "; ".join(commands))
    for call in calls:
        agent.finish(call)
    assert person.log() == [("tool", "\n".join(commands), ["p.txt", "q.txt"])]


@pytest.mark.parametrize(
    "command",
    [
        "echo mysql -uroot -pZq9sEcretPw db > a.txt",
        "echo curl -u bob:Zq9sEcretPw example.invalid > a.txt",
        "echo deploy --api-token 'Zq9sEcretPw x' > a.txt",
        "echo WEBHOOK=Zq9sEcretPw >> .env",
    ],
)
def test_a_password_in_a_command_is_not_stored(command, shop, agent, person):
    agent.turn(command)
    [(_, stored, _)] = person.log()
    assert stored.startswith("echo ")
    assert "Zq9s" not in stored


def test_a_forced_undo_brings_back_for_review_only_what_it_restores(shop, agent, person):
    other = Agent(shop, "run-2")
    agent.turn("echo first >> long.txt; echo new > new.txt")
    other.turn("sed -i 1d long.txt")
    person.undo_session()
    latest, *_ = person.store.operations.writes_of("session", "run-2")
    person.undo(UndoRequest(latest, "force", extent="session"))
    assert person.paths() == ["long.txt"]
