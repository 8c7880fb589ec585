"""Reading the patches of `apply_patch`. Unlike AXIOM's V4A, one can span, move and delete files."""

from dataclasses import dataclass, field

from axiom_tui.agents.hooks.edits import DeleteFile, WriteFile
from axiom_tui.model.errors import AxiomError, Code

_BEGIN = "*** Begin Patch"
_END = "*** End Patch"
_ADD = "*** Add File: "
_DELETE = "*** Delete File: "
_UPDATE = "*** Update File: "
_MOVE = "*** Move to: "
_END_OF_FILE = "*** End of File"
_HEREDOC_OPENERS = ("<<EOF", "<<'EOF'", '<<"EOF"')


@dataclass
class Hunk:
    below: str | None = None
    """The text after `@@`: a line somewhere above the hunk."""
    lines: list[str] = field(default_factory=list)
    """Each starts with a space, `-` or `+`."""
    at_end: bool = False


@dataclass
class Update:
    path: str
    move_to: str | None = None
    hunks: list[Hunk] = field(default_factory=list)


Section = WriteFile | DeleteFile | Update
_Numbered = list[tuple[int, str]]


def parse_patch(text: str) -> list[Section]:
    groups: list[_Numbered] = []
    for number, line in enumerate(_inside_envelope(text), start=2):
        # In an update, an indented header is a line of context.
        in_update = groups and groups[-1][0][1].startswith(_UPDATE)
        header = line.rstrip() if in_update else line.strip()
        if header.startswith((_ADD, _DELETE, _UPDATE)):
            groups.append([(number, header)])
        elif groups:
            groups[-1].append((number, line))
        else:
            raise _bad_line(number, "must add, update or delete a file")
    if not groups:
        raise _malformed("it names no file")
    return [_section(group) for group in groups]


def _inside_envelope(text: str) -> list[str]:
    lines = [line.removesuffix("\r") for line in text.strip().split("\n")]
    if len(lines) >= 4 and lines[0] in _HEREDOC_OPENERS and lines[-1].endswith("EOF"):
        lines = lines[1:-1]
    if lines[0].strip() != _BEGIN:
        raise _malformed(f"its first line must be `{_BEGIN}`")
    if lines[-1].strip() != _END:
        raise _malformed(f"its last line must be `{_END}`")
    return lines[1:-1]


def _section(group: _Numbered) -> Section:
    (header_number, header), *body = group
    if header.startswith(_UPDATE):
        return _update(header.removeprefix(_UPDATE), header_number, body)
    if header.startswith(_DELETE):
        if body:
            raise _bad_line(body[0][0], "follows a deletion, which takes no lines")
        return DeleteFile(header.removeprefix(_DELETE))
    for number, line in body:
        if not line.startswith("+"):
            raise _bad_line(number, "must start with `+`, as every line of an added file does")
    return WriteFile(header.removeprefix(_ADD), "".join(f"{line[1:]}\n" for _, line in body))


def _update(path: str, header_number: int, body: _Numbered) -> Update:
    update = Update(path)
    if body and (first := body[0][1].rstrip()).startswith(_MOVE):
        update.move_to = first.removeprefix(_MOVE)
        body = body[1:]
    for number, line in body:
        _take_line(update.hunks, number, line)
    if not update.hunks or not all(hunk.lines for hunk in update.hunks):
        raise _bad_line(header_number, "needs hunks with lines in them, and one `@@` line to each")
    return update


def _take_line(hunks: list[Hunk], number: int, line: str) -> None:
    marker = line.rstrip()
    if marker == "@@" or marker.startswith("@@ "):
        hunks.append(Hunk(below=marker[3:] or None))
        return
    if not hunks:
        hunks.append(Hunk())
    hunk = hunks[-1]
    if hunk.at_end:
        if marker:
            raise _bad_line(number, f"follows `{_END_OF_FILE}`, which must end its hunk")
    elif marker == _END_OF_FILE:
        hunk.at_end = True
    elif line[:1] in ("", " ", "-", "+"):
        hunk.lines.append(line or " ")
    else:
        raise _bad_line(number, "must start with a space, `-`, `+` or `@@`")


def _bad_line(number: int, problem: str) -> AxiomError:
    return _malformed(f"line {number} {problem}")


def _malformed(problem: str) -> AxiomError:
    return AxiomError(
        Code.PATCH_FORMAT, f"The patch is malformed: {problem}. Fix it and try again."
    )
