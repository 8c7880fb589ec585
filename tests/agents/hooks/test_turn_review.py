"""One review for a turn, and the entry of unreviewed work that it decides."""

import pytest

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.decision import AUTOMATIC, Actor
from axiom_tui.model.feedback import Comment
from axiom_tui.review import decide
from axiom_tui.review.feedback.comments import save_comment
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.policy.waivers import waive
from axiom_tui.review.preview.interdiff import revision_of
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.unreviewed.amend import edit_file, take_back_part
from axiom_tui.store.review_mode import set_review_mode
from tests.support.person import PERSON
from tests.support.projects import sealed
from tests.support.scripted_agent import sh, tree_of

SECRET = "AKIA" + "Q7RZ2M4XK9PLW3TD"
SCRIPT = Actor("script", "script")


@pytest.fixture(autouse=True)
def _turn_mode(person):
    set_review_mode(person.store.data, "turn")


def write(agent, path, line):
    arguments = {"file_path": path, "content": f"{line}\n"}
    return agent.use("Write", arguments, f"echo {line} > {path}")


def test_a_turn_of_edits_and_shell_writes_takes_one_decision(shop, agent, person):
    start = tree_of(shop)
    with person.app():
        agent.prompt("Add the feature")
        assert [write(agent, f"f{number % 5}", number) for number in range(15)] == [""] * 15
        loose = {"file_path": "a.txt", "old_string": " a ", "new_string": "b"}
        assert agent.use("Edit", loose, "echo b > a.txt") == ""
        agent.shell("rm run.sh")
        with agent.waiting(agent.stop) as told:
            assert person.entry().title == "Add the feature"
            assert person.paths() == ["a.txt", "f0", "f1", "f2", "f3", "f4", "run.sh"]
            person.approve()
            assert told() == ""
    assert person.inbox() == []
    person.undo_session()
    assert tree_of(shop) == start


def test_the_hook_leaves_an_edit_to_the_agents_own_permissions(agent):
    _, answer = agent.begin("Write", {"file_path": "b.txt", "content": "b"})
    assert answer.verdict == "abstain"


def test_an_edit_that_fails_a_check_or_is_protected_does_not_pass(shop, agent):
    start = tree_of(shop)
    agent.prompt()
    assert "content.noSecrets" in write(agent, "a.txt", SECRET)
    assert "no agent may edit" in write(agent, ".mcp.json", "x")
    loose = {"file_path": "a.txt", "old_string": " a ", "new_string": "b"}
    assert "content.noSecrets" in agent.use("Edit", loose, f"echo {SECRET} > a.txt")
    assert tree_of(shop) == start


def test_an_edit_of_a_lock_file_flows_and_is_kept_with_its_signal(shop, agent, person):
    (shop / "uv.lock").write_text("old\n")
    agent.prompt()
    assert write(agent, "uv.lock", "new") == ""
    agent.stop()
    assert "dependency-file" in person.signals()
    person.approve()
    assert (shop / "uv.lock").read_text() == "new\n"


def test_a_written_env_file_is_kept_once_its_finding_is_waived(shop, agent, person):
    agent.turn(f"echo KEY={SECRET} > .env; mv a.txt aux.c")
    plan = person.entry()
    assert decide.approve(person.project, plan, plan.digest, WriteContext(PERSON)).error
    (finding,) = assess(person.project, plan).report.findings
    waive(person.store, plan, finding, PERSON, "I asked for it", permanent=False)
    person.approve()
    assert person.inbox() == []
    assert (shop / ".env").read_text() == f"KEY={SECRET}\n"


def test_a_file_with_a_secret_can_be_moved(shop, agent, person):
    (shop / "keys.py").write_text(SECRET)
    agent.turn("mv keys.py src/fixtures.py")
    assert assess(person.project, person.entry()).report.findings[0].preexisting
    person.approve()


def test_a_freeze_stops_an_edit(shop, agent, person):
    person.freeze("Checkout is down")
    assert "Checkout is down" in write(agent, "b.txt", "b")
    assert not (shop / "b.txt").exists()


def test_with_no_app_the_agent_finishes_and_the_entry_waits(agent, person):
    assert agent.turn("echo b > a.txt") == ""
    with person.app():
        assert agent.turn("cat a.txt", prompt="What did you write?") == ""
    assert person.paths() == ["a.txt"]


def test_closing_the_app_lets_the_agent_finish_and_decides_nothing(agent, person):
    with person.app() as app, agent.waiting(agent.turn, "echo b > a.txt") as told:
        app.end()
        assert told() == ""
    assert person.entry().state == "unreviewed"


def test_in_edit_mode_the_stop_is_not_held(agent, person):
    set_review_mode(person.store.data, "edit")
    with person.app():
        assert agent.turn("echo b > a.txt") == ""
    assert person.paths() == ["a.txt"]


