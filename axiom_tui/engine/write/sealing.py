"""Naming changes that no plan document asked for: an undo, or what a tool wrote by itself."""

from dataclasses import replace
from typing import Any

from axiom_tui.engine.compile.draft import File, compile_draft, draft_of, plan_name
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.model.change import Change, ReadContent, digest_of_changes
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.limits import MAX_ARTIFACTS, MAX_PLAN_BYTES
from axiom_tui.model.paths import path_errors, require_writable_paths


def seal_changes(
    name: str, intent: str, changes: list[Change], read: ReadContent, **metadata: Any
) -> ChangeSet:
    """As an ordinary bundle if AXIOM can express them, and else under a digest of our own."""
    heading = {"name": plan_name(name), "intent": intent, "metadata": metadata}
    unsealed = ChangeSet("", changes, read, sealed_plan=heading)
    files = as_plan_files(unsealed)
    if files is None:
        return replace(unsealed, digest=digest_of_changes(changes, heading))
    fields = {"metadata": metadata} if metadata else {}
    compiled = compile_draft(draft_of(name, intent, files, unsealed.tree, **fields))
    digest = compiled.bundle.manifest_digest
    return replace(
        unsealed, digest=digest, bundle=compiled.bundle, sealed_plan=compiled.sealed_plan
    )


def as_plan_files(change_set: ChangeSet) -> dict[str, File | None] | None:
    """None if no plan can hold them."""
    changes, paths = change_set.changes, change_set.paths
    if len(changes) > MAX_ARTIFACTS or any(map(_has_a_link, changes)) or not _are_plan_paths(paths):
        return None
    files: dict[str, File | None] = dict.fromkeys(paths)
    total = 0
    for path, _, after in changes:
        if after:
            content = change_set.content(path, after)
            files[path] = File(content, after.executable)
            total += len(content)
            if total > MAX_PLAN_BYTES:
                return None
    return files


def paths_no_plan_can_hold(changes: list[Change]) -> list[str]:
    return [each.path for each in changes if _has_a_link(each) or not _are_plan_paths([each.path])]


def _has_a_link(change: Change) -> bool:
    return any(each and each.is_link for each in (change.before, change.after))


def _are_plan_paths(paths: list[str]) -> bool:
    try:
        require_writable_paths(paths)
        "".join(paths).encode()
    except (AxiomError, UnicodeEncodeError):
        return False
    return not any(map(path_errors, paths))
