"""Files that a tool wrote, which a reviewer seldom reads line by line."""

import re
from posixpath import basename

from axiom_tui.diff.side import Side

_LOCK_FILE = re.compile(
    r".+\.lockb?|.+-lock\.(json|yaml)|.+\.lock\.(json|hcl)|npm-shrinkwrap\.json"
    r"|go\.(work\.)?sum|gradle\.lockfile|Package\.resolved|pylock(\..+)?\.toml"
)
_BUILT_FILE = re.compile(r".+\.(min\.(js|css)|(js|css)\.map|pb\.(go|cc|h))|.+_pb2(_grpc)?\.pyi?")
_MARKER = re.compile(rb"@generated\b|[Gg]enerated\b.*\bDO NOT EDIT")
_HEAD_LINES = 5


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.fullmatch(basename(path)))


def generated_kind(path: str, old: Side) -> str | None:
    """Only the old version's marker counts: a plan must not fold a file by adding one."""
    if is_lock_file(path):
        return "lock file"
    marked = any(_MARKER.search(line) for line in old.lines[:_HEAD_LINES])
    return "generated file" if marked or _BUILT_FILE.fullmatch(basename(path)) else None
