"""One update of a workspace: look, carry decisions back, merge the project in, and seal."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.scanned import targets_now
from axiom_tui.model.decision import AUTOMATIC
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_SCANNED_PATHS
from axiom_tui.model.wording import some
from axiom_tui.model.workspace import ScannedPlan, Workspace
from axiom_tui.review.state.lifecycle import writing
from axiom_tui.review.workspace import left_out
from axiom_tui.review.workspace.merging import Merger
from axiom_tui.review.workspace.sealing import found_changes, scan_plan, seal
from axiom_tui.store.db.workspaces import is_in_use
from axiom_tui.store.store import Store
from axiom_tui.worktree.workspace.files import WorkspaceFiles, workspace_files
from axiom_tui.worktree.workspace.home import is_complete
from axiom_tui.worktree.workspace.state import WorkspaceState

_RESET = (
    "The reviewer dismissed your changes to {paths}, and they are gone from your workspace. "
    "Do not redo them unless your user asks."
)
_REOPENED = "On second thought, the reviewer has put your changes to {paths} back."
_SWITCHED = (
    "The project's HEAD has moved, and yours has followed it to {head}. "
    "Your changes are still in your files, and your commits are on their branch or in the reflog."
)
_CONFLICTS = (
    "Your changes to {paths} conflict with changes in the project. Resolve that before you go on. "
    "Lines that conflict stand between conflict markers. If one of these files has no markers, "
    "it is binary or one side deleted it, and your version would replace the project's."
)
_MOST_NAMED = 20


@dataclass
class Update:
    """While it lasts, no other process updates the workspace or writes to the project."""

    store: Store
    workspace: Workspace
    files: WorkspaceFiles
    state: WorkspaceState
    conflicts: list[str] = field(default_factory=list)
    """Those that have come up in this update."""
    left_out: list[str] = field(default_factory=list)
    """Once it has sealed."""
    carried_back: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._merger = Merger(self.store, self.files, self.state)

    def carry_back(self) -> None:
        for review in self.store.reviews.to_carry_back(self.workspace.name):
            plan = self.store.scanned_plans.get(review.digest)
            if plan and review.state == "applied":
                self._merger.land(plan)
                left_out.start_anew(self.files, self.state)
            elif plan:
                self._merger.take_out(plan)
                self._tell(_RESET, [change.path for change in plan.found])
            self.carried_back.append(review.id)

    def merge_the_project(self) -> None:
        head = self._head()
        self._merger.take_project_changes()
        if (now := self._head()) != head:
            text = _SWITCHED.format(head=now.removeprefix("ref: refs/heads/"))
            self.store.messages.add(self.workspace.session, text, resumes=False)

    def put_back(self, plan: ScannedPlan, instead_of: ScannedPlan | None) -> None:
        if instead_of:
            self._merger.take_out(instead_of)
        self._merger.put_back(plan)
        self._tell(_REOPENED, [change.path for change in plan.found])

    def seal(self, is_last: bool = False) -> None:
        files, state, name = self.files, self.state, self.workspace.name
        if new := self._merger.conflicts[len(self.conflicts) :]:
            self.conflicts += new
            self._tell(_CONFLICTS, new, resumes=True)
        state.conflicts = sorted({*state.conflicts, *new} & files.changed)
        state.unresolved = {
            path: each for path, each in state.unresolved.items() if path in state.conflicts
        }
        found = found_changes(files)
        plan = scan_plan(self.store, name, files, found, state.conflicts)
        beyond_limit = [change.path for change in found[MAX_SCANNED_PATHS:]]
        self.left_out = left_out.left_out_of(files, state, name, beyond_limit)
        seal(self.store, self.workspace, files, plan, self.left_out, is_last)

    def _head(self) -> str:
        with suppress(AxiomError, OSError):
            return os.fsdecode(self.files.copy.read(".git/HEAD") or b"").strip()
        return ""

    def _tell(self, message: str, paths: list[str], resumes: bool = False) -> None:
        text = message.format(paths=some(paths, _MOST_NAMED))
        self.store.messages.add(self.workspace.session, text, resumes)


@contextmanager
def opened(store: Store, workspace: Workspace) -> Iterator[tuple[WorkspaceFiles, WorkspaceState]]:
    name, copy = workspace.name, workspace.folder
    if not is_complete(copy, store.root):
        message = f"The files of the workspace {name} are gone. The next `run` makes it anew."
        raise AxiomError(Code.NOT_FOUND, message)
    with workspace_files(store.data, name, copy) as files:
        if (state := WorkspaceState.of(files)) is None:
            message = (
                f"The record of what the workspace {name} started from is lost. Copy what you "
                f"need from {copy}, then run `axiom-tui workspace remove {name} --force`."
            )
            raise AxiomError(Code.JOURNAL_CORRUPT, message)
        yield files, state
        state.save(files)


@contextmanager
def updating(store: Store, workspace: Workspace) -> Iterator[Update]:
    """Inside, the workspace has been looked at, and reflects every decision."""
    with opened(store, workspace) as (files, state):
        files.look()
        with writing(store, "workspace", WriteContext(AUTOMATIC)):
            update = Update(store, workspace, files, state)
            update.carry_back()
            yield update
            for review in update.carried_back:
                store.reviews.set_carried_back(review)


def update_workspace(store: Store, workspace: Workspace, merges: bool = False) -> Update:
    """Only between turns is it safe that it `merges` the project's changes into the files."""
    with updating(store, workspace) as update:
        if merges:
            update.merge_the_project()
        update.seal()
    return update


def search_ignored_folders(store: Store, workspace: Workspace) -> Update | None:
    """Look at each of their files, which takes too long for a seal. None if nothing is new."""
    with opened(store, workspace) as (files, state):
        unchecked, folders = left_out.unchecked_folders(files, state), state.ignored_folders(files)
    since = state.approved_at
    found = [each for each in unchecked if folders.agent_changed(each, since, at_a_glance=False)]
    if not found:
        return None
    with updating(store, workspace) as update:
        if update.state.approved_at == since:
            update.state.changed_folders = sorted({*update.state.changed_folders, *found})
        update.seal()
    return update


def catch_up_workspaces(store: Store, stale: Iterable[str] | None = None) -> None:
    """Seal what a crash left, carry decisions back, and merge stale plans onto today's files.

    `stale` names the workspaces with such a plan, if the caller knows them. What fails here is
    met again, and reported, by the workspace's next run.
    """
    for workspace in store.workspaces.all():
        name, has_crashed = workspace.name, workspace.pid is not None and not is_in_use(workspace)
        is_stale = _is_stale(store, name) if stale is None else name in stale
        if has_crashed or is_stale or store.reviews.to_carry_back(name):
            with suppress(AxiomError, OSError):
                update_workspace(store, workspace)
        if has_crashed:
            with suppress(AxiomError, OSError), store.database.transaction():
                if store.workspaces.get(name) == workspace:  # else a new run has it
                    store.workspaces.update(name, pid=None, is_working=False)


def _is_stale(store: Store, name: str) -> bool:
    review = store.reviews.undecided_of_workspace(name)
    plan = store.scanned_plans.get(review.digest) if review else None
    return bool(plan and plan.drifted_paths(targets_now(store.tree, plan.paths)))
