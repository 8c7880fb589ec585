"""`axiom-tui workspace`."""

from contextlib import suppress
from typing import Any

import click

from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.model.clock import age
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.limits import MIB
from axiom_tui.model.wording import count
from axiom_tui.model.workspace import Workspace
from axiom_tui.review.workspace.lifecycle import named_workspace, remove_workspace
from axiom_tui.review.workspace.update import update_workspace
from axiom_tui.store.db.workspaces import is_in_use
from axiom_tui.worktree.workspace.home import size_of


@click.group("workspace", no_args_is_help=False)
def workspace_command() -> None:
    """List, find and remove the copies in which `run` lets agents work."""


@project_command("list")
def _list(call: CommandContext) -> int:
    """List the workspaces, with their sizes and the plans that wait."""
    call.record_abandoned_turns()
    rows = [_summary(call, workspace) for workspace in call.store.workspaces.all()]
    call.answer({"workspaces": rows})
    width = max((len(row["name"]) for row in rows), default=0)
    for row in rows:
        plan = f"plan {short(row['manifestDigest'])}" if row["manifestDigest"] else "no plan waits"
        size = f"{row['bytes'] / MIB:,.1f} MiB"
        run = f"{row['agent']}, started {age(row['startedAt'])}"
        call.say(f"{row['name']:<{width}}  {row['state']:<7}  {size:>11}  {plan}  {run}")
    if not rows:
        call.say("No workspaces yet. `axiom-tui run -- COMMAND` makes one.")
    return 0


@project_command("path")
@click.argument("name", required=False)
def _path(call: CommandContext, name: str | None) -> int:
    """Print the folder of a workspace. NAME may be left out for the only or the default one."""
    workspace = named_workspace(call.store, name)
    call.answer({"name": workspace.name, "path": str(workspace.folder)})
    call.say(str(workspace.folder))
    return 0


@project_command("remove")
@click.argument("name", required=False)
@click.option("--force", is_flag=True, help="Also if it has work that no plan can hold.")
def _remove(call: CommandContext, name: str | None, force: bool) -> int:
    """Delete a workspace. Its undecided work stays, as a plan.

    The plan has the agent's files, and not its commits, builds or installed packages. Work on
    another branch, in a stash, in any other ignored folder or in a very large file needs --force.
    """
    call.require_reviewer()
    workspace = named_workspace(call.store, name)
    plans, ignored = remove_workspace(call.store, workspace, force)
    call.answer(
        {"name": workspace.name, "plans": [plan.digest for plan in plans], "leftOut": ignored}
    )
    call.say(f"Removed the workspace {workspace.name}.")
    for sentence in ignored:
        call.say(sentence)
    for plan in plans:
        files = count(len(plan.paths), "file")
        call.say(f"Its work on {files} waits as the plan {short(plan.digest)}.")
    return 0


def _summary(call: CommandContext, workspace: Workspace) -> dict[str, Any]:
    state = "idle"
    if is_in_use(workspace):
        state = "working" if workspace.is_working else "waiting"
    else:
        with suppress(AxiomError, OSError):  # its next run says what is wrong
            update_workspace(call.store, workspace)
    review = call.store.reviews.undecided_of_workspace(workspace.name)
    return {
        "name": workspace.name,
        "path": str(workspace.folder),
        "state": state,
        "agent": workspace.agent,
        "startedAt": workspace.started_at,
        "bytes": size_of(workspace.folder),
        "manifestDigest": review.digest if review else None,
    }


for _command in (_list, _path, _remove):
    workspace_command.add_command(_command)
