"""The one way in which files are written: every change of a set, or none. Hold the lock."""

import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from axiom_tui.engine.write import export, log
from axiom_tui.engine.write.attributes import replaced_files
from axiom_tui.engine.write.backups import retire_backup
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.swap import (
    StagingDir,
    Swapper,
    folders_under,
    in_write_order,
    load_expected,
    versions_now,
)
from axiom_tui.model.change import Change, image_of
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.operation import Folders, Operation
from axiom_tui.model.paths import parents_of, require_project_path
from axiom_tui.model.wording import some
from axiom_tui.store import layout
from axiom_tui.store.axiom.folder import prepare_axiom_folder
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.attributes import Attributes
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.store import Store


class UndoneError(AxiomError):
    """The write had begun, and every file is back as it was."""


def commit(
    store: Store,
    change_set: ChangeSet,
    context: WriteContext,
    finish: Callable[[Store, Operation], bool] = log.finish,
) -> Operation:
    """Unless it raises ERR_ROLLBACK, the tree is wholly new or wholly old.

    docs/internals/storage.md says what is on the disk before each step, and why.
    """
    write = _Write(store, change_set, context)
    try:
        write.stage()
        operation = log.begin(store, change_set, context, write.folders, write.attributes)
    except Exception:
        write.tidy()
        raise
    try:
        write.move_files(operation)
        write.finish(operation, finish)
    except Exception as error:
        raise write.revert(operation, coded(error)) from error
    write.tidy()
    return operation


def staging_dirs(store: Store, digest: str, event: str) -> tuple[StagingDir, StagingDir]:
    """For the versions that come and for those that go: where AXIOM's recovery looks for them."""
    folders = layout.named(layout.STAGING, digest), layout.named(layout.BACKUPS, digest)
    if event == "recovered":  # the files of the interrupted write are evidence, and must stay
        folders = f"{folders[0]}.recovery/new", f"{folders[0]}.recovery/old"
    incoming, outgoing = reversed(folders) if event == "rolled-back" else folders
    return StagingDir(store.tree, incoming), StagingDir(store.tree, outgoing)


def rescue(store: Store, edits: list[Change]) -> dict[str, str]:
    """Leave what these changes replace as plain files, and say where."""
    present = ((path, now) for path, now, _ in edits if now)
    return store.copies.rescue(
        (path, load_expected(store.tree, path, now)) for path, now in present
    )


def edits_among(changes: list[Change], attempted: list[Change]) -> list[Change]:
    """The changes that replace something which is neither of the attempted write's versions."""
    ours = {path: (image_of(before), image_of(after)) for path, before, after in attempted}
    return [
        each for each in changes if each.before and image_of(each.before) not in ours[each.path]
    ]


def folders_of(tree: Tree, changes: list[Change], emptied: Sequence[str] = ()) -> Folders:
    """Those that the changes are about to make and to remove."""
    created = [change.path for change in changes if change.after and not change.before]
    parents = {folder for path in created for folder in parents_of(path)}
    in_the_way = [path for path in created if tree.is_folder(path)]
    in_the_way += [folder for path in in_the_way for folder in folders_under(tree, path)]
    removed = [*in_the_way, *filter(tree.is_folder, emptied)]
    statuses = {folder: tree.stat(folder) for folder in removed}
    modes = {folder: stat.S_IMODE(status.st_mode) for folder, status in statuses.items() if status}
    return Folders(sorted(folder for folder in parents if not tree.is_folder(folder)), modes)


