"""A call of an edit tool: held before it runs or after, once for each call, and then recorded."""

import json
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from axiom_tui.agents.hooks.context import HookContext
from axiom_tui.agents.hooks.decision import HookDecision
from axiom_tui.agents.hooks.edits import ToolEdit
from axiom_tui.agents.hooks.predict.draft import FileEdit, draft_from, steps_of
from axiom_tui.agents.hooks.predict.targets import Targets
from axiom_tui.agents.hooks.projects import enclosing_projects
from axiom_tui.agents.hooks.tool_calls import about_scan, ending_call, new_call
from axiom_tui.agents.hooks.turns import dismiss_unwritten
from axiom_tui.agents.hooks.wait import STILL_PENDING, EditRequest, hold_edit
from axiom_tui.agents.hooks.written import about_unapproved, hold_written, journal_edit
from axiom_tui.model.digests import fingerprint
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.limits import MAX_FILE_BYTES, MIB
from axiom_tui.review.feedback.wait import POLL_SECONDS
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.record.scan import ScanResult
from axiom_tui.store.axiom.leases import is_running
from axiom_tui.store.db.calls import CallKey, HeldCall
from axiom_tui.store.store import Store


def handle_edit(context: HookContext, edits: list[ToolEdit]) -> HookDecision:
    root, call = context.project.root, context.call
    targets = Targets(root, Path(call.cwd))
    steps = steps_of(edits, targets)
    if not targets.named and not targets.is_unclear:
        return HookDecision("abstain")
    edit = EditRequest(
        context.dialect.call_id(call),
        _fingerprint(steps, call.command if targets.is_unclear else None),
        sorted(set(targets.inside)),
        None if targets.is_unclear else sorted(targets.named),
        partial(draft_from, steps, targets, root),
    )
    if call.is_before:
        return _hold_once(context, edit)
    return HookDecision("abstain", context.with_outbox(_after(context, edit)))


def denial(error: Exception) -> HookDecision:
    return HookDecision("deny", f"Nothing was written. {coded(error)}")


def _hold_once(context: HookContext, edit: EditRequest) -> HookDecision:
    """The project's entry and the user's are both sent the call. One holds, and both answer."""
    store, request = context.store, context.request
    _require_no_freeze_around(store.root)
    store.database.require_on_disk()
    key = CallKey(context.session, edit.fingerprint, edit.call_id)
    outlasts_turn = context.dialect.outlasts_turn(context.call)
    held = store.calls.arrive(key, request.entry, outlasts_turn, request.pid)
    is_ours = held.pid == request.pid and held.state == "waiting"
    if not is_ours and (decision := _await_twin(context, held)):
        return decision
    context.announce()
    try:
        decision = _decide(context, edit, held)
    except (AxiomError, OSError) as error:
        decision = denial(error)
    return _finish(context, held, decision)


def _decide(context: HookContext, edit: EditRequest, held: HeldCall) -> HookDecision:
    recorder = context.recorder
    scanned = recorder.before_call(edit.scanned_paths, resumes=not context.call.is_a_subagents)
    decision = hold_edit(context, edit, held.id)
    if decision is None:
        _require_restorable(context.store, edit, scanned)
    if decision is None or decision.verdict != "deny":
        call = new_call(context, edit.scanned_paths)
        recorder.open(call._replace(holds=decision is None, request=edit.fingerprint))
    return decision or HookDecision("abstain")


def _require_restorable(store: Store, edit: EditRequest, scanned: ScanResult) -> None:
    """For an edit that is reviewed only once it is written."""
    require_not_frozen(store)
    if not scanned.is_whole:
        raise AxiomError(Code.INTERNAL, f"{scanned.problem} Tell your user.")
    for path in edit.paths:
        if (stat_key := store.tree.stat_key(path)) and stat_key[1] > MAX_FILE_BYTES:
            message = f"{path} is over the limit of {MAX_FILE_BYTES // MIB} MiB. Ask your user."
            raise AxiomError(Code.BLOB_TOO_LARGE, message, path)


def _finish(context: HookContext, call: HeldCall, decision: HookDecision) -> HookDecision:
    store, request = context.store, context.request
    held = store.calls.get(call.id)
    if held and request.handed_back.is_set():
        store.calls.forget(held.id)
    if held is None or request.is_unheard:  # without the call, its turn is over
        return decision
    if request.interrupted.is_set():
        dismiss_unwritten(context, held)
        decision = HookDecision("deny", "The call was interrupted. Nothing was written.")
    else:
        if decision.message != STILL_PENDING:
            store.calls.set_heard(held.id)
        if decision.verdict == "deny":  # before a tool, the model reads only that
            decision = HookDecision("deny", context.with_outbox(decision.message))
    assert decision.verdict != "ask"  # an edit waits in the inbox instead
    store.calls.answer(held.id, decision.verdict, decision.message)
    return decision


def _await_twin(context: HookContext, held: HeldCall) -> HookDecision | None:
    """The answer of the hook that holds this call. None if that died, and this one takes over."""
    calls = context.store.calls
    while (latest := calls.get(held.id)) and not context.request.must_stop():
        if latest.state != "waiting":
            return HookDecision(
                latest.state, "" if context.dialect.joins_reasons else latest.message
            )
        if not is_running(latest.pid) and calls.get(held.id) == latest:
            if calls.take_over(latest, context.request.pid):
                return None
        else:
            time.sleep(POLL_SECONDS)
    return HookDecision("deny", STILL_PENDING)


def _after(context: HookContext, edit: EditRequest) -> str:
    store = context.store
    store.database.require_on_disk()
    context.announce()
    call, result = ending_call(context, edit.scanned_paths), ScanResult()
    if call.request and call.paths != edit.scanned_paths:  # the tool has replaced a link
        edit = edit._replace(fingerprint=call.request)
    review = store.reviews.for_request(edit.fingerprint)
    was_denied = review and review.state in ("rejected", "dismissed") and review.delivered
    journaled = journal_edit(store, edit, context.call.failed)
    if call.was_announced or not (was_denied or context.call.failed):
        result = context.recorder.after_call(call)
    unapproved = "" if call.holds else about_unapproved(store, edit, result.operations)
    parts = [journaled or unapproved, about_scan(context, result), hold_written(context, edit)]
    return "\n\n".join(filter(None, parts))


def _require_no_freeze_around(root: Path) -> None:
    for project in enclosing_projects(str(root)):
        with closing(Store(Path(project), read_only=True)) as store:
            require_not_frozen(store)


def _fingerprint(steps: list[FileEdit], script: str | None) -> str:
    """Of what is asked, not of who asks, so a repeated edit has one review."""
    asked = [[type(step).__name__, vars(step)] for step in steps]
    return fingerprint(json.dumps(asked, default=vars), script or "")
