import pytest

from axiom_tui.agents.notes.channel import send_the_queue
from axiom_tui.extras.ax_code.notes import NOT_PAUSED, STEERED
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
    assert [note.id for note in notes] == list(server.tasks)
    row = server.tasks[notes[1].id]
    assert row["status"] == "paused"
    assert row["payload"]["body"]["model"] == "large"


def test_a_queued_note_waits_for_the_person_when_the_turn_ends(server, channel, session, agent):
    note = channel.queue(agent, "later")
    server.end_turn(session)
    assert session.received == []
    assert channel.notes(agent) == [note._replace(status="queued", reason="")]


def test_a_note_that_could_not_be_paused_says_so_until_a_retry(server, channel, agent):
    server.fail_next(500, on="/pause")
    with pytest.raises(AxiomError, match="may not be paused"):
        channel.queue(agent, "later")
    assert [note.reason for note in channel.notes(agent)] == [NOT_PAUSED]
    channel.queue(agent, "later")
    assert [row["status"] for row in server.tasks.values()] == ["paused"]


def test_a_note_that_starts_before_its_pause_reads_as_sent(server, channel, session, agent):
    server.before_next(lambda: server.end_turn(session), on="/pause")
    assert channel.queue(agent, "later").status == "applied"


def test_a_failed_edit_loses_nothing_and_can_be_retried(server, channel, agent):
    note = channel.queue(agent, "old")
    server.fail_next(500, on="/edit")
    with pytest.raises(AxiomError):
        channel.edit(agent, note, "new")
    assert note in channel.notes(agent)
    channel.edit(agent, note, "new")
    assert shown(channel, agent) == [("new", "queued")]


def test_an_edit_that_comes_too_late_is_refused(server, channel, agent):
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