@dataclass
class _Write:
    store: Store
    change_set: ChangeSet
    context: WriteContext
    attributes: dict[str, Attributes] = field(default_factory=dict)
    """Of the replaced files, unless they are plain."""
    _in_place: set[str] = field(default_factory=set)
    _moved: list[Change] = field(default_factory=list)
    _journal: export.OpenJournal | None = None

    def __post_init__(self) -> None:
        store, change_set = self.store, self.change_set
        for path in change_set.paths:
            require_project_path(path)
        self.folders = folders_of(store.tree, change_set.changes, change_set.emptied)
        self._incoming, self._outgoing = staging_dirs(store, change_set.digest, change_set.event)
        self._cancelled = change_set.cancelled

    def stage(self) -> None:
        """Put each new version beside the tree, and keep copies of the new and the old."""
        store, change_set, tree = self.store, self.change_set, self.store.tree
        replaced = replaced_files(tree, change_set.changes)
        restored = store.changes.attributes(self._cancelled) if self._cancelled else {}
        if change_set.event != "recovered":
            retire_backup(store, change_set.digest)
        self._incoming.make_anew(store.data)
        self._outgoing.make_anew(store.data)
        with store.copies.keeping() as keep, Batch(tree) as batch:
            for done, (path, before, after) in enumerate(change_set.changes):
                self.context.progress("Keeping copies", done, len(change_set.changes))
                file = replaced.get(path)
                if file and not file.attributes.is_plain:
                    self.attributes[path] = file.attributes
                if after:
                    content = change_set.content(path, after)
                    keep(after.sha256, content)
                    attributes = file.attributes if file else restored.get(path)
                    has_all = batch.stage(
                        self._incoming.place(path), content, after.mode, attributes
                    )
                    if file and file.can_change_in_place and (file.other_links or not has_all):
                        self._in_place.add(path)
                if before:
                    content = load_expected(tree, path, before)
                    keep(before.sha256, content)
                    self._outgoing.set_aside(path, content, before, path in self._in_place)

    def move_files(self, operation: Operation) -> None:
        store, changes = self.store, in_write_order(self.change_set.changes)
        if operation.event != "recovered" and prepare_axiom_folder(store.data):
            self._journal = export.open_journal(store, operation, self.change_set)
        earlier = list(filter(None, map(store.changes.folders, self._cancelled)))
        modes = {path: mode for folders in earlier for path, mode in folders.removed.items()}
        activity = "Writing" if operation.event == "applied" else "Restoring"
        with Batch(store.tree) as batch:
            swapper = Swapper(self._incoming, batch, self._in_place, modes, self._moved)
            for done, change in enumerate(changes):
                self.context.progress(activity, done, len(changes))
                self._require_the_lock()
                try:
                    swapper.swap(change)
                except PermissionError as error:
                    error.filename = change.path  # and not the file that was staged for it
                    raise
            made_earlier = [path for folders in earlier for path in folders.made]
            self._remove_if_empty([*made_earlier, *self.change_set.emptied], batch)

    def finish(self, operation: Operation, finish: Callable[[Store, Operation], bool]) -> None:
        with self.store.database.transaction(durable=True):
            self._require_the_lock()
            if not finish(self.store, operation):
                raise _lost_the_lock()
            if self._journal:
                self._journal.close()

    def revert(self, operation: Operation, cause: AxiomError) -> AxiomError:
        """Put back what has moved, and give the error to raise."""
        store = self.store
        if not self._has_the_lock():  # the files are now another process's business
            is_settled = store.operations.get(operation.id).status != "writing"
            return _lost_the_lock() if is_settled else _left_half_done(cause, "")
        try:
            if self._journal:
                self._journal.reopen()
            rescued = self._put_back()
        except Exception as error:
            with suppress(OSError, AxiomError):
                log.add_failure(store, operation)
                export.catch_up(store)
            return _left_half_done(cause, f"Undoing it failed too: {coded(error)} ")
        had_begun = bool(self._moved or self._journal)
        try:
            log.abandon(store, operation, as_undone=had_begun and operation.event == "applied")
        except (OSError, AxiomError):
            if operation.event == "rolled-back":  # which a recovery would complete
                return _left_half_done(cause, "")
        else:
            self.tidy()
            if operation.event == "rolled-back" and self._journal:
                export.restock_backups(store, operation.subject)
        message = cause.message
        if rescued:
            message += f" What was edited meanwhile is kept in {some([*rescued.values()])}."
        if operation.event == "rolled-back":
            message = f"Nothing was rolled back. {message}"
        kind = UndoneError if had_begun else AxiomError
        return kind(cause.code, message, cause.path, **cause.details)

    def tidy(self) -> None:
        """The outcome stands even if this fails: the next write does it again."""
        with suppress(OSError, AxiomError):
            export.catch_up(self.store, self.change_set.digest, self._journal)

    def _put_back(self) -> dict[str, str]:
        tree = self.store.tree
        now = versions_now(tree, [change.path for change in self._moved])
        back = [Change(path, now[path], before) for path, before, _ in reversed(self._moved)]
        back = [change for change in back if change.before != change.after]
        rescued = rescue(self.store, edits_among(back, self._moved))
        in_place = {path for path, present, _ in back if present} & self._in_place
        with Batch(tree) as batch:
            swapper = Swapper(self._outgoing, batch, in_place, self.folders.removed, [])
            for change in back:
                swapper.swap(change)
            self._remove_if_empty(self.folders.made, batch)
        return rescued

    def _remove_if_empty(self, folders: list[str], batch: Batch) -> None:
        for folder in sorted(folders, reverse=True):
            self.store.tree.remove_if_empty(folder)
            batch.changed(folder)

    def _has_the_lock(self) -> bool:
        """Whoever takes over a silent lock recovers first, and that removes what we staged."""
        return all(each.tree.stat_key(each.folder) for each in (self._incoming, self._outgoing))

    def _require_the_lock(self) -> None:
        if not self._has_the_lock():
            raise AxiomError(Code.LOCKED, "The staged files have gone from .axiom/.")


def _lost_the_lock() -> AxiomError:
    message = "The write stood still for over a minute, and another process took over. Try again."
    return UndoneError(Code.LOCKED, message)


def _left_half_done(cause: AxiomError, more: str) -> AxiomError:
    advice = "The tree may be part old, part new until you run `axiom-tui recover`."
    return AxiomError(Code.ROLLBACK, f"{cause} {more}{advice}")
