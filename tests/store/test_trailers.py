"""No text can forge or hide a trailer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.model.decision import AUTOMATIC, Actor
from axiom_tui.model.errors import AxiomError
from axiom_tui.store.git.trailers import Record, exemption_in, records_in, with_trailers

ANA = Actor("Ana Lima <ana@example.com>", "tui")
PIECES = ["Axiom-Approval: app X", "axiom-fingerprint : v1:0", "Axiom-Exempt: mine", "---", "a"]
SEPARATORS = ["\n", "\r", "\r\n", "\0", " ", "\t", "\x85", "\u2028", "\udcff"]
TEXT = st.lists(st.sampled_from(PIECES + SEPARATORS)).map("".join)


@settings(max_examples=100)
@given(TEXT, TEXT)
def test_neither_a_message_nor_a_name_adds_or_hides_one(text, name):
    message = with_trailers(f"{text}.", [Actor(name, "script")], "v1:1")
    [record] = records_in(message)
    assert ([actor.via for actor in record.approvers], record.fingerprint) == (["script"], "v1:1")
    assert exemption_in(message) is None
    assert "---" not in message.split("\n")


def test_they_join_the_trailers_that_a_message_ends_in():
    text = "Fix: it\n\nCo-authored-by: B <b@example.com>\n"
    assert with_trailers(text, [ANA, AUTOMATIC, ANA], "v1:1") == (
        f"{text}Axiom-Approval: app {ANA.name}\nAxiom-Approval: automatic auto\n"
        "Axiom-Fingerprint: v1:1\n"
    )
    assert with_trailers("Fix: it", [ANA], "v1:1").startswith("Fix: it\n\nAxiom-Approval")


def test_they_are_read_with_crlf_and_with_text_after_them():
    message = with_trailers("Fix", [ANA], "v1:1") + "\n(cherry picked)\n"
    assert records_in(message.replace("\n", "\r\n")) == [Record((ANA,), "v1:1")]


def test_an_unknown_or_misplaced_approval_is_no_persons():
    [record] = records_in(with_trailers("Fix", [ANA], "v1:1") + "Axiom-Approval: robot R\n")
    assert record.approvers == (ANA, Actor("R", "script"))


def test_a_fingerprint_without_an_approval_is_no_record():
    assert records_in("Fix\n\nAxiom-Fingerprint: v1:1\n") == []


def test_an_empty_message_is_refused():
    with pytest.raises(AxiomError, match="empty"):
        with_trailers(" \n", [ANA], "v1:1")
