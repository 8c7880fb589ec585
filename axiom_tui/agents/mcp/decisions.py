"""A person's decision, or the lack of one, as the agent is told it."""

import shlex
from typing import Any

from axiom_tui.agents import feedback
from axiom_tui.engine import results
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ApplyResult
from axiom_tui.review.answers import Answer
from axiom_tui.store.presence import app_is_open
from axiom_tui.store.store import Store


def applied_result(store: Store, answer: Answer) -> ApplyResult | None:
    journal = answer.standing.journal
    return results.committed(store, journal) if answer.state == "applied" and journal else None


def refusal(store: Store, answer: Answer, undoes: str | None = None) -> AxiomError:
    """AXIOM's error for a person who did not confirm. `reason` is the plan's state."""
    if answer.freeze:
        return AxiomError(Code.LOCKED, feedback.about_answer(answer), reason="frozen")
    details: dict[str, Any] = {"manifestDigest": answer.standing.digest, "reason": answer.state}
    if answer.state == "pending":
        details |= {"appOpen": app_is_open(store.tree), "next": "axiom_review_wait"}
    if answer.decision:
        details["decision"] = answer.decision.to_wire()
    if undoes:
        details["undoes"] = undoes
    return AxiomError(Code.CONFIRM_DIGEST_MISMATCH, in_words(store, answer, undoes), **details)


def in_words(store: Store, answer: Answer, undoes: str | None = None) -> str:
    if answer.state == "applied":
        written = f"The plan was approved and is written. {answer.briefing}".strip()
        return "The rollback is done." if undoes else written
    undecided = answer.state == "pending" and not answer.freeze
    words = _pending(store, answer) if undecided else feedback.about_answer(answer)
    return f"About the rollback that you asked for: {words}" if undoes else words


def _pending(store: Store, answer: Answer) -> str:
    again = f"axiom_review_wait with the manifestDigest {answer.standing.digest}"
    if app_is_open(store.tree):
        return f"The reviewer has not decided yet, and nothing was written. Call {again}"
    return (
        "The plan waits for review and nothing was written, but the review app is not open. "
        f"Ask your user to open `axiom-tui --root {shlex.quote(str(store.root))}`. "
        f"Once they have, call {again}"
    )
