"""What the files will hold once an agent's tool has done its work."""

import os
from copy import copy
from pathlib import Path
from posixpath import basename

from axiom_tui.agents.hooks.edits import (
    DeleteFile,
    Patch,
    ReplaceText,
    ToolEdit,
    ToolQuirks,
    Unpredictable,
    WriteFile,
)
from axiom_tui.agents.hooks.predict.patch import Update, parse_patch, patched
from axiom_tui.agents.hooks.predict.targets import Targets, gate_file_error
from axiom_tui.agents.overlay import Overlay, decoded, encoded, with_crlf
from axiom_tui.engine.compile.draft import Draft
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count, some
from axiom_tui.review.signals.protected_paths import changes_gate_settings, is_editor_settings


def replaced(original: str, edit: ReplaceText) -> str:
    """The tools work on LF. Only exact matches count: what they do with others is guesswork."""
    text, old = original.replace("\r\n", "\n"), edit.old
    if not old:
        if text.strip():
            message = f"{edit.path} exists, so the text to replace cannot be empty. Give some."
            raise AxiomError(Code.EXISTS, message, edit.path)
        return edit.new
    _require_matches(text.count(old), edit)
    deletes_a_line = not edit.new and not old.endswith("\n") and f"{old}\n" in text
    if deletes_a_line and edit.quirks.deletes_line_break:
        old += "\n"
    result = text.replace(old, edit.new)
    if edit.quirks.keeps_ending:
        return result.removesuffix("\n") + ("\n" if text.endswith("\n") else "")
    return result


def uses_crlf(earlier: bytes, quirks: ToolQuirks) -> bool:
    crlf = earlier.count(b"\r\n")
    if quirks.crlf == "if-most":
        return crlf > earlier.count(b"\n") - crlf
    return quirks.crlf == "if-any" and crlf > 0


def _require_matches(found: int, edit: ReplaceText) -> None:
    if not found:
        message = (
            f"The text to replace is not in {edit.path}. "
            "Read the file again and copy the text exactly, with its spaces and quotes."
        )
        raise AxiomError(Code.PATCH_NO_MATCH, message, edit.path)
    if edit.matches not in (None, found):
        message = (
            f"The text to replace occurs {count(found, 'time')} in {edit.path}, not "
            f"{edit.matches}. Add lines around it, or ask to replace every occurrence."
        )
        raise AxiomError(Code.PATCH_NO_MATCH, message, edit.path)


FileEdit = WriteFile | ReplaceText | DeleteFile | Update | Unpredictable
"""An edit of one file, by its path in the project."""


def steps_of(edits: list[ToolEdit], targets: Targets) -> list[FileEdit]:
    """Empty if the edits are all outside the project."""
    steps = []
    for edit in edits:
        if isinstance(edit, Patch):
            steps += [_located(each, targets, edit.folder) for each in parse_patch(edit.text)]
        else:
            steps.append(_located(edit, targets))
    if targets.inside and targets.outside:  # an approval would also cover what nobody saw
        message = (
            f"The edit reaches outside the project, to {some(targets.outside)}. "
            "Make that change in a call of its own."
        )
        raise AxiomError(Code.CONTAINMENT, message)
    return steps if targets.inside else []


def paths_of(steps: list[FileEdit]) -> list[str]:
    paths = {step.path for step in steps}
    paths.update(step.move_to for step in steps if isinstance(step, Update) and step.move_to)
    return sorted(paths)


def draft_from(steps: list[FileEdit], root: Path) -> Draft:
    """The name and the intent follow from the result alone, so equal edits have one digest."""
    overlay, paths = Overlay(root), paths_of(steps)
    existed = {path for path in paths if overlay.current(path)}
    for step in steps:
        _play(step, overlay)
    for path in filter(is_editor_settings, paths):
        _require_same_gate_settings(path, Overlay(root), overlay)
    by_verb: dict[str, list[str]] = {}
    for path in paths:
        kept = "Edit" if path in existed else "Create"
        by_verb.setdefault(kept if overlay.current(path) else "Delete", []).append(path)
    intent = " ".join(f"{verb} {some(each)}." for verb, each in by_verb.items())
    verb = next(iter(by_verb)) if len(by_verb) == 1 else "Edit"
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return overlay.draft(f"{verb} {basename(paths[0])}{others}", intent)


def _require_same_gate_settings(path: str, before: Overlay, after: Overlay) -> None:
    old, new = (file.content if (file := each.current(path)) else None for each in (before, after))
    if changes_gate_settings(old, new):
        raise gate_file_error(f"This setting in {path}")


def _located(given: FileEdit, targets: Targets, folder: str = "") -> FileEdit:
    step = copy(given)
    removing = isinstance(step, DeleteFile)
    if isinstance(step, Update) and step.move_to:
        step.move_to = targets.locate(os.path.join(folder, step.move_to))
        removing = True
    step.path = targets.locate(os.path.join(folder, step.path), removing)
    return step


def _play(step: FileEdit, overlay: Overlay) -> None:
    path = step.path
    match step:
        case WriteFile():
            earlier = overlay.current(path)
            crlf = earlier and uses_crlf(earlier.content, step.quirks)
            overlay.write(path, encoded(with_crlf(step.content) if crlf else step.content, path))
        case ReplaceText() if not step.old and overlay.current(path) is None:
            overlay.write(path, encoded(step.new, path))
        case ReplaceText():
            text = replaced(_text(overlay, path), step)
            crlf = uses_crlf(overlay.content(path), step.quirks)
            overlay.write(path, encoded(with_crlf(text) if crlf else text, path))
        case Update():
            content = encoded(patched(_text(overlay, path), step), path)
            overlay.write(step.move_to or path, content)
            if step.move_to:
                overlay.delete(path)
        case DeleteFile():
            overlay.delete(path)
        case Unpredictable():
            message = (
                f"What this tool would make of {path} cannot be shown to the reviewer beforehand. "
                "Write the whole file, or use the MCP tool `axiom_write`."
            )
            raise AxiomError(Code.UNSUPPORTED_OP, message, path)


def _text(overlay: Overlay, path: str) -> str:
    """A BOM stays in the text, as it does for the agents' tools."""
    return decoded(overlay.content(path), path)
