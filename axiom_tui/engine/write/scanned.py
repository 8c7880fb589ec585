"""Sealing a plan that was scanned from a workspace, and making it ready to be written."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.past import find_content
from axiom_tui.engine.write.prepare import tree_moved
from axiom_tui.engine.write.swap import versions_now
from axiom_tui.model.change import ReadContent, Versions, digest_of_changes
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import some
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.store import Store


def reader_of(store: Store) -> ReadContent:
    """A scanned plan's contents are among the copies."""
    return partial(find_content, store, None)


def seal_scanned(store: Store, plan: ScannedPlan) -> ChangeSet:
    """Its digest also binds the exact modes, which a bundle's artifacts leave open."""
    from axiom_tui.engine.write.sealing import seal_changes  # not before the first paint

    metadata = plan.metadata | {"changeSet": digest_of_changes(plan.changes, plan.emptied)}
    sealed = seal_changes(plan.name, plan.intent, plan.changes, reader_of(store), **metadata)
    return replace(sealed, emptied=plan.emptied)


def targets_now(tree: Tree, paths: list[str]) -> Versions:
    """None also stands for what cannot be read. `require_applicable` says why."""
    with suppress(AxiomError, OSError):
        return versions_now(tree, paths)
    found: Versions = dict.fromkeys(paths)
    for path in paths:
        with suppress(AxiomError, OSError):
            found[path] = tree.current(path)
    return found


def require_applicable(tree: Tree, plan: ScannedPlan) -> None:
    if drifted := plan.drifted_paths(versions_now(tree, plan.paths)):
        message = (
            f"{some(drifted)} changed after this plan was made. `axiom-tui list` shows whether "
            "a newer plan has merged that. If not, merge it in the app, or reject the plan."
        )
        raise tree_moved(message, "prepare", drifted)
    deleted = {path for path, _, after in plan.changes if after is None}
    for path in (path for path, before, _ in plan.changes if before is None):
        if in_the_way := [each for each in tree.obstacles(path) if each not in deleted]:
            message = f"{some(in_the_way)} is in the way of {path}. Move that away first."
            raise AxiomError(Code.TARGET_TYPE, message, path)


def prepare_scanned(store: Store, digest: str, plan: ScannedPlan) -> ChangeSet:
    require_applicable(store.tree, plan)
    change_set = seal_scanned(store, plan)
    if change_set.digest != digest:
        message = "The stored plan does not match its digest. Reject it, and let the agent redo it."
        raise AxiomError(Code.DIGEST_MISMATCH, message)
    return change_set
