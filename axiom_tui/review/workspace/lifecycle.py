"""Taking a workspace for a run, making it, removing it, and reopening a plan in it."""

import errno
import os
import re
import secrets
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from itertools import chain, count
from typing import NamedTuple

from axiom_tui.model import clock
from axiom_tui.model.decision import Actor, Decision
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.limits import MAX_SCANNED_PATHS
from axiom_tui.model.wording import some
from axiom_tui.model.workspace import DEFAULT_NAME, Workspace
from axiom_tui.review.gate.reject import reopen, require_reopenable
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.review.workspace.left_out import ignored_work, rescue_ignored, unkept_paths
from axiom_tui.review.workspace.sealing import found_changes
from axiom_tui.review.workspace.update import Update, opened, updating
from axiom_tui.store.db.workspaces import is_in_use
from axiom_tui.store.store import Store
from axiom_tui.worktree.copy import copy_tree
from axiom_tui.worktree.relocate import relocate
from axiom_tui.worktree.repository import copy_repository, work_set_aside
from axiom_tui.worktree.workspace import home
from axiom_tui.worktree.workspace.files import tables_folder, workspace_files
from axiom_tui.worktree.workspace.state import WorkspaceState

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,39}")
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT)


def named_workspace(store: Store, name: str | None) -> Workspace:
    """Without a name: the only one, or else the default."""
    workspaces = store.workspaces.all()
    if name is None and len(workspaces) == 1:
        return workspaces[0]
    if workspace := store.workspaces.get(name or DEFAULT_NAME):
        return workspace
    names = some([each.name for each in workspaces], 10)
    advice = f"Name one of {names}." if workspaces else "`axiom-tui run` makes one."
    message = f"This project has no workspace named {name or DEFAULT_NAME}. {advice}"
    raise AxiomError(Code.NOT_FOUND, message)


def take_workspace(store: Store, name: str | None, agent: str) -> Workspace:
    """For a run of this process. Without a name, it is the first default one that is free."""
    if name is not None and not _NAME.fullmatch(name):
        message = "A workspace's name is up to 40 letters, digits, dots, - and _, as in fix-login."
        raise AxiomError(Code.USAGE, message)
    store.database.require_on_disk()
    with store.database.transaction(durable=True):
        known = {each.name.casefold(): each for each in store.workspaces.all()}
        busy = {key for key, each in known.items() if is_in_use(each)}
        defaults = chain([DEFAULT_NAME], (f"{DEFAULT_NAME}-{number}" for number in count(2)))
        name = name or next(each for each in defaults if each not in busy)
        earlier = known.get(name.casefold())  # some file systems would mix their tables up
        if earlier and name.casefold() in busy:
            raise _in_use(earlier, "Wait for it to end, or give --name another name.")
        name = earlier.name if earlier else name
        folder = earlier.folder if earlier else home.new_copy_path(store.root, name)
        session = f"{name}-{secrets.token_hex(4)}"
        workspace = Workspace(name, folder, agent, session, clock.now(), os.getpid(), True)
        store.workspaces.put(workspace)
        if earlier:
            store.workspaces.hand_on(earlier.session, session)
    return workspace


def make_workspace(
    store: Store, workspace: Workspace, relocates: bool, on_files: Callable[[int], None]
) -> tuple[Workspace, list[str]]:
    """Copy the project, wholly or not at all. Also gives the paths that could not be read."""
    _remove_files(store, workspace)
    workspace = workspace._replace(folder=home.new_copy_path(store.root, workspace.name))
    with store.database.transaction(durable=True):
        store.workspaces.remove(workspace.name)  # the plans of an earlier copy are not this one's
        store.workspaces.put(workspace)
    try:
        return workspace, _copy(store, workspace, relocates, on_files)
    except BaseException as error:
        _remove_files(store, workspace)
        with suppress(AxiomError):
            store.workspaces.remove(workspace.name)
        if isinstance(error, OSError | AxiomError):
            raise _not_copied(error) from error
        raise


def relocate_workspace(store: Store, workspace: Workspace) -> None:
    """For a run without the mount, in a workspace that may have been made for one."""
    copy = workspace.folder
    with opened(store, workspace) as (files, state):
        if state.is_relocated:
            return
        files.look()
        started = home.file_time(copy)
        for path in relocate(store.root, copy):
            files.take_as_unchanged(path)
        state.own_times.append([started, home.await_next_file_time(copy)])
        state.is_relocated = True


class Removal(NamedTuple):
    plans: list[PlanState]
    """Those that keep the undecided work."""
    ignored: list[str]
    """What became of the changes to ignored files, as sentences."""


