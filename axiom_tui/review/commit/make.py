"""Preparing a commit for a person to read, and making exactly that one."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.change import Versions
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import some
from axiom_tui.review.commit.choice import Choice
from axiom_tui.review.commit.draft import Draft, draft_of
from axiom_tui.review.commit.edits import (
    changed_edits,
    has_kept_edits,
    keep_edits,
    record_hook_changes,
)
from axiom_tui.review.commit.merging import restaged
from axiom_tui.review.commit.message import forget_message, keep_message
from axiom_tui.review.gate.handoff import reconcile_handoffs
from axiom_tui.review.history.commits.steps import Contents, UnreadableError
from axiom_tui.review.record.turns import catch_up
from axiom_tui.review.state.lifecycle import writing
from axiom_tui.store.git.objects import Entry
from axiom_tui.store.git.run import blob_reader
from axiom_tui.store.git.work.commit import (
    Files,
    Landed,
    NewCommit,
    Terminal,
    finish_cut_off_commit,
    require_unlocked_index,
    run_commit,
)
from axiom_tui.store.git.work.hooks import has_hooks
from axiom_tui.store.store import Store

COMMITTING = "Committing"

_ONLY_STAGED = (
    "A git hook staged more of {paths} than was approved, as its `git add` does with your own "
    "edits, so nothing was committed. Set those aside with `git stash -p`, commit again, and run "
    "`git stash pop`."
)


def prepare_commit(store: Store, choices: Sequence[Choice], context: WriteContext) -> Draft:
    """It first finishes a commit that was cut off. Raises if no commit can be made now."""
    reconcile_handoffs(store)
    catch_up(store)
    draft = draft_of(store, choices)
    finish_cut_off_commit(draft.repository)
    if draft.files:
        require_unlocked_index(draft.repository)
    if has_kept_edits(store):
        with writing(store, "commit", context):  # they may be those of a commit that is running
            draft.warnings += changed_edits(store, was_cut_off=True)
    return draft


def make_commit(
    store: Store, shown: Draft, message: str, context: WriteContext, terminal: Terminal = "none"
) -> Landed:
    """It holds the lock, so that no approval or scan meets files that a hook has stashed."""
    if not message.strip():
        raise AxiomError(Code.INVALID_INPUT, "The message is empty, so nothing was committed.")
    keep_message(store, shown, message)
    with writing(store, "commit", context):
        context.progress(COMMITTING, 0, 1)
        draft = _as_shown(store, shown)
        repository = draft.repository
        files = {repository.git_path(each.path): each.new for each in draft.files}
        new = NewCommit(draft.on, files, message, draft.approvers, partial(_restage, store, draft))
        before: Versions = {}
        if has_hooks(repository):
            keep_edits(store, repository.top)
            before = store.tree.versions([each.path for each in draft.files])
        try:
            landed = run_commit(repository, new, terminal)
        except AxiomError as error:
            warnings = changed_edits(store) + record_hook_changes(store, before)
            if error.details.get("reason") == "hook-changed" and not warnings:
                error.message = _ONLY_STAGED.format(paths=some(error.details["paths"]))
            error.details["warnings"] = warnings
            error.message += " Your message is kept for the next try."
            raise
        forget_message(store)
        return landed._replace(warnings=[*landed.warnings, *changed_edits(store)])


def _as_shown(store: Store, shown: Draft) -> Draft:
    draft = draft_of(store, shown=shown)
    if (draft.files, draft.place, draft.approvers) != (shown.files, shown.place, shown.approvers):
        message = (
            "HEAD or the files changed after the commit was shown, so nothing was committed. "
            "Look again. Your message is kept."
        )
        raise AxiomError(Code.PREIMAGE_CHANGED, message, reason="head-moved")
    return draft


def _restage(store: Store, draft: Draft, staged: dict[str, Entry]) -> Files:
    repository, files = draft.repository, {}
    with blob_reader(repository.top) as read_blob:
        contents = Contents(store, repository, read_blob)
        for file in draft.files:
            path = repository.git_path(file.path)
            with suppress(UnreadableError):  # then it stays staged as it is
                now = contents.stored(staged.get(path))
                is_intent_to_add = file.old is None and now is not None and not now.content
                files[path] = file.new if is_intent_to_add else restaged(file, now, contents)
    return files
