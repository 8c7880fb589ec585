"""What the files will hold once an agent's tool has done its work, where that is beyond doubt.

Tools differ in how they match text loosely, and in what they do to line endings and encodings. An
edit that would depend on any of that is not predicted. It is reviewed once it is written.
"""

from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path

from axiom_tui.agents.hooks.edits import (
    DeleteFile,
    Patch,
    ReplaceText,
    ToolEdit,
    Unpredictable,
    WriteFile,
    paths_in,
)
from axiom_tui.agents.hooks.predict.patch import Update, parse_patch, patched
from axiom_tui.agents.hooks.predict.targets import Targets, gate_file_error
from axiom_tui.agents.overlay import Overlay, encoded
from axiom_tui.engine.compile.draft import Draft
from axiom_tui.engine.write.prepare import require_no_twins
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.paths import require_writable_paths
from axiom_tui.model.wording import describe_edit
from axiom_tui.review.signals.protected_paths import changes_gate_settings, is_editor_settings
from axiom_tui.store.fs.tree import Tree

FileEdit = WriteFile | ReplaceText | DeleteFile | Update | Unpredictable
"""An edit of one file, by its path in the project."""


class _InDoubtError(Exception):
    """Tools differ in what they make of this edit."""


def steps_of(edits: list[ToolEdit], targets: Targets) -> list[FileEdit]:
    """Raises if one of the files is protected."""
    steps: list[FileEdit] = []
    for edit in edits:
        steps += _steps_of_patch(edit, targets) if isinstance(edit, Patch) else [edit]
    return [_located(step, targets) for step in steps]


def draft_from(steps: list[FileEdit], targets: Targets, root: Path) -> Draft | None:
    """None if it cannot be predicted. The same result has the same digest, whoever makes it."""
    # An approval would also let the tool write the files outside, which nobody has seen.
    if targets.outside or targets.is_unclear:
        return None
    overlay, paths = Overlay(root), sorted(set(targets.inside))
    try:
        require_writable_paths(paths)
        require_no_twins(Tree(root), paths)
        existed = {path for path in paths if overlay.current(path)}
        for step in steps:
            _play(step, overlay)
    except (AxiomError, _InDoubtError):
        return None
    for path in filter(is_editor_settings, paths):
        _require_same_gate_settings(path, Overlay(root), overlay)
    files = {path: (path in existed, bool(overlay.current(path))) for path in paths}
    return overlay.draft(*describe_edit(files))


def _steps_of_patch(patch: Patch, targets: Targets) -> list[FileEdit]:
    targets.is_unclear |= patch.in_script
    if not patch.in_script:
        with suppress(AxiomError):
            return list(parse_patch(patch.text))
    return [Unpredictable(path) for path in paths_in([patch])]


def _located(given: FileEdit, targets: Targets) -> FileEdit:
    step = copy(given)
    removing = isinstance(step, DeleteFile)
    if isinstance(step, Update) and step.move_to:
        step.move_to = targets.locate(step.move_to)
        removing = True
    step.path = targets.locate(step.path, removing)
    return step


def _play(step: FileEdit, overlay: Overlay) -> None:
    path, earlier = step.path, overlay.current(step.path)
    content = earlier.content if earlier else b""
    crlf_lines = content.count(b"\r\n")
    match step:
        case WriteFile() if not crlf_lines or _is_all_crlf(step.content):
            overlay.write(path, encoded(step.content, path))
        case ReplaceText() if not step.old and earlier is None:
            overlay.write(path, encoded(step.new, path))
        case ReplaceText() if crlf_lines in (0, content.count(b"\n")):
            overlay.rewrite(path, partial(_replaced, step))
        case Update() if crlf_lines in (0, content.count(b"\n")) and step.move_to != path:
            overlay.rewrite(path, partial(patched, hunks=step.hunks))
            if step.move_to:
                overlay.write(step.move_to, overlay.content(path))
                overlay.delete(path)
        case DeleteFile():
            overlay.delete(path)
        case _:
            raise _InDoubtError


def _is_all_crlf(text: str) -> bool:
    return text.count("\r\n") == text.count("\n")


def _replaced(edit: ReplaceText, text: str) -> str:
    old, new = edit.old, edit.new
    found, result = text.count(old) if old else 0, text.replace(old, new)
    leaves_an_empty_line = not new and not old.endswith("\n") and f"{old}\n" in text
    changes_the_ending = result.endswith("\n") != text.endswith("\n")
    is_exact = (
        found and edit.matches in (None, found) and "\r" not in old + new and "\0" not in text
    )
    if not is_exact or leaves_an_empty_line or changes_the_ending:
        raise _InDoubtError
    return result


def _require_same_gate_settings(path: str, before: Overlay, after: Overlay) -> None:
    old, new = (file.content if (file := each.current(path)) else None for each in (before, after))
    if changes_gate_settings(old, new):
        raise gate_file_error(f"This setting in {path}")