def remove_workspace(store: Store, workspace: Workspace, force: bool) -> Removal:
    """`force` also drops what no plan can hold: large or ignored work, branches and stashes."""
    name, ignored = workspace.name, list[str]()
    with store.database.transaction(durable=True):
        workspace = named_workspace(store, name)
        if is_in_use(workspace):
            raise _in_use(workspace, "End that first.")
        store.workspaces.update(name, pid=os.getpid(), started_at=clock.now(), is_working=False)
    try:
        if home.is_complete(workspace.folder, store.root):
            ignored = _keep_the_work(store, workspace, force)
        waiting = [each for each in store.reviews.undecided() if each.workspace == name]
        for review in waiting:  # no advice may lead to a folder that is gone
            store.reviews.set_left_out(review.id, "\n".join(ignored))
        _remove_files(store, workspace)
        store.workspaces.remove(name)
    finally:
        store.workspaces.update(name, pid=None)
    return Removal([plan_state_of(store, each.digest) for each in waiting], ignored)


def reopen_in_workspace(store: Store, plan: PlanState, actor: Actor) -> Decision:
    """The workspace gets the plan's changes back. They join whatever else waits there."""
    workspace = store.workspaces.get(plan.workspace)
    if not (workspace and plan.scanned and home.is_complete(workspace.folder, store.root)):
        return reopen(store, plan, actor)
    with updating(store, workspace) as update:
        require_reopenable(plan_state_of(store, plan.digest))
        latest = store.reviews.latest_of_workspace(workspace.name)
        if latest and latest.is_open and (latest.origin or plan.state != "dismissed"):
            message = f"Another plan of the workspace {workspace.name} waits. Decide that first."
            raise AxiomError(Code.CONFLICT, message)
        is_rejected = latest is not None and latest.state == "rejected"
        rejected = store.scanned_plans.get(latest.digest) if latest and is_rejected else None
        if rejected != plan.scanned:
            update.put_back(plan.scanned, instead_of=rejected)
        with store.database.transaction(durable=True):
            if latest and latest.is_open:
                store.reviews.close(latest.id, "superseded", superseded_by=plan.digest)
            decision = reopen(store, plan, actor)
            if latest and latest.is_open and decision.review:
                store.comments.carry_over(latest.id, decision.review)
            store.reviews.open(plan.digest, session=workspace.session)
        update.seal()
    return decision


def _copy(
    store: Store, workspace: Workspace, relocates: bool, on_files: Callable[[int], None]
) -> list[str]:
    root, copy, unreadable = store.root, workspace.folder, list[str]()
    home.make_home(copy)
    copied_at, started = time.time_ns(), home.file_time(copy)
    checkouts = copy_tree(root, copy, True, on_files, unreadable.append)
    repositories = {each: copy_repository(root / each, copy / each) for each in {"", *checkouts}}
    if relocates:
        relocate(root, copy)
    own_times = [[started, home.await_next_file_time(copy)]]
    with workspace_files(store.data, workspace.name, copy) as files:
        files.start(copied_at)
        known = {folder: each for folder, each in repositories.items() if each is not None}
        WorkspaceState(started, own_times, known, relocates).save(files)
    home.mark_complete(copy, root)
    return unreadable


def _keep_the_work(store: Store, workspace: Workspace, force: bool) -> list[str]:
    lost, ignored = list[str](), list[str]()
    with suppress(AxiomError) if force else nullcontext(), updating(store, workspace) as update:
        update.seal(is_last=True)
        if not force:
            lost = _work_no_plan_holds(update)
        if not lost:
            ignored = rescue_ignored(store, update.files, update.state)
    if lost:
        message = (
            f"No plan can hold the agent's work in {some(lost)}. Copy what you need from "
            f"{workspace.folder}, then pass --force."
        )
        raise AxiomError(Code.CONFLICT, message)
    return ignored


def _work_no_plan_holds(update: Update) -> list[str]:
    root, copy = update.store.root, update.workspace.folder
    beyond_limit = found_changes(update.files)[MAX_SCANNED_PATHS:]
    lost = [*unkept_paths(update.files), *(change.path for change in beyond_limit)]
    lost += ignored_work(update.files, update.state)
    for folder, state in update.state.repositories.items():
        places = work_set_aside(root / folder, copy / folder, state)
        lost += [f"{each} of {folder}" if folder else each for each in places]
    return lost


def _remove_files(store: Store, workspace: Workspace) -> None:
    home.remove_home(workspace.folder, store.root)
    store.data.remove_all(tables_folder(workspace.name))


def _in_use(workspace: Workspace, advice: str) -> AxiomError:
    message = f"{workspace.agent} runs in the workspace {workspace.name} (process {workspace.pid})."
    return AxiomError(Code.LOCKED, f"{message} {advice}")


def _not_copied(error: OSError | AxiomError) -> AxiomError:
    cause = coded(error).message
    if isinstance(error, OSError) and error.errno in _NO_SPACE:
        cause = (
            f"The disk that holds {home.workspaces_folder()} is full. Free some space, as "
            "`axiom-tui workspace remove` does, or set XDG_DATA_HOME to a folder on another disk."
        )
    return AxiomError(Code.INTERNAL, f"The project could not be copied, so nothing ran. {cause}")
