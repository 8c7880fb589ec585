"""`apply_patch`, as far as every tool that takes it agrees: each hunk at its first exact match."""

from dataclasses import dataclass

from axiom_tui.agents.hooks.edits import DeleteFile, WriteFile
from axiom_tui.engine.compile.patches.hunks import Hunk, split_lines
from axiom_tui.engine.compile.patches.v4a import FilePatch, read_files


@dataclass
class Update:
    path: str
    move_to: str | None
    hunks: list[Hunk]


def parse_patch(text: str) -> list[WriteFile | DeleteFile | Update]:
    lines = [line.removesuffix("\r") for line in text.strip().split("\n")]
    return [_edit_of(file) for file in read_files(lines)]


def patched(text: str, hunks: list[Hunk]) -> str:
    """For a text whose lines end in LF. Raises unless each hunk has an exact match."""
    lines, result, position = split_lines(text), list[str](), 0
    for hunk in hunks:
        start = position
        if hunk.below is not None:
            start = _find(lines, [hunk.below], start, hunk) + 1
        if hunk.at_end:
            start = max(start, len(lines) - len(hunk.old))
        start = _find(lines, hunk.old, start, hunk)
        result += lines[position:start] + hunk.new
        position = start + len(hunk.old)
    return "".join(f"{line}\n" for line in result + lines[position:])


def _find(lines: list[str], wanted: list[str], start: int, hunk: Hunk) -> int:
    for index in range(start, len(lines)) if wanted else ():
        if lines[index] == wanted[0] and lines[index : index + len(wanted)] == wanted:
            return index
    raise hunk.misfit("has no exact match.")


def _edit_of(file: FilePatch) -> WriteFile | DeleteFile | Update:
    if file.operation == "add":
        return WriteFile(file.path, "".join(f"{line}\n" for line in file.hunks[0].new))
    if file.operation == "delete":
        return DeleteFile(file.path)
    return Update(file.path, file.move_to, file.hunks)
