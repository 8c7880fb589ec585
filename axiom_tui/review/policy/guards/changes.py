"""Refusing a guard whose files were changed by the plan, or by an agent with nobody looking."""

import time
from collections.abc import Iterator
from functools import partial

from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.write.past import find_content
from axiom_tui.model.change import Version
from axiom_tui.model.digests import fingerprint
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.guards import SCRIPT_CHANGED
from axiom_tui.model.paths import parents_of
from axiom_tui.model.wording import some, storable
from axiom_tui.review.policy.guards.sources import Sources
from axiom_tui.review.state.guard_runs import holds_the_lock
from axiom_tui.review.state.work import all_work
from axiom_tui.store import layout
from axiom_tui.store.open_calls import open_calls
from axiom_tui.store.scan_table import ScanTable, scan_table
from axiom_tui.store.store import Store

_SECONDS_FOR_A_SCAN = 3.0
_OWN = (
    "This changes {paths}, which the guard runs or may load. Read that change, then waive this "
    "finding in the app to go on without the guard. Or leave that change out."
)
_BY_WORK = (
    "Unreviewed work changed {paths}, which the guard runs or may load. "
    "Keep that work or take it back first."
)
_UNSEEN = (
    "An agent changed {paths}, which the guard runs or may load, and nobody has reviewed that. "
    "Review it once it is in the inbox, reopen it if it was dismissed, or restore the file."
)


def require_unchanged(store: Store, inputs: CheckInputs, sources: Sources) -> None:
    if own := dict(_own_changes(inputs, sources)):
        raise _refusal(_OWN, own)
    # In this order, since a scan moves a change from the first list to the second.
    unscanned = [] if holds_the_lock() else _not_yet_scanned(store, sources)
    if by_work := dict(_unreviewed_changes(store, sources)):
        raise _refusal(_BY_WORK, by_work)
    if unseen := dict(_unseen_changes(store, sources, unscanned)):
        raise _refusal(_UNSEEN, unseen)


def _refusal(text: str, hashes: dict[str, str]) -> AxiomError:
    """`match` makes a waiver end when these files change again."""
    paths = sorted(map(storable, hashes))
    match = fingerprint(*(part for pair in sorted(hashes.items()) for part in pair))
    message = text.format(paths=some(paths))
    return AxiomError(Code.FACT_DISABLED, message, reason=SCRIPT_CHANGED, facts={"match": match})


def _own_changes(inputs: CheckInputs, sources: Sources) -> Iterator[tuple[str, str]]:
    for artifact in inputs.manifest.artifacts:
        path = artifact.path
        old, new = partial(inputs.replaced_content, path), partial(inputs.contents.get, path)
        if sources.are_changed_by(path, old, new):
            yield path, artifact.sha256 or ""


def _unreviewed_changes(store: Store, sources: Sources) -> Iterator[tuple[str, str]]:
    for work in all_work(store):
        for path, before, after in work.changes:
            old, new = (
                partial(work.net.read, path, each.sha256) if each else bytes
                for each in (before, after)
            )
            if sources.are_changed_by(path, old, new):
                yield path, after.sha256 if after else ""


def _unseen_changes(
    store: Store, sources: Sources, unscanned: list[str]
) -> Iterator[tuple[str, str]]:
    """What is in no entry of the inbox: dismissed, ignored by git, or written just now."""
    for path, sha256 in sources.hashes.items():
        writes = store.operations.writes_to(path)[:1]
        changes = store.changes.of(writes[0].id, path) if writes else []
        if not (changes and changes[0].after and changes[0].after.sha256 == sha256):
            if path in unscanned:
                yield path, sha256
            continue
        write = writes[0]
        is_hidden = store.changes.visibility([write.id]).get(path) == "ignored"
        state = write.origin.review_state
        if write.status == "done" and (state == "dismissed" or (state and is_hidden)):
            old = partial(_content, store, path, changes[0].before)
            if sources.are_changed_by(path, old, partial(store.tree.read, path)):
                yield path, sha256


def _content(store: Store, path: str, version: Version | None) -> bytes | None:
    return find_content(store, None, path, version.sha256) if version else None


def _not_yet_scanned(store: Store, sources: Sources) -> list[str]:
    """What a shell call writes is logged only when the call ends."""
    is_agent_working = store.turns.open() or open_calls(store.data)
    if not (is_agent_working and store.data.stat_key(layout.SCAN_DATABASE)):
        return []
    deadline = time.monotonic() + _SECONDS_FOR_A_SCAN
    with scan_table(store.data, lambda: time.monotonic() > deadline) as table:
        if not table.generation:
            return []
        return [path for path in sources.hashes if _differs(store, table, sources, path)]


def _differs(store: Store, table: ScanTable, sources: Sources, path: str) -> bool:
    row = table.file(path)
    if row is None:
        folders = filter(None, map(table.folder, parents_of(path)))
        if any(folder.is_ignored for folder in folders):
            return False
    elif row.version is None or row.version.sha256 == sources.hashes[path]:
        return False
    old = partial(table.content, path) if row else bytes
    return sources.are_changed_by(path, old, partial(store.tree.read, path))
