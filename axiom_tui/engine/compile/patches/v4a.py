"""V4A, the `*** Begin Patch` format of OpenAI's models.

`read_files` reads all of it, for the hook. `parse` takes what a Plan allows: one file, in place.
"""

from dataclasses import dataclass, field
from typing import Literal

from axiom_tui.engine.compile.patches.hunks import Hunk, bad_hunk, bad_line, is_hunk_line
from axiom_tui.model.errors import AxiomError, Code

Operation = Literal["add", "update", "delete"]

_BEGIN = "*** Begin Patch"
_END = "*** End Patch"
_HEADERS: dict[str, Operation] = {
    "*** Add File:": "add",
    "*** Update File:": "update",
    "*** Delete File:": "delete",
}
_MOVE = "*** Move to:"
_END_OF_FILE = "*** End of File"


@dataclass
class FilePatch:
    operation: Operation
    path: str
    patch_line: int
    move_to: str | None = None
    hunks: list[Hunk] = field(default_factory=list)


def parse(lines: list[str]) -> list[Hunk]:
    file, *others = read_files(lines)
    if others:
        reason = "starts a second file. Give each file its own artifact."
        raise bad_line(others[0].patch_line, reason)
    if file.move_to is not None:
        raise bad_line(file.patch_line + 1, "moves the file. Delete one path and create the other.")
    if file.operation == "delete":
        message = "a patch cannot delete its file. Use the op `delete`, with no source."
        raise AxiomError(Code.PATCH_NO_MATCH, message)
    for hunk in file.hunks if file.operation == "update" else ():
        hunk.below = (hunk.below or "").strip() or None
        if not any(line[0] in "-+" for line in hunk.lines):
            raise bad_hunk(hunk, "has no `-` or `+` line. Remove it; a hunk takes one `@@` line.")
    return file.hunks


def read_files(lines: list[str]) -> list[FilePatch]:
    files: list[FilePatch] = []
    for patch_line, line in _inside_envelope(lines):
        # In an update, an indented header is a line of context.
        in_update = bool(files) and files[-1].operation == "update"
        if file := _file_from(line.rstrip() if in_update else line.strip(), patch_line):
            files.append(file)
        elif in_update:
            _take_update_line(files[-1], patch_line, line)
        elif not files:
            raise bad_line(patch_line, "must be `*** Update File: PATH` or `*** Add File: PATH`.")
        elif files[-1].operation == "delete":
            raise bad_line(patch_line, "follows a deletion, which takes no lines.")
        elif line.startswith("+"):
            files[-1].hunks[0].take(line)
        else:
            raise bad_line(patch_line, "must start with `+`, as every line of an added file does.")
    for file in files:
        if file.operation == "update" and not file.hunks:
            raise bad_line(file.patch_line, "is followed by no hunk. Add `-` and `+` lines.")
    return files


def _inside_envelope(lines: list[str]) -> list[tuple[int, str]]:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if not filled or lines[filled[0]].strip() != _BEGIN:
        raise AxiomError(Code.PATCH_FORMAT, f"its first line must be `{_BEGIN}`.")
    if lines[filled[-1]].strip() != _END:
        raise AxiomError(Code.PATCH_FORMAT, f"its last line must be `{_END}`.")
    if len(filled) == 2:
        raise AxiomError(Code.PATCH_FORMAT, "it names no file. Go on with `*** Update File: PATH`.")
    return [(index + 1, lines[index]) for index in range(filled[1], filled[-1])]


def _file_from(line: str, patch_line: int) -> FilePatch | None:
    for header, operation in _HEADERS.items():
        if line.startswith(header):
            path = line.removeprefix(header).removeprefix(" ")
            hunks = [Hunk(1, patch_line, noun="Add File hunk")] if operation == "add" else []
            return FilePatch(operation, path, patch_line, hunks=hunks)
    return None


def _take_update_line(file: FilePatch, patch_line: int, line: str) -> None:
    marker, hunks = line.rstrip(), file.hunks
    if marker.startswith(_MOVE) and patch_line == file.patch_line + 1:
        file.move_to = marker.removeprefix(_MOVE).removeprefix(" ")
        return
    if marker.startswith("@@") or not hunks:
        hunks.append(Hunk(len(hunks) + 1, patch_line))
    hunk = hunks[-1]
    if marker.startswith("@@"):
        hunk.below = marker.removeprefix("@@").removeprefix(" ") or None
    elif hunk.at_end and marker:
        raise bad_line(patch_line, f"follows `{_END_OF_FILE}`, which must end its hunk.")
    elif hunk.at_end or marker == _END_OF_FILE:
        hunk.at_end = True
    elif is_hunk_line(line):
        hunk.take(line)
    else:
        raise bad_line(patch_line, "must start with a space, `-`, `+` or `@@`.")
