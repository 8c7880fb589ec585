"""Tools that check a plan or dry-run it. They write nothing, not even under `.axiom/`."""

from axiom_tui.agents.mcp.arguments import BundleArguments, bundle_to_check, project_if_any
from axiom_tui.agents.mcp.concurrency import is_cancelled
from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.dry_run import dry_run, report_on, require_profile, with_extra_profile
from axiom_tui.agents.mcp.tasks import CheckTask
from axiom_tui.agents.mcp.tool import ACTS, READS, Reply, tool
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wire import Wire
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project


@tool(READS, CheckReport)
def check(call: ToolCall, arguments: BundleArguments) -> Reply:
    """Run checks on a sealed plan.

    A failing verdict is a normal result.
    """
    project = project_if_any(call, arguments.bundle, arguments.root)
    bundle = bundle_to_check(call, arguments.bundle, project)
    report = _report(call, bundle, project, arguments.profile)
    if project and report.pre_image == "drifted":
        # A quick reviewer can approve between sealing and checking.
        state = plan_state_of(project.store, bundle.manifest_digest, bundle).state
        if state == "applied":
            return Reply(report, "This plan is applied already, which is why its files changed.")
    return Reply(report)


def _report(
    call: ToolCall, bundle: Bundle, project: Project | None, extra: str | None
) -> CheckReport:
    if project:
        return report_on(bundle, project, extra)
    require_profile(None, extra)
    return with_extra_profile(call.check_without_root, bundle, extra)


@tool(READS, CheckTask)
def check_start(call: ToolCall, arguments: BundleArguments) -> Reply:
    """Start a check as a task.

    It runs axiom_check in the background. Fetch its report with axiom_task_get.
    """
    project = project_if_any(call, arguments.bundle, arguments.root)
    bundle = bundle_to_check(call, arguments.bundle, project)
    tasks = call.service.tasks

    task = tasks.start()

    def cancelled() -> bool:
        return tasks.get(task.task_id).status == "cancelled" or is_cancelled()

    def work() -> CheckReport:
        with ToolCall(call.service, call.caller, read_only=True, cancelled=cancelled) as later:
            reopened = later.open(project.root) if project else None
            return _report(later, bundle, reopened, arguments.profile)

    return Reply(task, background=lambda: tasks.run(task.task_id, work))


class TaskArguments(Wire):
    task_id: str


@tool(READS, CheckTask, queues=False)
def task_get(call: ToolCall, arguments: TaskArguments) -> Reply:
    """Get a task's report.

    It tells how a background check stands and, once it has ended, gives its report or error.
    """
    return Reply(call.service.tasks.get(arguments.task_id))


@tool(ACTS, CheckTask, queues=False)
def task_cancel(call: ToolCall, arguments: TaskArguments) -> Reply:
    """Cancel a task.

    A background check that has ended stays as it is.
    """
    return Reply(call.service.tasks.cancel(arguments.task_id))


@tool(READS, ApplyResult)
def apply_dry_run(call: ToolCall, arguments: BundleArguments) -> Reply:
    """Get a sealed plan's diff. Writes nothing.

    Here the status `applied` means that it could be. The diff shows no private file and no
    credential.
    """
    project = call.project(arguments.root)
    bundle = bundle_to_check(call, arguments.bundle, project)
    plan = plan_state_of(project.store, bundle.manifest_digest, bundle)
    return Reply(dry_run(project, plan, arguments.profile, call.privacy(project)))
