"""A call that is no edit, such as a shell's: a scan before it, and a scan after it."""

from axiom_tui.agents import refusals
from axiom_tui.agents.hooks.context import HookContext
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import some
from axiom_tui.review.policy.freeze import frozen_by
from axiom_tui.review.record.scan import ScanResult
from axiom_tui.review.state.work import work_of
from axiom_tui.store.open_calls import OpenCall, find_call
from axiom_tui.store.policy_files import has_layers


def handle_call(context: HookContext) -> str:
    """Returns what the model must be told, if anything."""
    call, recorder = context.call, context.recorder
    context.store.database.require_on_disk()  # a fresh clone has none
    context.announce()
    if call.only_looks:
        return context.with_outbox("") if call.is_after else ""
    paths: list[str] | None = [] if call.is_for_the_gate else None
    if call.is_before:
        recorder.before_call(paths, resumes=not call.is_a_subagents)
        recorder.open(new_call(context, paths), call.runs_in_background)
        return ""
    result = recorder.after_call(ending_call(context, paths))
    return context.with_outbox(about_scan(context, result) or _about_the_policy(context, result))


def _about_the_policy(context: HookContext, result: ScanResult) -> str:
    """No hook can tell beforehand all that a command will write."""
    store, writes = context.store, [each for each in result.operations if each.is_unreviewed]
    if not writes or not has_layers(str(store.root)):
        return ""
    from axiom_tui.agents.hooks.policy import written_breaches  # most projects never need it

    work = work_of(store, writes)
    try:
        return refusals.about_written(written_breaches(store, work.changes, work.net.read))
    except AxiomError as error:
        return f"The project's policy cannot be used. Tell your user: {error}"


def new_call(context: HookContext, paths: list[str] | None) -> OpenCall:
    call = context.call
    command = call.command or ("" if paths else call.tool)
    return context.recorder.call(call.key, command, bool(call.command), paths)


def ending_call(context: HookContext, paths: list[str] | None) -> OpenCall:
    """The event before it can be missing, as when the agent has killed that hook."""
    known = find_call(context.store.data, context.session, context.call.key)
    return known or new_call(context, paths)._replace(was_announced=False)


def about_scan(context: HookContext, result: ScanResult) -> str:
    store = context.store
    flagged = [each for each in result.operations if each.origin.despite_freeze]
    if flagged and (freeze := store.decisions.freeze()):
        paths = [change.path for each in flagged for change in store.changes.of(each.id)]
        paths += [omission.path for each in flagged for omission in each.omissions]
        written = f"This call changed {some(paths)}, and the reviewer has been shown that."
        return f"{frozen_by(freeze)} {written} Stop, write nothing more, and tell your user."
    if not result.is_whole:
        return f"What the tool did may not be recorded. Tell your user: {result.problem}"
    return ""
