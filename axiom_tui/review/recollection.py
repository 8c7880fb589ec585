"""What was said in a root's reviews, as an agent may read it again: redacted, and no drafts."""

import re
from typing import Literal, NamedTuple

from axiom_tui.engine.sealed_plan import verified_intent
from axiom_tui.review.redaction import redacted
from axiom_tui.store.store import Store

Kind = Literal["intent", "decision", "comment", "note"]

SCANNED_RECORDS = 100
SCANNED_CHARACTERS = 32_000
_EXCERPT_CHARACTERS = 3000
_PAGE_CHARACTERS = 12_000
_LEAD_CHARACTERS = 500


class Position(NamedTuple):
    """A record's place in the order. It never changes, whatever is recorded later."""

    at: str
    kind: Kind
    number: int


_AFTER_ALL = Position("9999", "note", 0)


class _Record(NamedTuple):
    position: Position
    digest: str
    text: str


class Excerpt(NamedTuple):
    position: Position
    digest: str
    name: str
    text: str
    truncated: bool


class Page(NamedTuple):
    excerpts: list[Excerpt]
    scanned: int
    resume_before: Position | None
    """None once nothing older is left."""


def recollect(
    store: Store,
    query: str,
    limit: int,
    before: Position | None = None,
    digest: str | None = None,
    kind: Kind | None = None,
) -> Page:
    """Newest first. Nothing in the page, its counts included, depends on a credential's value."""
    records = _records(store, before or _AFTER_ALL, digest, kind)
    wanted = re.compile(re.escape(query), re.IGNORECASE)
    excerpts: list[Excerpt] = []
    scanned, room = 0, _PAGE_CHARACTERS
    for record in records[:SCANNED_RECORDS]:
        if excerpt := _excerpt(store, record, wanted):
            room -= len(excerpt.text)
            if room < 0:  # it opens the next page instead
                break
            excerpts.append(excerpt)
        scanned += 1
        if len(excerpts) == limit:
            break
    more = scanned < len(records)
    return Page(excerpts, scanned, records[scanned - 1].position if more else None)


def _records(
    store: Store, before: Position, digest: str | None, only: Kind | None
) -> list[_Record]:
    most = SCANNED_RECORDS + 1  # the extra one tells that there is more
    records = []

    def add(kind: Kind, rows: list[tuple[str, int, str, str]]) -> None:
        for at, number, about, text in rows:
            records.append(_Record(Position(at, kind, number), about, text))

    if only in (None, "intent"):
        add("intent", store.catalogue.intents_before(before, digest, most))
    if only in (None, "decision"):
        add("decision", store.decisions.told_before(before, digest, most))
    if only in (None, "comment"):
        add("comment", store.comments.sent_before(before, digest, most))
    if only in (None, "note") and digest is None:
        add("note", store.notes.delivered_before(before, most))
    return sorted(records, reverse=True)


def _excerpt(store: Store, record: _Record, wanted: re.Pattern[str]) -> Excerpt | None:
    summary = store.catalogue.summary(record.digest)
    name = redacted(summary.name) if summary else ""
    text = redacted(record.text)
    found = wanted.search(text, endpos=SCANNED_CHARACTERS)
    if not found and not wanted.search(name):
        return None
    if record.position.kind == "intent" and not _is_verified(store, record):
        return None
    lead = found.start() - _LEAD_CHARACTERS if found else 0
    start = max(0, min(lead, len(text) - _EXCERPT_CHARACTERS))
    shown = text[start : start + _EXCERPT_CHARACTERS]
    return Excerpt(record.position, record.digest, name, shown, truncated=shown != text)


def _is_verified(store: Store, intent: _Record) -> bool:
    bundle = store.bundles.find(intent.digest)
    plan = store.catalogue.plan(intent.digest)
    return bundle is not None and verified_intent(plan, bundle.manifest) == intent.text
