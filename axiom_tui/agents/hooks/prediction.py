"""What the files will hold once an agent's tool has done its work."""

import os
from copy import copy
from pathlib import Path
from posixpath import basename

from axiom_tui.agents.editing import Sketch, decoded, encoded, with_crlf
from axiom_tui.agents.hooks.edits import Delete, Edit, Opaque, Patch, Replace, Write
from axiom_tui.agents.hooks.patch_format import Update, parse_patch
from axiom_tui.agents.hooks.patching import patched
from axiom_tui.agents.hooks.replacing import replaced, uses_crlf
from axiom_tui.agents.hooks.targets import Targets, gate_file_error
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import some
from axiom_tui.review.drafting import Draft
from axiom_tui.review.protected_paths import changes_gate_settings, is_editor_settings

Step = Write | Replace | Delete | Update | Opaque
"""An edit of one file, by its path in the project."""


def steps_of(edits: list[Edit], targets: Targets) -> list[Step]:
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


def paths_of(steps: list[Step]) -> list[str]:
    paths = {step.path for step in steps}
    paths.update(step.move_to for step in steps if isinstance(step, Update) and step.move_to)
    return sorted(paths)


def draft_from(steps: list[Step], root: Path) -> Draft:
    """The name and the intent follow from the result alone, so equal edits have one digest."""
    sketch, paths = Sketch(root), paths_of(steps)
    existed = {path for path in paths if sketch.current(path)}
    for step in steps:
        _play(step, sketch)
    for path in filter(is_editor_settings, paths):
        _require_same_gate_settings(path, Sketch(root), sketch)
    by_verb: dict[str, list[str]] = {}
    for path in paths:
        kept = "Edit" if path in existed else "Create"
        by_verb.setdefault(kept if sketch.current(path) else "Delete", []).append(path)
    intent = " ".join(f"{verb} {some(each)}." for verb, each in by_verb.items())
    verb = next(iter(by_verb)) if len(by_verb) == 1 else "Edit"
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return sketch.draft(f"{verb} {basename(paths[0])}{others}", intent)


def _require_same_gate_settings(path: str, before: Sketch, after: Sketch) -> None:
    old, new = (file.content if (file := each.current(path)) else None for each in (before, after))
    if changes_gate_settings(old, new):
        raise gate_file_error(f"This setting in {path}")


def _located(given: Step, targets: Targets, folder: str = "") -> Step:
    step = copy(given)
    removing = isinstance(step, Delete)
    if isinstance(step, Update) and step.move_to:
        step.move_to = targets.locate(os.path.join(folder, step.move_to))
        removing = True
    step.path = targets.locate(os.path.join(folder, step.path), removing)
    return step


def _play(step: Step, sketch: Sketch) -> None:
    path = step.path
    match step:
        case Write():
            earlier = sketch.current(path)
            crlf = earlier and uses_crlf(earlier.content, step.habits)
            sketch.write(path, encoded(with_crlf(step.content) if crlf else step.content, path))
        case Replace() if not step.old and sketch.current(path) is None:
            sketch.write(path, encoded(step.new, path))
        case Replace():
            text = replaced(_text(sketch, path), step)
            crlf = uses_crlf(sketch.content(path), step.habits)
            sketch.write(path, encoded(with_crlf(text) if crlf else text, path))
        case Update():
            content = encoded(patched(_text(sketch, path), step), path)
            sketch.write(step.move_to or path, content)
            if step.move_to:
                sketch.delete(path)
        case Delete():
            sketch.delete(path)
        case Opaque():
            message = (
                f"What this tool would make of {path} cannot be shown to the reviewer beforehand. "
                "Write the whole file, or use the MCP tool `axiom_write`."
            )
            raise AxiomError(Code.UNSUPPORTED_OP, message, path)


def _text(sketch: Sketch, path: str) -> str:
    """A BOM stays in the text, as it does for the agents' tools."""
    return decoded(sketch.content(path), path)
