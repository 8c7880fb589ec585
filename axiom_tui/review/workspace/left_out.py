"""What an agent has changed in its workspace that no plan brings into the project."""

import os
from collections.abc import Iterator

from axiom_tui.diff.visible import visible
from axiom_tui.model.limits import MAX_FILE_BYTES, MAX_SCANNED_PATHS, MIB
from axiom_tui.model.wording import some
from axiom_tui.model.workspace import DEFAULT_NAME
from axiom_tui.store.fs.tree import folder_of
from axiom_tui.store.store import Store
from axiom_tui.worktree.workspace.files import WorkspaceFiles
from axiom_tui.worktree.workspace.home import file_time
from axiom_tui.worktree.workspace.ignored import (
    install_command,
    is_build_output,
    is_cache,
    is_generated,
)
from axiom_tui.worktree.workspace.state import WorkspaceState

_MOST_NAMED = 10


def unkept_paths(files: WorkspaceFiles) -> list[str]:
    """The changed files that git does not ignore, and of which a version could not be read."""
    return [
        path
        for path in sorted(files.changed)
        if any(row and not row.version for row in (files.row(path), files.base(path)))
        and not files.ignored_part(path)
        and (files.row(path) or os.access(files.project.root / path, os.R_OK))  # else never copied
    ]


def unchecked_folders(files: WorkspaceFiles, state: WorkspaceState) -> list[str]:
    """The ignored folders in which no change has been found yet."""
    ignored = (folder for folder, row in files.folders().items() if row.is_ignored)
    return [each for each in ignored if not is_cache(each) and each not in state.changed_folders]


def left_out_of(
    files: WorkspaceFiles, state: WorkspaceState, name: str, beyond_limit: list[str]
) -> list[str]:
    """As sentences. It only glances into large folders."""
    folders = state.ignored_folders(files)
    state.changed_folders += [
        folder
        for folder in unchecked_folders(files, state)
        if folders.agent_changed(folder, state.approved_at, at_a_glance=True)
    ]
    return [*map(visible, _sentences(files, state, name, beyond_limit))]


def ignored_work(files: WorkspaceFiles, state: WorkspaceState) -> list[str]:
    """The ignored folders and large files with changes that no install or build makes again."""
    folders = state.ignored_folders(files)
    changed = {
        folder
        for folder, row in files.folders().items()
        if row.is_ignored
        and not is_generated(folder)
        and folders.agent_changed(folder, since=0, at_a_glance=False)
    }
    changed.update(part for _, part, sha256 in _ignored_files(files) if sha256 is None)
    return sorted(path for path in changed if not is_generated(path))


def rescue_ignored(store: Store, files: WorkspaceFiles, state: WorkspaceState) -> list[str]:
    """For a workspace that is about to go. Says what becomes of the changes to ignored files."""
    contents, lost = [], set(state.changed_folders)
    for path, part, sha256 in _ignored_files(files):
        if sha256:
            contents.append((path, files.read(path, sha256) or b""))
        else:
            lost.add(part)
    places = store.copies.rescue(contents) if contents else {}
    sentences = [
        f"The agent's {path}, which git ignores, is kept as {places[path]}." for path in places
    ]
    if lost:
        sentences.append(f"The changes to {_names(sorted(lost))}, which git ignores, are gone.")
    return [*map(visible, sentences)]


def start_anew(files: WorkspaceFiles, state: WorkspaceState) -> None:
    """After an approval. What that plan has named is not named again."""
    state.approved_at, state.changed_folders = file_time(files.copy.root), []
    state.named_deletions = [path for path in sorted(files.changed) if not files.row(path)]
    files.deleted_folders.clear()


def _sentences(
    files: WorkspaceFiles, state: WorkspaceState, name: str, beyond_limit: list[str]
) -> Iterator[str]:
    where = "`axiom-tui workspace path" + ("`" if name == DEFAULT_NAME else f" {name}`")
    builds, others = list[str](), list[str]()
    for path in _ignored_changes(files, state):
        if command := install_command(files.copy, path):
            place = f"in {folder_of(path)}" if folder_of(path) else "in the project"
            yield f"{path} changed, and git ignores it. After approving, run `{command}` {place}."
        else:
            (builds if is_build_output(path) else others).append(path)
    if builds:
        yield f"{_names(builds)} changed, and git ignores that. After approving, build again."
    if others:
        yield f"{_names(others)} changed, and git ignores that. Copy what you need from {where}."
    if unkept := unkept_paths(files):
        reason = f"is over {MAX_FILE_BYTES // MIB} MiB or could not be read"
        yield f"{_names(unkept)} changed, and {reason}. Copy what you need from {where}."
    if files.unreadable:
        yield f"{_names(files.unreadable)} cannot be read, so changes there are not seen."
    new_folders = {folder: files.copy.entries(folder) for folder in _new_folders(files)}
    if repositories := [folder for folder, names in new_folders.items() if ".git" in names]:
        yield (
            f"{_names(repositories)} is a new git repository, of which only the files land. "
            "For a submodule, leave them out, and run `git submodule add` in the project."
        )
    if empty := [folder for folder, names in new_folders.items() if not names]:
        yield f"{_names(empty)} is an empty folder, which no plan holds. Make it yourself."
    if beyond_limit:
        limit = f"the limit of {MAX_SCANNED_PATHS:,} paths"
        yield f"{_names(beyond_limit)} is past {limit}, and comes in the next plan."


def _ignored_files(files: WorkspaceFiles) -> Iterator[tuple[str, str, str | None]]:
    """Each changed one with the part that git ignores and, if it can be rescued, its hash."""
    for path in sorted(files.changed):
        part, row = files.ignored_part(path), files.row(path)
        if part and row and not is_cache(part):
            yield path, part, row.version.sha256 if part == path and row.version else None


def _ignored_changes(files: WorkspaceFiles, state: WorkspaceState) -> list[str]:
    found = {*state.changed_folders, *filter(files.project.is_folder, files.deleted_folders)}
    named = set(state.named_deletions)
    for path in files.changed:
        if part := files.ignored_part(path):
            stat_key = files.copy.stat_key(path)
            if stat_key[3] > state.approved_at if stat_key else path not in named:
                found.add(part)
    return sorted(path for path in found if not is_cache(path))


def _new_folders(files: WorkspaceFiles) -> list[str]:
    new = (folder for folder, row in files.folders().items() if row.is_new and not row.is_ignored)
    return [
        each for each in new if files.copy.is_folder(each) and not files.project.is_folder(each)
    ]


def _names(paths: list[str]) -> str:
    return some(paths, _MOST_NAMED)
