"""What an edit tool was asked to do, in no agent's dialect. Paths are as the agent gave them."""

import re


class WriteFile:
    def __init__(self, path: str, content: str) -> None:
        self.path = path
        self.content = content


class ReplaceText:
    """`matches` is how often `old` must occur. None is at least once. An empty `old` creates."""

    def __init__(self, path: str, old: str, new: str, matches: int | None) -> None:
        self.path = path
        self.old = old
        self.new = new
        self.matches = matches


class DeleteFile:
    def __init__(self, path: str) -> None:
        self.path = path


class Patch:
    """In the format of `apply_patch`. One `in_script` may run in any folder, among others."""

    def __init__(self, text: str, in_script: bool = False) -> None:
        self.text = text
        self.in_script = in_script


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
            paths += re.findall(r"(?m)^\s*\*\*\* (?:\w+ File|Move to): (.*\S)", edit.text)
        else:
            paths.append(edit.path)
    return paths