def test_a_rejection_sends_the_agent_back_and_the_next_review_opens_on_the_rest(
    shop, agent, person
):
    with person.app():
        with agent.waiting(agent.turn, "echo b > a.txt; echo c > c.txt") as told:
            first = person.entry()
            save_comment(person.store, first, Comment("a.txt", "new", 1, 1, "b", "Spell it out"))
            person.reject("Too curt")
            assert "Too curt" in told()
            assert "Spell it out" in told()
        assert (shop / "a.txt").read_text() == "b\n"
        assert person.entry().is_sent_back
        assert write(agent, "a.txt", "bee") == ""
        with agent.waiting(agent.stop) as told:
            second = person.entry()
            assert second.digest != first.digest
            assert second.paths == ["a.txt", "c.txt"]
            (file,) = revision_of(person.store, second).files
            assert file.contents() == (b"b\n", b"bee\n")
            person.approve()
            assert told() == ""
    assert len(second.work.turns) == 1
    assert person.inbox() == []


def test_an_agent_that_answers_a_rejection_with_no_change_may_stop(agent, person):
    with person.app():
        with agent.waiting(agent.turn, "echo b > a.txt") as told:
            person.reject("Why?")
            told()
        assert agent.stop("Because.") == ""
    assert person.entry().is_sent_back


def test_a_rejection_with_the_agent_gone_reaches_its_next_prompt(agent, person):
    agent.turn("echo b > a.txt")
    person.reject("Too curt")
    assert "Too curt" in agent.prompt("Go on")


def test_taking_back_a_held_turn_tells_the_agent(shop, agent, person):
    with person.app(), agent.waiting(agent.turn, "echo b > a.txt") as told:
        person.take_back()
        assert "took back your changes to a.txt" in told()


def test_a_hand_edit_while_the_turn_is_held_is_the_persons(shop, agent, person):
    with person.app(), agent.waiting(agent.turn, "echo b > a.txt") as told:
        sh(shop, "echo mine > mine.txt")
        person.reject("More")
        told()
    write(agent, "c.txt", "c")
    agent.stop()
    assert person.paths() == ["a.txt", "c.txt"]


def test_keeping_covers_only_what_was_shown(agent, person):
    agent.turn("echo b > a.txt")
    shown = person.entry()
    agent.turn("echo c > a.txt", prompt="Again")
    person.approve(shown)
    assert person.files()[0].contents() == (b"b\n", b"c\n")


def test_work_that_fails_a_check_cannot_be_kept(agent, person):
    agent.turn(f"echo {SECRET} > a.txt")
    plan = person.entry()
    assert decide.approve(person.project, plan, plan.digest, WriteContext(PERSON)).error
    assert person.entry().state == "unreviewed"


def test_a_part_is_taken_back_and_a_file_is_edited(shop, agent, person):
    start, old = tree_of(shop), (shop / "long.txt").read_bytes()
    agent.turn("sed -i 's/^line 1$/first/; s/^line 20$/last/' long.txt; rm run.sh; echo b >a.txt")
    wanted = {"long.txt": old.replace(b"line 20", b"last"), "run.sh": None}
    take_back_part(person.store, person.entry().work, wanted, PERSON)
    edit_file(person.store, person.entry().work, "a.txt", b"b\n", b"bee\n", PERSON)
    contents = {file.path: file.contents()[1] for file in person.files()}
    assert contents == {"a.txt": b"bee\n", "long.txt": wanted["long.txt"]}
    told = agent.prompt("Go on")
    assert "took back a part" in told
    assert "+bee" in told
    agent.stop()
    person.undo_session()
    assert tree_of(shop) == start


def test_an_automatic_approval_joins_the_sessions_entry(shop, agent, person):
    agent.turn("echo b > a.txt")
    digest = sealed(shop, "more", {"c.txt": "c\n"}, agent="claude", run="run-1").manifest_digest
    plan = plan_state_of(person.store, digest)
    decide.approve(person.project, plan, digest, WriteContext(AUTOMATIC))
    assert person.paths() == ["a.txt", "c.txt"]


def test_a_script_in_the_agents_shell_reviews_nothing(shop, agent, person):
    digest = sealed(shop, "more", {"c.txt": "c\n"}).manifest_digest
    agent.prompt()
    call, _ = agent.begin("Bash", {"command": "./approve"})
    plan = plan_state_of(person.store, digest)
    assert not decide.approve(person.project, plan, digest, WriteContext(SCRIPT)).error
    work = person.entry()
    assert decide.approve(person.project, work, work.digest, WriteContext(SCRIPT)).error
    agent.finish(call)
    assert len(person.writes()) == 1
    assert person.paths() == ["c.txt"]
