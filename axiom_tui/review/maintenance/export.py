"""A range of history as an incident report, or as JSON lines. Credentials are left out."""

import json
from collections.abc import Iterator
from dataclasses import replace

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.model import clock
from axiom_tui.model.digests import short
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count
from axiom_tui.review.history.descriptions import local_time, story_of, warning_of
from axiom_tui.review.history.details import details_of
from axiom_tui.review.history.search import approver_of
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.text import diff_text, fenced, plain
from axiom_tui.review.privacy.redaction import redacted, redacted_file, redacted_wire
from axiom_tui.review.undo.preview import undo_status_of
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.git.repo import checkout_of
from axiom_tui.store.store import Store


def json_lines(store: Store, entries: list[Operation]) -> Iterator[str]:
    """Oldest first."""
    paths = store.plan_index.paths()
    for entry in reversed(entries):
        listed = paths.get(entry.digest or "")
        document = entry.to_wire() | {"paths": listed.split("\n") if listed else []}
        yield json.dumps(redacted_wire(document))


def markdown_report(store: Store, entries: list[Operation]) -> Iterator[str]:
    """Blocks, oldest first, that a blank line separates."""
    yield f"# Incident report: {plain(store.root.name)}"
    yield _summary(store, entries)
    yield "## Timeline"
    header = ["| Time | Entry | Event | Plan | By | Reason |", "| --- " * 6 + "|"]
    yield "\n".join([*header, *map(_row, reversed(entries))])
    for entry in reversed(entries):
        if entry.digest and not entry.is_derived and entry.event in ("applied", "rolled-back"):
            yield from _account(store, entry)


def _summary(store: Store, entries: list[Operation]) -> str:
    error, freeze = import_foreign(store).error, store.decisions.freeze()
    branch, commit = checkout_of(store.root)
    zone = clock.local_zone()
    facts = [f"Written at {local_time(clock.now())}. Times are {zone}."]
    facts.append(f"It covers {count(len(entries), 'event')}.")
    facts += [f"The checkout is on {branch or 'no branch'}, at {commit[:7]}."] if commit else []
    facts.append(f"The chain is broken: {error}." if error else "The chain is whole.")
    facts += [f"The gate is frozen: {redacted(freeze.reason)}"] if freeze else []
    return "\n".join(f"- {plain(fact)}" for fact in facts)


def _row(entry: Operation) -> str:
    event = f"{entry.kind}, since {entry.fate}" if entry.fate else entry.kind
    plan = f"{entry.title} {short(entry.digest)}" if entry.digest else ""
    reason = redacted(entry.decision.reason) if entry.decision else ""
    cells = [local_time(entry.at), str(entry.seq or ""), event, plan, approver_of(entry), reason]
    return f"| {' | '.join(map(plain, cells))} |"


def _account(store: Store, entry: Operation) -> Iterator[str]:
    preview, undo_status = details_of(store, entry).preview, undo_status_of(store, entry)
    yield f"## {plain(entry.label)}: {entry.kind}"
    facts = [entry.digest, warning_of(entry), *story_of(entry)]
    facts += [preview.intent and f"Intent: {preview.intent}", undo_status and undo_status.sentence]
    yield "\n".join(f"- {plain(redacted(fact))}" for fact in facts if fact)
    yield fenced(redacted(diff_text(list(map(_redacted_change, preview.files)))), "text")


def _redacted_change(file: FileChange) -> FileChange:
    """Whole files are redacted, since a hunk may show a key's lines without its header."""
    if file.view == "masked":
        return file
    old, new = file.contents()
    safe_old, safe_new = old and redacted_file(old), new and redacted_file(new, old or b"")
    if (safe_old, safe_new) == (old, new):
        return file
    remark = "a line with a credential changes" if old != new and safe_old == safe_new else ""
    return replace(file, diff=FileDiff(safe_old, safe_new), remark=remark)
