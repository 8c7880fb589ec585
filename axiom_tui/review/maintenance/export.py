"""A range of history as an incident report, or as JSON lines. Credentials are left out."""

import json
from collections.abc import Iterator
from typing import Any

from axiom_tui.model import clock
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count
from axiom_tui.review.history.descriptions import local_time, story_of, warning_of
from axiom_tui.review.history.details import details_of
from axiom_tui.review.history.log import Entry
from axiom_tui.review.history.search import approver_of
from axiom_tui.review.preview.text import diff_text, fenced, plain
from axiom_tui.review.privacy.redaction import redacted
from axiom_tui.review.undo.preview import undo_status_of
from axiom_tui.store.git.repo import checkout_of
from axiom_tui.store.store import Store


def json_lines(store: Store, entries: list[Entry]) -> Iterator[str]:
    """Oldest first."""
    paths = store.plan_index.paths()
    for entry in reversed(entries):
        listed = paths.get(entry.digest or "")
        document = entry.to_wire() | {"paths": listed.split("\n") if listed else []}
        yield json.dumps(_without_credentials(document))


def markdown_report(store: Store, history: list[Entry], entries: list[Entry]) -> Iterator[str]:
    """Blocks, oldest first, that a blank line separates."""
    yield f"# Incident report: {plain(store.root.name)}"
    yield _summary(store, entries)
    yield "## Timeline"
    header = ["| Time | Entry | Event | Plan | By | Reason |", "| --- " * 6 + "|"]
    yield "\n".join([*header, *map(_row, reversed(entries))])
    for entry in reversed(entries):
        if entry.digest and not entry.is_derived and entry.event in ("applied", "rolled-back"):
            yield from _account(store, history, entry)


def _summary(store: Store, entries: list[Entry]) -> str:
    error, freeze = store.chain.read().error, store.decisions.freeze()
    branch, commit = checkout_of(store.root)
    zone = clock.local_zone()
    facts = [f"Written at {local_time(clock.now())}. Times are {zone}."]
    facts.append(f"It covers {count(len(entries), 'event')}.")
    facts += [f"The checkout is on {branch or 'no branch'}, at {commit[:7]}."] if commit else []
    facts.append(f"The chain is broken: {error}." if error else "The chain is whole.")
    facts += [f"The gate is frozen: {redacted(freeze.reason)}"] if freeze else []
    return "\n".join(f"- {plain(fact)}" for fact in facts)


def _row(entry: Entry) -> str:
    event = f"{entry.event}, since taken back" if entry.taken_back else entry.event
    plan = f"{entry.name} {short(entry.digest)}" if entry.digest else ""
    reason = redacted(entry.decision.reason) if entry.decision else ""
    cells = [local_time(entry.at), str(entry.seq or ""), event, plan, approver_of(entry), reason]
    return f"| {' | '.join(map(plain, cells))} |"


def _account(store: Store, history: list[Entry], entry: Entry) -> Iterator[str]:
    preview, undo_status = details_of(store, entry).preview, undo_status_of(store, history, entry)
    yield f"## {plain(entry.label)}: {entry.event}"
    facts = [entry.digest, warning_of(entry), *story_of(entry)]
    facts += [preview.intent and f"Intent: {preview.intent}", undo_status and undo_status.sentence]
    yield "\n".join(f"- {plain(redacted(fact))}" for fact in facts if fact)
    yield fenced(redacted(diff_text(preview.files)), "text")


def _without_credentials(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_credentials(each) for key, each in value.items()}
    return redacted(value) if isinstance(value, str) else value
