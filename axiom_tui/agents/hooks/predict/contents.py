"""Roughly what an edit puts into each file: enough for the rules about size and secrets."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from axiom_tui.agents.hooks.edits import Patch, ReplaceText, ToolEdit, WriteFile
from axiom_tui.agents.hooks.predict.patch import Update, parse_patch, patched
from axiom_tui.model.errors import AxiomError

_PATCH = re.compile(r"(?ms)\*\*\* Begin Patch.*?^\*\*\* End Patch")


class Contents(NamedTuple):
    old: bytes
    new: bytes
    """Where the place of new text is in doubt, that text alone."""
    supplied: int
    """How many bytes the call itself holds."""


def contents_after(edits: list[ToolEdit], read: Callable[[str], bytes]) -> dict[str, Contents]:
    """By the paths as they were given."""
    result: dict[str, Contents] = {}
    for step in _steps(edits):
        earlier = result.get(step.path)
        old = earlier.old if earlier else read(step.path)
        text, supplied = _played(step, (earlier.new if earlier else old).decode(errors="replace"))
        path = step.move_to if isinstance(step, Update) and step.move_to else step.path
        result[path] = Contents(old, _bytes(text), len(_bytes(supplied)))
    return result


def _steps(edits: list[ToolEdit]) -> Iterator[WriteFile | ReplaceText | Update]:
    for edit in edits:
        steps: list[object] = [edit]
        for text in _PATCH.findall(edit.text) if isinstance(edit, Patch) else ():
            with suppress(AxiomError):  # then the checks see it once it is written
                steps += parse_patch(text)
        yield from (each for each in steps if isinstance(each, WriteFile | ReplaceText | Update))


def _played(step: WriteFile | ReplaceText | Update, text: str) -> tuple[str, str]:
    if isinstance(step, WriteFile):
        return step.content, step.content
    if isinstance(step, ReplaceText):
        is_found = step.old and step.old in text
        return text.replace(step.old, step.new) if is_found else step.new, step.new
    supplied = "\n".join(line for hunk in step.hunks for line in hunk.new)
    try:
        return patched(text, step.hunks), supplied
    except AxiomError:
        return supplied, supplied


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
