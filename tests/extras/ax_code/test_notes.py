from concurrent.futures import ThreadPoolExecutor

import pytest

from axiom_tui.extras.ax_code.notes import UNKNOWN
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.feedback import ENDED_FIRST, Note

STEER = "POST .*/steering"


def test_recipients_are_the_root_sessions(server, session, channel):
    server.add_session("A subagent", parent=session.id)
    idle = server.add_session("Write docs")
    assert [(found.key, found.detail) for found in channel.recipients()] == [
        (idle.id, "Write docs, idle"),
        (session.id, "Fix the parser, busy"),
    ]


def test_a_note_follows_its_receipt_and_keeps_a_seen_outcome(channel, session, agent):
    assert channel.send(agent, " Use tabs\n", "any id!") == Note("any id!", "Use tabs", "accepted")
    session.apply_receipts()
    assert channel.notes(agent) == [Note("any id!", "Use tabs", "applied")]
    session.evict_receipts()
    assert channel.send(agent, "Use tabs", "any id!").status == "applied"
    assert session.receipts == {}
    assert session.received == ["Use tabs"]


def test_an_evicted_receipt_is_unknown(channel, session, agent):
    channel.send(agent, "Use tabs", "a")
    session.evict_receipts()
    assert channel.notes(agent) == [Note("a", "Use tabs", "accepted", UNKNOWN)]


def test_a_note_whose_turn_died_does_not_reach_the_next(channel, session, agent):
    channel.send(agent, "Use tabs", "a")
    session.end_generation()
    assert channel.send(agent, "Use tabs", "a") == Note("a", "Use tabs", "rejected", ENDED_FIRST)
    assert session.received == []


@pytest.mark.parametrize("race", ["start_generation", "end_generation"])
def test_a_stale_generation_starts_over(server, channel, session, agent, race):
    server.before_next(getattr(session, race), on=STEER)
    channel.send(agent, "Use tabs", "a")
    session.apply_receipts()
    assert session.received == ["Use tabs"]
    assert channel.notes(agent) == [Note("a", "Use tabs", "applied")]


def test_it_starts_over_only_once(server, channel, session, agent):
    for _ in range(2):
        server.before_next(session.start_generation, on=STEER)
    assert channel.send(agent, "Use tabs", "a").reason == "generation_not_active"
    assert len(session.receipts) == 2


@pytest.mark.parametrize("is_idle", [False, True])
@pytest.mark.parametrize("failure", ["lost reply", 409, 429, 500])
def test_a_retry_delivers_once(server, channel, session, agent, is_idle, failure):
    server.add_task(session, "Use tabs", "prompt", status="completed")
    if is_idle:
        session.end_generation()
    if failure == "lost reply":
        server.drop_next(on="POST")
    else:
        server.fail_next(failure, on="POST", headers={"retry-after": "0"})
    with pytest.raises(AxiomError):
        channel.send(agent, "Use tabs", "a")
    session.apply_receipts()
    session.start_generation()
    channel.send(agent, "Use tabs", "a")
    session.apply_receipts()
    assert session.received == ["Use tabs"]
    assert channel.notes(agent) == [Note("a", "Use tabs", "applied")]


def test_another_process_tells_a_retry_from_a_conflict(server, connect, channel, session, agent):
    channel.send(agent, "Use tabs", "a")
    session.apply_receipts()
    session.end_generation()
    assert connect(server.url).send(agent, "Use tabs", "a").status == "applied"
    for sender in (channel, connect(server.url)):
        with pytest.raises(AxiomError) as raised:
            sender.send(agent, "Use spaces", "a")
        assert raised.value.code is Code.CONFLICT
    assert session.received == ["Use tabs"]


def test_a_refused_draft_can_be_reworded(server, channel, agent):
    server.fail_next(409, on=STEER)
    with pytest.raises(AxiomError):
        channel.send(agent, "Use tabs", "a")
    assert channel.send(agent, "Use spaces", "a").status == "accepted"


def test_two_threads_start_one_turn(channel, session, agent):
    session.end_generation()
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: channel.send(agent, "Use tabs", "a"), range(2))
    session.apply_receipts()
    assert first == second
    assert session.received == ["Use tabs"]


def test_the_row_that_backs_a_note_shows_only_once_requeued(server, channel, session, agent):
    channel.send(agent, "Use tabs", "a")
    row = server.add_task(session, "Use tabs", status="cancelled")
    row["payload"]["steeredInto"] = session.generation
    assert [note.status for note in channel.notes(agent)] == ["accepted"]
    session.end_generation()
    row["status"] = "queued"
    assert [note.status for note in channel.notes(agent)] == ["rejected", "queued"]


@pytest.mark.parametrize("text", [" \n", "😀" * 8001, "\udcff"], ids=["blank", "long", "broken"])
def test_bad_text_is_refused_before_any_call(server, channel, agent, text):
    with pytest.raises(AxiomError) as raised:
        channel.send(agent, text, "a")
    assert raised.value.code is Code.INVALID_INPUT
    assert server.requests == []
