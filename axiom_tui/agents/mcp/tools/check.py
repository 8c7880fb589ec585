"""Tools that check and rehearse a plan. They write nothing, not even under `.axiom/`."""

from axiom_tui.agents.mcp.arguments import BundleArguments, bundle_to_check, workspace_if_any
from axiom_tui.agents.mcp.context import Call
from axiom_tui.agents.mcp.dry_run import dry_run, report_on
from axiom_tui.agents.mcp.tasks import Task
from axiom_tui.agents.mcp.tool import ACTS, READS, Reply, tool
from axiom_tui.model.journal import ApplyResult
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wire import Wire
from axiom_tui.review.state.plan_state import standing_of


@tool(READS, CheckReport)
def check(call: Call, arguments: BundleArguments) -> Reply:
    """Run checks on a sealed plan.

    A failing verdict is a normal result.
    """
    workspace = workspace_if_any(call, arguments.bundle, arguments.root)
    bundle = bundle_to_check(call, arguments.bundle, workspace)
    report = report_on(bundle, workspace, call.settings.profile, arguments.profile)
    if workspace and report.pre_image == "drifted":
        # A quick reviewer can approve between sealing and checking.
        state = standing_of(workspace.store, bundle.manifest_digest, bundle).state
        if state == "applied":
            return Reply(report, "This plan is applied already, which is why its files changed.")
    return Reply(report)


@tool(READS, Task)
def check_start(call: Call, arguments: BundleArguments) -> Reply:
    """Start a check as a task.

    It runs axiom_check in the background. Fetch its report with axiom_task_get.
    """
    workspace = workspace_if_any(call, arguments.bundle, arguments.root)
    bundle = bundle_to_check(call, arguments.bundle, workspace)
    tasks = call.service.tasks

    def work() -> CheckReport:
        with Call(call.service, call.caller, read_only=True) as later:
            reopened = later.open(workspace.root) if workspace else None
            return report_on(bundle, reopened, call.settings.profile, arguments.profile)

    task = tasks.start()
    return Reply(task, background=lambda: tasks.run(task.task_id, work))


class TaskArguments(Wire):
    task_id: str


@tool(READS, Task, queues=False)
def task_get(call: Call, arguments: TaskArguments) -> Reply:
    """Get a task's report.

    It tells how a background check stands and, once it has ended, gives its report or error.
    """
    return Reply(call.service.tasks.get(arguments.task_id))


@tool(ACTS, Task, queues=False)
def task_cancel(call: Call, arguments: TaskArguments) -> Reply:
    """Cancel a task.

    A background check that has ended stays as it is.
    """
    return Reply(call.service.tasks.cancel(arguments.task_id))


@tool(READS, ApplyResult)
def apply_dry_run(call: Call, arguments: BundleArguments) -> Reply:
    """Get a sealed plan's diff. Writes nothing.

    Here the status `applied` means that it could be. The diff shows no private file and no
    credential.
    """
    workspace = call.workspace(arguments.root)
    bundle = bundle_to_check(call, arguments.bundle, workspace)
    standing = standing_of(workspace.store, bundle.manifest_digest, bundle)
    return Reply(dry_run(workspace, standing, arguments.profile, call.privacy(workspace)))
