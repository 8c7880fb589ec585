"""From a call's edits to a decision: find the files, then hold or journal, once for each call."""

import json
import signal
import threading
import time
from contextlib import closing
from pathlib import Path

from axiom_tui.agents.hooks.decision import HookDecision
from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.edits import ToolEdit
from axiom_tui.agents.hooks.options import Options
from axiom_tui.agents.hooks.payload import HookEvent
from axiom_tui.agents.hooks.predict.draft import FileEdit, draft_from, paths_of, steps_of
from axiom_tui.agents.hooks.predict.targets import Targets
from axiom_tui.agents.hooks.projects import enclosing_projects
from axiom_tui.agents.hooks.turns import announce, dismiss_unwritten, with_outbox
from axiom_tui.agents.hooks.wait import (
    STILL_PENDING,
    EditRequest,
    WaitOptions,
    after_edit,
    hold_edit,
)
from axiom_tui.model.digests import fingerprint
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.review.feedback.wait import POLL_SECONDS
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from axiom_tui.store.axiom.leases import is_running
from axiom_tui.store.db.calls import CallKey, HeldCall
from axiom_tui.store.sessions import flag_calls
from axiom_tui.store.store import Store, enclosing_root

# An app that was opened before the project had a store needs a moment to show itself.
_APP_APPEARS_SECONDS = 2.0


def judge(
    call: HookEvent,
    dialect: Dialect,
    edits: list[ToolEdit],
    root: str | None,
    options: Options,
    until: float,
) -> HookDecision:
    """`until` is when to stop waiting, by the monotonic clock."""
    try:
        with Project(_required(root, call), options.profile) as project:
            steps = steps_of(edits, Targets(project.root, Path(call.cwd)))
            if not steps:
                return HookDecision("abstain")
            request = EditRequest(
                dialect.name,
                call.session,
                dialect.call_id(call),
                _fingerprint(steps),
                paths_of(steps),
                lambda: draft_from(steps, project.root),
            )
            if call.is_before:
                entry = f"{options.agent or dialect.name}{' user' if options.is_users else ''}"
                return _hold_once(project, request, call, dialect, entry, until)
            message = after_edit(project.store, request, call.failed)
            if call.session:
                announce(project.store, dialect, call.session)
                message = with_outbox(project.store, call.session, message)
            return HookDecision("abstain", message)
    except (AxiomError, OSError) as error:
        if call.is_before:
            return _denial(error)
        return HookDecision("abstain", f"The edit is not journaled. Tell your user: {coded(error)}")


def _hold_once(
    project: Project,
    request: EditRequest,
    call: HookEvent,
    dialect: Dialect,
    entry: str,
    until: float,
) -> HookDecision:
    """The project's entry and the user's are both sent the call. One holds, and both answer."""
    store, now = project.store, time.monotonic()
    _require_no_freeze_around(project.root)
    app_due = now if store.data.stat_key(layout.DATABASE) else now + _APP_APPEARS_SECONDS
    store.database.require_on_disk()
    key = CallKey(request.session or "", request.fingerprint, request.call_id)
    held = store.calls.arrive(key, entry, dialect.outlasts_turn(call))
    if not store.calls.is_ours(held) and (decision := _await_twin(store, held, dialect, until)):
        return decision
    if request.session:
        announce(store, dialect, request.session)
        flag_calls(store.data, request.session)
    longest = dialect.longest_hold(call)
    until = until if longest is None else min(until, now + longest)
    hold = WaitOptions(held.id, until, app_due, longest is not None, _interruption())
    try:
        decision = hold_edit(project, request, hold)
    except (AxiomError, OSError) as error:
        decision = _denial(error)
    return _finish(store, dialect, request, hold, decision)


def _finish(
    store: Store, dialect: Dialect, request: EditRequest, hold: WaitOptions, decision: HookDecision
) -> HookDecision:
    held = store.calls.get(hold.call)
    if held is None:  # its turn is over, and nobody reads this answer
        return decision
    if hold.interrupted.is_set():
        dismiss_unwritten(store, dialect, held)
        decision = HookDecision("deny", "The call was interrupted. Nothing was written.")
    else:
        if decision.message != STILL_PENDING:
            store.calls.set_heard(held.id)
        if (
            decision.verdict == "deny" and request.session
        ):  # before a tool, the model reads only that
            decision = HookDecision("deny", with_outbox(store, request.session, decision.message))
    store.calls.answer(held.id, decision.verdict, decision.message)
    return decision


def _await_twin(
    store: Store, held: HeldCall, dialect: Dialect, until: float
) -> HookDecision | None:
    """The answer of the hook that holds this call. None if that died, and this one takes over."""
    while (latest := store.calls.get(held.id)) and time.monotonic() < until:
        if latest.state != "waiting":
            return HookDecision(latest.state, "" if dialect.joins_reasons else latest.message)
        if not is_running(latest.pid) and store.calls.get(held.id) == latest:
            if store.calls.take_over(latest):
                return None
        else:
            time.sleep(POLL_SECONDS)
    return HookDecision("deny", STILL_PENDING)


def _interruption() -> threading.Event:
    """Claude Code ends its hooks with SIGTERM when its user presses Esc."""
    interrupted = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: interrupted.set())
    return interrupted


def _require_no_freeze_around(root: Path) -> None:
    for project in enclosing_projects(str(root)):
        with closing(Store(Path(project), read_only=True)) as store:
            require_not_frozen(store)


def _denial(error: Exception) -> HookDecision:
    return HookDecision("deny", f"Nothing was written. {coded(error)}")


def _required(root: str | None, call: HookEvent) -> Path:
    if root == "":  # an unset shell variable must not mean the current folder
        message = "The hook's --root is empty. Ask your user to run `axiom-tui doctor`."
        raise AxiomError(Code.ROOT_REQUIRED, message)
    return Path(root) if root else enclosing_root(Path(call.cwd))


def _fingerprint(steps: list[FileEdit]) -> str:
    """Of what is asked, not of who asks, so a repeated edit has one review."""
    parts = []
    for step in steps:
        asked = {key: value for key, value in vars(step).items() if key != "habits"}
        parts += [type(step).__name__, json.dumps(asked, default=vars)]
    return fingerprint(*parts)
