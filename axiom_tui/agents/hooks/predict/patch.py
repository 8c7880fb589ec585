"""`apply_patch` as Codex runs it: each hunk goes to its first match, however loose."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from axiom_tui.agents.hooks.edits import DeleteFile, WriteFile
from axiom_tui.engine.compile.patches.hunks import Hunk, bad_hunk
from axiom_tui.engine.compile.patches.v4a import FilePatch, read_files
from axiom_tui.model.errors import AxiomError, Code

_HEREDOC_OPENERS = ("<<EOF", "<<'EOF'", '<<"EOF"')
_LOOKALIKES = {
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212",
    "'": "\u2018\u2019\u201a\u201b",
    '"': "\u201c\u201d\u201e\u201f",
    " ": "\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
}
_TO_ASCII = {ord(each): plain for plain, others in _LOOKALIKES.items() for each in others}

_Reading = Callable[[str], str]
# A stricter match anywhere beats a looser one that comes earlier.
_READINGS: tuple[_Reading, ...] = (
    lambda line: line.removesuffix("\n").removesuffix("\r"),
    str.rstrip,
    str.strip,
    lambda line: line.strip().translate(_TO_ASCII),
)


@dataclass
class Update:
    path: str
    move_to: str | None
    hunks: list[Hunk]


def parse_patch(text: str) -> list[WriteFile | DeleteFile | Update]:
    lines = [line.removesuffix("\r") for line in text.strip().split("\n")]
    if len(lines) >= 4 and lines[0] in _HEREDOC_OPENERS and lines[-1].endswith("EOF"):
        lines = lines[1:-1]
    try:
        return [_edit_of(file) for file in read_files(lines)]
    except AxiomError as error:
        raise AxiomError(error.code, f"The patch is malformed: {error.message}") from None


def _edit_of(file: FilePatch) -> WriteFile | DeleteFile | Update:
    if file.operation == "add":
        return WriteFile(file.path, "".join(f"{line}\n" for line in file.hunks[0].new))
    if file.operation == "delete":
        return DeleteFile(file.path)
    if empty := [hunk for hunk in file.hunks if not hunk.lines]:
        raise bad_hunk(empty[0], "has no lines. A hunk takes one `@@` line.")
    return Update(file.path, file.move_to, file.hunks)


def patched(text: str, update: Update) -> str:
    """Context keeps its bytes. New lines end as the first line does, and so does an open last."""
    if update.move_to == update.path:
        message = f"The patch moves {update.path} onto itself. Leave out `*** Move to:`."
        raise AxiomError(Code.PATCH_FORMAT, message, update.path)
    *closed, last = text.split("\n")
    ending = "\r\n" if closed and closed[0].endswith("\r") else "\n"
    lines = [f"{line}\n" for line in closed] + ([last + ending] if last else [])
    finder = _Finder(lines, update.path)
    result: list[str] = []
    appended: list[str] = []
    copied = 0
    for number, hunk in enumerate(update.hunks, start=1):
        finder.pass_heading(hunk, number)
        if not _old_lines(hunk.lines):  # with nothing to match, it goes to the end, heading or not
            appended += [line[1:] + ending for line in hunk.lines]
            continue
        start, hunk_lines = finder.place(hunk, number)
        result += lines[copied:start]
        copied = start
        for line in hunk_lines:
            if line[0] == "+":
                result.append(line[1:] + ending)
                continue
            if line[0] == " ":
                result.append(lines[copied])
            copied += 1
    return "".join(result + lines[copied:] + appended)


class _Finder:
    """Moves down the file and never back."""

    def __init__(self, lines: list[str], path: str) -> None:
        self._read_as = cache(lambda reading: [reading(line) for line in lines])
        self._length = len(lines)
        self._path = path
        self._position = 0

    def pass_heading(self, hunk: Hunk, number: int) -> None:
        if hunk.below is None:
            return
        found = self._find([hunk.below], at_end=False)
        if found is None:
            raise self._no_match(f"The `@@` line of hunk {number}")
        self._position = found + 1

    def place(self, hunk: Hunk, number: int) -> tuple[int, list[str]]:
        """Where the hunk starts, and those of its lines that count."""
        lines = hunk.lines
        start = self._find(_old_lines(lines), hunk.at_end)
        if start is None and _old_lines(lines)[-1] == "":
            lines = _without_last_blank(lines)
            start = self._find(_old_lines(lines), hunk.at_end)
        if start is None:
            raise self._no_match(f"The text of hunk {number}")
        self._position = start + len(_old_lines(lines))
        return start, lines

    def _find(self, wanted: list[str], at_end: bool) -> int | None:
        if not wanted:
            return self._position
        last = self._length - len(wanted)
        first = max(last, self._position) if at_end else self._position
        for reading in _READINGS:
            lines, span = self._read_as(reading), [reading(line) for line in wanted]
            for start in range(first, last + 1):
                if lines[start] == span[0] and lines[start : start + len(span)] == span:
                    return start
        return None

    def _no_match(self, what: str) -> AxiomError:
        message = (
            f"{what} is not in {self._path}, or not below the hunk before it. "
            "Read the file again, then redo the patch."
        )
        return AxiomError(Code.PATCH_NO_MATCH, message, self._path)


def _old_lines(hunk_lines: list[str]) -> list[str]:
    return [line[1:] for line in hunk_lines if line[0] != "+"]


def _without_last_blank(hunk_lines: list[str]) -> list[str]:
    """A blank last line, on the old side and on the new, may stand for the final line break."""
    last_old = max(index for index, line in enumerate(hunk_lines) if line[0] != "+")
    last_new = max((index for index, line in enumerate(hunk_lines) if line[0] != "-"), default=0)
    kept = []
    for index, line in enumerate(hunk_lines):
        is_old = line[0] != "+" and index != last_old
        is_new = line[0] != "-" and (index != last_new or line[1:] != "")
        if is_old and is_new:
            kept.append(line)
        elif is_old or is_new:
            kept.append(("-" if is_old else "+") + line[1:])
    return kept
