"""What an edit tool was asked to do, in no agent's dialect. Paths are as the agent gave them."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Crlf = Literal["as-given", "if-any", "if-most"]
    """When a tool ends all lines in CRLF: never of itself, or if any or most of the old did."""


class ToolQuirks:
    """What a tool does to a file beyond what it was asked."""

    def __init__(
        self, crlf: Crlf, deletes_line_break: bool = False, keeps_ending: bool = False
    ) -> None:
        self.crlf = crlf
        self.deletes_line_break = deletes_line_break
        """Text that is replaced by nothing takes the line break after it along."""
        self.keeps_ending = keeps_ending
        """The file ends in a line break only if it did before."""


LITERAL = ToolQuirks("as-given")


class WriteFile:
    def __init__(self, path: str, content: str, quirks: ToolQuirks = LITERAL) -> None:
        self.path = path
        self.content = content
        self.quirks = quirks


class ReplaceText:
    """`matches` is how often `old` must occur. None is at least once. An empty `old` creates."""

    def __init__(
        self, path: str, old: str, new: str, matches: int | None, quirks: ToolQuirks
    ) -> None:
        self.path = path
        self.old = old
        self.new = new
        self.matches = matches
        self.quirks = quirks


class DeleteFile:
    def __init__(self, path: str) -> None:
        self.path = path


class Patch:
    """In the format of `apply_patch`. Its paths start at `folder`, below the call's cwd."""

    def __init__(self, text: str, folder: str = "") -> None:
        self.text = text
        self.folder = folder


class Unpredictable:
    """An edit whose result cannot be known beforehand."""

    def __init__(self, path: str) -> None:
        self.path = path


ToolEdit = WriteFile | ReplaceText | DeleteFile | Patch | Unpredictable


def paths_in(edits: list[ToolEdit]) -> list[str]:
    """Enough to find the project by. A patch is parsed only once that is known."""
    paths = []
    for edit in edits:
        if isinstance(edit, Patch):
            named = re.findall(r"(?m)^\s*\*\*\* (?:\w+ File|Move to): (.*\S)", edit.text)
            paths += [os.path.join(edit.folder, path) for path in named]
        else:
            paths.append(edit.path)
    return paths
