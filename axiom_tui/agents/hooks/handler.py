"""From an event to the hook's answer."""

import time
from pathlib import Path

from axiom_tui.agents.hooks import tool_calls, turns
from axiom_tui.agents.hooks.context import HookContext
from axiom_tui.agents.hooks.decision import HookDecision
from axiom_tui.agents.hooks.dialects import DIALECTS
from axiom_tui.agents.hooks.edit_calls import denial, handle_edit
from axiom_tui.agents.hooks.edits import ToolEdit
from axiom_tui.agents.hooks.request import Request
from axiom_tui.agents.hooks.session import is_recorded
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.guards import GuardOptions
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from axiom_tui.store.policy_files import has_layers
from axiom_tui.store.store import enclosing_root

# An app that was opened before the project had a store needs a moment to show itself.
_APP_APPEARS_SECONDS = 2.0
_GUARD_SECONDS = 5.0


def handle(request: Request) -> HookDecision:
    call = request.call
    edits = DIALECTS[request.agent].edits(call)
    ruling = None
    try:
        with Project(_root_of(request), request.profile, guards=_guards_of(request)) as project:
            context = HookContext(project, request)
            if not project.store.data.stat_key(layout.DATABASE):
                context.app_due = time.monotonic() + _APP_APPEARS_SECONDS
            ruling = _by_the_policy(context, edits) if call.is_before else None
            if ruling and ruling.verdict == "deny":
                return ruling
            if call.command and not edits and not is_recorded(str(project.root)):
                return ruling or HookDecision("abstain")
            if edits:
                decision = handle_edit(context, edits)
            else:
                handle_event = tool_calls.handle_call if call.tool else turns.handle_event
                decision = HookDecision("abstain", handle_event(context))
            if request.interrupted.is_set() or call.was_interrupted:
                context.recorder.end_interrupted_turn()
            return ruling or decision
    except (AxiomError, OSError) as error:
        if call.is_before:
            return denial(error) if edits else ruling or HookDecision("abstain")
        if call.is_after:
            message = f"What the tool did is not journaled. Tell your user: {coded(error)}"
            return HookDecision("abstain", "" if call.only_looks else message)
        raise


def _by_the_policy(context: HookContext, edits: list[ToolEdit]) -> HookDecision | None:
    root = context.project.root
    if not has_layers(str(root)):
        return None
    from axiom_tui.agents.hooks.policy import Place, judge_call  # most projects never need it

    return judge_call(context, edits, Place(root, root))


def _guards_of(request: Request) -> GuardOptions:
    """A slow guard is left to the app, which runs it before any approval."""
    allowed, allowlist = request.guards
    patience = min(_GUARD_SECONDS, (request.until - time.monotonic()) / 4)
    return GuardOptions(allowed, tuple(allowlist), patience, is_advisory=True)


def _root_of(request: Request) -> Path:
    if request.root == "":  # an unset shell variable must not mean the current folder
        message = "The hook's --root is empty. Ask your user to run `axiom-tui doctor`."
        raise AxiomError(Code.ROOT_REQUIRED, message)
    return Path(request.root) if request.root else enclosing_root(Path(request.call.cwd))
