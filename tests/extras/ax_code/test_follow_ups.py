import pytest

from axiom_tui.agents.notes.channel import send_the_queue
from axiom_tui.extras.ax_code.notes import STEERED
from axiom_tui.model.errors import AxiomError, Code


def shown(channel, agent):
    return [(note.text, note.status) for note in channel.notes(agent)]


def test_the_queue_is_sent_in_order_from_an_idle_session(channel, session, agent):
    session.end_generation()
    _, unwanted, _ = [channel.queue(agent, text) for text in ("one", "two", "three")]
    channel.cancel(agent, unwanted)
    assert [note.status for note in send_the_queue(channel, agent)] == ["applied", "accepted"]
    session.apply_receipts()
    assert session.received == ["one", "three"]
    assert shown(channel, agent) == [("one", "applied"), ("three", "applied")]


def test_a_follow_up_does_not_overtake_one_that_is_starting(channel, session, agent):
    session.end_generation()
    session.starts_turns = False
    for text in ("one", "two", "three"):
        channel.queue(agent, text)
    assert [note.status for note in send_the_queue(channel, agent)] == ["accepted", "rejected"]
    assert [note.text for note in channel.notes(agent)] == ["one", "two", "three"]


def test_a_vetoed_follow_up_stays_queued(channel, session, agent):
    session.vetoes = True
    assert channel.send_now(agent, channel.queue(agent, "one")).reason == "admission_rejected"
    assert shown(channel, agent) == [("one", "queued")]


def test_lost_replies_queue_and_steer_once(server, channel, session, agent):
    server.drop_next(on="POST /task-queue$")
    server.drop_next(on="/steer$")
    with pytest.raises(AxiomError):
        channel.queue(agent, "one")
    note = channel.queue(agent, "one")
    with pytest.raises(AxiomError):
        channel.send_now(agent, note)
    assert channel.send_now(agent, note).status == "accepted"
    session.evict_receipts()
    assert channel.notes(agent) == [note._replace(status="accepted", reason=STEERED)]


def test_an_edit_keeps_the_order_the_pause_and_the_model(server, channel, session, agent):
    server.add_task(session, "one")
    server.add_task(session, "two", status="paused")["payload"]["body"]["model"] = "large"
    server.add_task(session, "three")
    channel.edit(agent, channel.notes(agent)[1], "TWO")
    notes = channel.notes(agent)
    assert [note.text for note in notes] == ["one", "TWO", "three"]
    row = server.tasks[notes[1].id]
    assert row["status"] == "paused"
    assert row["payload"]["body"]["model"] == "large"


@pytest.mark.parametrize("step", ["POST /task-queue$", "/cancel"])
def test_a_failed_edit_loses_nothing_and_can_be_retried(server, channel, agent, step):
    note = channel.queue(agent, "old")
    server.fail_next(500, on=step)
    with pytest.raises(AxiomError):
        channel.edit(agent, note, "new")
    assert note in channel.notes(agent)
    channel.edit(agent, note, "new")
    assert shown(channel, agent) == [("new", "queued")]


def test_an_edit_that_comes_too_late_is_withdrawn(server, channel, agent):
    note = channel.queue(agent, "old")
    server.before_next(lambda: server.tasks[note.id].update(status="running"), on="POST")
    with pytest.raises(AxiomError) as raised:
        channel.edit(agent, note, "new")
    assert raised.value.code is Code.CONFLICT
    assert shown(channel, agent) == [("old", "applied")]


def test_an_attachment_is_never_dropped(server, channel, session, agent):
    server.add_task(session, "see this")["payload"]["body"]["parts"].append({"type": "file"})
    [note] = channel.notes(agent)
    assert channel.send_now(agent, note).status == "rejected"
    with pytest.raises(AxiomError):
        channel.edit(agent, note, "new")
    assert channel.notes(agent) == [note]


def test_finished_rows_do_not_hide_the_queue(server, channel, session, agent):
    for _ in range(500):
        server.add_task(session, "done", "prompt", status="completed")
    server.add_task(session, "one")
    assert shown(channel, agent) == [("one", "queued")]
