"""One attempt to make a branch, from the note that a recovery reads to the entry in the log."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from axiom_tui.engine.write.branch import BRANCH_NOTE
from axiom_tui.engine.write.branch.repository import (
    GIT_SECONDS,
    run,
    run_for_list,
    run_for_text,
    tip_of,
)
from axiom_tui.engine.write.branch.staging import stage
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.commit import UndoneError
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.branch import short_hex
from axiom_tui.model.decision import Actor, Decision, Via
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.wording import some
from axiom_tui.store.axiom.folder import prepare_axiom_folder
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.git.fingerprint import fingerprint_between, fingerprint_of_commit
from axiom_tui.store.git.repo import Checkout
from axiom_tui.store.git.run import git, git_output, git_text
from axiom_tui.store.git.trailers import records_in, with_trailers
from axiom_tui.store.store import Store

_WORKTREES = ".axiom/wt"


class _Note(NamedTuple):
    """All that a recovery needs. It is in the data folder for as long as the attempt lasts."""

    digest: str
    branch: str
    base: str
    review: int | None
    approver: str
    via: Via
    reason: str
    seal_stamp: str
    fingerprint: str = ""
    """Of the approved change, once it is staged."""

    @property
    def folder(self) -> str:
        return f"{_WORKTREES}/{short_hex(self.digest)}"

    def save(self, store: Store) -> None:
        publish(store.data, BRANCH_NOTE, json.dumps(self).encode())


def commit_to_branch(
    store: Store,
    change_set: ChangeSet,
    start: Checkout,
    message: str,
    context: WriteContext,
    seal_stamp: str,
) -> Decision:
    """Make `start.branch` at `start.commit`, commit there, and log it. Hold the lock.

    After an error there is no branch. There is never a worktree afterwards.
    """
    assert start.branch and start.commit
    approval = context.review, *context.actor, context.reason
    note = _Note(change_set.digest, start.branch, start.commit, *approval, seal_stamp)
    root, worktree = store.root, store.root / note.folder
    note.save(store)
    try:
        run(root, "branch", "--no-track", note.branch, note.base)
    except AxiomError:
        store.data.remove(BRANCH_NOTE)  # a branch of that name would be somebody else's
        raise
    try:
        context.progress("Checking out", 0, 1)
        _add_worktree(store, note)
        tree = stage(worktree, root, change_set)
        note = note._replace(fingerprint=fingerprint_between(root, note.base, tree))
        note.save(store)
        context.progress("Committing", 0, 1)
        _commit(root, worktree, with_trailers(message, [context.actor], note.fingerprint))
        commit = _require_as_approved(root, note, tree)
        decision = _record(store, note, commit, context)
    except BaseException as error:
        _remove_worktree(store, note)
        _delete_branch(store, note)
        store.data.remove(BRANCH_NOTE)
        if not isinstance(error, AxiomError | OSError):
            raise
        cause = coded(error)
        words = f"No branch was made. {cause.message}"
        raise UndoneError(cause.code, words, cause.path, **cause.details) from error
    with suppress(AxiomError, OSError):  # the commit stands, and the next write tries again
        _remove_worktree(store, note)
        store.data.remove(BRANCH_NOTE)
    return decision


def settle_killed_attempt(store: Store) -> None:
    """Remove its worktree. Its commit is logged if that had landed, or else its branch goes."""
    try:
        note = _Note(*json.loads(store.data.read(BRANCH_NOTE) or b""))
    except ValueError:  # a power cut has left it empty
        store.data.remove(BRANCH_NOTE)
        return
    _remove_worktree(store, note)  # first, so that a git which outlived us can commit no more
    root, tip = store.root, tip_of(store.root, note.branch)
    is_logged = any(
        (each.action, each.review) == ("branch", note.review)
        for each in store.decisions.about(note.digest)
    )
    if tip and not is_logged:
        is_ours = _is_on_base(root, note, tip) and _has_trailers(root, note, tip)
        is_approved = is_ours and fingerprint_of_commit(root, tip) == note.fingerprint
        if is_approved and note.review and store.reviews.is_open(note.review):
            context = WriteContext(Actor(note.approver, note.via), note.reason, note.review)
            _record(store, note, tip, context)
        elif is_ours or tip == note.base:  # any other tip is a person's work since
            _delete_branch(store, note)
    store.data.remove(BRANCH_NOTE)


def _add_worktree(store: Store, note: _Note) -> None:
    prepare_axiom_folder(store.data)
    _remove_worktree(store, note)  # one that AXIOM left
    store.tree.make_folder(_WORKTREES, 0o700)
    # Checking out in a second step starts no post-checkout hook, which could stage more.
    run(store.root, "worktree", "add", "--no-checkout", note.folder, note.branch)
    checkout = "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"
    run(store.root / note.folder, *checkout)


def _commit(root: Path, worktree: Path, message: str) -> None:
    # A relative core.hooksPath would be looked up in the worktree, where hooks that are not
    # tracked are missing, and where the plan may have rewritten those that are.
    hooks = root / run_for_text(root, "rev-parse", "--git-path", "hooks")
    command = "-c", f"core.hooksPath={hooks}", "commit", "--cleanup=whitespace", "-F", "-"
    git_output(worktree, *command, stdin=os.fsencode(message), as_user=True, timeout=GIT_SECONDS)


def _require_as_approved(root: Path, note: _Note, tree: str) -> str:
    commit = tip_of(root, note.branch) or note.base
    if changed := run_for_list(root, "diff-tree", "-r", "-z", "--name-only", tree, commit):
        message = (
            f"A git hook changed {some(changed)}, so the commit was not what was approved. "
            "Have the plan sent as the hook would leave it, or apply it to the files instead."
        )
        raise AxiomError(Code.GIT_FAILED, message, reason="hook", changed=changed)
    if not (_is_on_base(root, note, commit) and _has_trailers(root, note, commit)):
        message = (
            "A git hook removed the review's trailers from the message, or made a commit of its "
            "own. Mend the hook, or apply the plan to the files instead."
        )
        raise AxiomError(Code.GIT_FAILED, message, reason="hook")
    return commit


def _is_on_base(root: Path, note: _Note, commit: str) -> bool:
    return git_text(root, "rev-parse", f"{commit}^@") == note.base


def _has_trailers(root: Path, note: _Note, commit: str) -> bool:
    message = git_text(root, "cat-file", "commit", commit).partition("\n\n")[2]
    return any(record.fingerprint == note.fingerprint for record in records_in(message))


def _record(store: Store, note: _Note, commit: str, context: WriteContext) -> Decision:
    """Raises if the plan was rejected while the hooks ran."""
    with store.database.transaction(durable=True):
        context = replace(context, checkout=Checkout(note.branch, commit))
        decision = context.record(store, "branch", note.digest)
        if note.review:
            store.reviews.close(note.review, "branched", note.seal_stamp)
    return decision


def _remove_worktree(store: Store, note: _Note) -> None:
    """`git worktree prune` would also forget the user's own worktrees on an unmounted disk."""
    store.tree.remove_all(note.folder)
    git(store.root, "worktree", "remove", "--force", "--force", str(store.root / note.folder))
    store.tree.remove_if_empty(_WORKTREES)


def _delete_branch(store: Store, note: _Note) -> None:
    git(store.root, "branch", "--delete", "--force", note.branch)
