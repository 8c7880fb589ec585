"""Making the planned changes: all of them, or none."""

import os
import stat
from contextlib import ExitStack, suppress
from pathlib import Path

from axiom_tui.agents.setup.entries.base import read_file
from axiom_tui.agents.setup.init import runtime_data
from axiom_tui.agents.setup.init.plan import ConfigEdit, SetupChanges, receipt_key
from axiom_tui.agents.setup.init.receipt import load_receipt, save_receipt
from axiom_tui.agents.setup.user_files import USER_RECEIPT, path_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.store import Store


def wire(store: Store, changes: SetupChanges) -> None:
    _require_unchanged(changes.edits)
    with ExitStack() as undo:
        undo.callback(runtime_data.unmake_store, store, runtime_data.missing_from_store(store))
        store.database.require_on_disk()
        # The receipt goes first: after a crash it still knows what was replaced.
        undo.callback(save_receipt, store.data, load_receipt(store.data))
        save_receipt(store.data, changes.receipt)
        undo.callback(_remove_made_folders, store.root, changes)
        _make_edits([*_user_receipt_edit(store.root, changes), *changes.edits], undo)
        undo.pop_all()


def unwire(store: Store, changes: SetupChanges) -> None:
    _require_unchanged(changes.edits)
    with ExitStack() as undo:
        _make_edits([*changes.edits, *_user_receipt_edit(store.root, changes)], undo)
        undo.pop_all()
    _remove_made_folders(store.root, changes)
    save_receipt(store.data, changes.receipt)
    runtime_data.unmake_store(store, changes.unmakes)


def _user_receipt_edit(root: Path, changes: SetupChanges) -> list[ConfigEdit]:
    receipt, target = changes.user_receipt, _user_receipt_path(root)
    before = read_file(target)
    after = receipt.to_json() if receipt.files or receipt.needed_by else None
    # It holds copies of the user's settings, and those can hold tokens.
    return [] if before == after else [ConfigEdit(USER_RECEIPT, target, before, after, 0o600)]


def _user_receipt_path(root: Path) -> Path:
    return Path(os.path.realpath(path_of(root, USER_RECEIPT)))


def _require_unchanged(edits: list[ConfigEdit]) -> None:
    for edit in edits:
        if read_file(edit.target) != edit.before:
            message = f"{edit.name} has changed meanwhile. Nothing was written. Run `init` again."
            raise AxiomError(Code.PREIMAGE_CHANGED, message, edit.name)


def _make_edits(edits: list[ConfigEdit], undo: ExitStack) -> None:
    for edit in edits:
        mode = edit.mode if edit.before is None else stat.S_IMODE(edit.target.stat().st_mode)
        try:
            _write(edit.target, edit.after, mode)
        except OSError as error:
            message = (
                f"{edit.name} cannot be written: {error.strerror}. "
                "Nothing was changed. Fix that, then try again."
            )
            raise AxiomError(Code.INTERNAL, message, edit.name) from error
        undo.callback(_write, edit.target, edit.before, mode)


def _write(target: Path, content: bytes | None, mode: int | None) -> None:
    if content is None:
        target.unlink()
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with Batch(Tree(target.parent.parent)) as batch:
        batch.put(f"{target.parent.name}/{target.name}", content, mode)


def _remove_made_folders(root: Path, changes: SetupChanges) -> None:
    """Only those that are empty."""
    files = [(edit.name, edit.target) for edit in changes.edits]
    for name, target in [*files, (USER_RECEIPT, _user_receipt_path(root))]:
        made = changes.receipt_of(name).made_folders
        for folder in target.parents:
            if (key := receipt_key(root, name, folder)) in made:
                with suppress(OSError):
                    folder.rmdir()
                    made.remove(key)
