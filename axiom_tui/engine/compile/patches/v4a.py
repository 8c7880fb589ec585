"""V4A, the `*** Begin Patch` format of OpenAI's models."""

from axiom_tui.engine.compile.patches.hunks import Hunk, bad_hunk, bad_line, is_hunk_line
from axiom_tui.model.errors import AxiomError, Code

_BEGIN = "*** Begin Patch"
_END = "*** End Patch"
_ADD = "*** Add File:"
_UPDATE = "*** Update File:"
_DELETE = "*** Delete File:"
_MOVE = "*** Move to:"
_END_OF_FILE = "*** End of File"

_Numbered = list[tuple[int, str]]


def parse(lines: list[str]) -> list[Hunk]:
    (header_line, header), *body = _inside_envelope(lines)
    for patch_line, line in body:
        if line.startswith((_ADD, _UPDATE, _DELETE)):
            raise bad_line(patch_line, "starts a second file. Give each file its own artifact.")
        if line.startswith(_MOVE):
            raise bad_line(patch_line, "moves the file. Delete one path and create the other.")
    if header.startswith(_ADD):
        return [_added_file(header_line, body)]
    if header.startswith(_UPDATE):
        return _updates(header_line, body)
    if header.startswith(_DELETE):
        message = "a patch cannot delete its file. Use the op `delete`, with no source."
        raise AxiomError(Code.PATCH_NO_MATCH, message)
    raise bad_line(header_line, f"must be `{_UPDATE} PATH` or `{_ADD} PATH`.")


def _inside_envelope(lines: list[str]) -> _Numbered:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if not filled or lines[filled[0]].strip() != _BEGIN:
        raise AxiomError(Code.PATCH_FORMAT, f"its first line must be `{_BEGIN}`.")
    if lines[filled[-1]].strip() != _END:
        raise AxiomError(Code.PATCH_FORMAT, f"its last line must be `{_END}`.")
    if len(filled) == 2:
        raise AxiomError(Code.PATCH_FORMAT, f"it is empty. Go on with `{_UPDATE} PATH`.")
    return [(index + 1, lines[index]) for index in range(filled[1], filled[-1])]


def _added_file(header_line: int, body: _Numbered) -> Hunk:
    hunk = Hunk(1, header_line, noun="Add File hunk")
    for patch_line, line in body:
        if not line.startswith("+"):
            raise bad_line(patch_line, "must start with `+`, as every line of an added file does.")
        hunk.take(line)
    return hunk


def _updates(header_line: int, body: _Numbered) -> list[Hunk]:
    if not body:
        raise bad_line(header_line, "is followed by no hunk. Add `-` and `+` lines.")
    groups: list[_Numbered] = []
    for patch_line, line in body:
        if line.startswith("@@") or not groups:
            groups.append([])
        groups[-1].append((patch_line, line))
    return [_read_hunk(number, group) for number, group in enumerate(groups, start=1)]


def _read_hunk(number: int, group: _Numbered) -> Hunk:
    first_line, opener = group[0]
    hunk = Hunk(number, first_line)
    if opener.startswith("@@"):
        hunk.below = opener.removeprefix("@@").strip() or None
        group = group[1:]
    for patch_line, line in group:
        if hunk.at_end and line.strip():
            raise bad_line(patch_line, f"follows `{_END_OF_FILE}`, which must end its hunk.")
        if hunk.at_end or line.rstrip() == _END_OF_FILE:
            hunk.at_end = True
        elif is_hunk_line(line):
            hunk.take(line)
        else:
            raise bad_line(patch_line, "must start with a space, `-`, `+` or `@@`.")
    if not any(line.startswith(("-", "+")) for _, line in group):
        raise bad_hunk(hunk, "has no `-` or `+` line. Remove it; a hunk takes one `@@` line.")
    return hunk
