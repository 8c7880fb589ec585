"""Files that are shown in another form than their bytes: notebooks, and files of secrets."""

import json
import re
from collections.abc import Iterator
from typing import Any

from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.wording import count

Sides = tuple[bytes | None, bytes | None]

_SETTING = re.compile(rb"""\s*(?:export\s+)?["']?[A-Za-z_][\w.-]{0,63}["']?\s*[=:](?!=)\s*(?=\S)""")
_NO_SECRET = re.compile(rb"(?:[\s\[\]{},]|true|false|null)*")
_HASH_DIGITS = 12


def masked(old: bytes | None, new: bytes | None) -> Sides:
    """Equal values get the same number, so the diff still shows which of them change."""
    numbers: dict[bytes, int] = {}

    def line_of(line: bytes) -> bytes:
        name = found[0] if (found := _SETTING.match(line)) else b""
        value = line[len(name) :]
        if _NO_SECRET.fullmatch(value):
            return line
        return name + f"‹value {numbers.setdefault(value, len(numbers) + 1)}›".encode()

    old, new = (each and b"\n".join(map(line_of, each.split(b"\n"))) for each in (old, new))
    return old, new


def as_cells(old: bytes | None, new: bytes | None) -> Sides | None:
    """None unless both are notebooks, and the cells show that they differ."""
    try:
        shown_old, shown_new = (each and _notebook(json.loads(each)) for each in (old, new))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    return None if shown_old == shown_new else (shown_old, shown_new)


def _notebook(document: dict[str, Any]) -> bytes:
    lines = [line for cell in document.pop("cells") for line in _cell_lines(cell)]
    return "".join(
        f"{line}\n" for line in [*lines, _folded("notebook metadata", document)]
    ).encode()


def _cell_lines(cell: dict[str, Any]) -> Iterator[str]:
    yield f"# %% [{cell.pop('cell_type')}] {cell.pop('id', '')}".rstrip()
    yield "".join(cell.pop("source"))
    if outputs := cell.pop("outputs", None):
        yield _folded(count(len(outputs), "output"), outputs)
    if rest := {key: value for key, value in cell.items() if value}:
        yield _folded("cell metadata", rest)
    yield ""


def _folded(what: str, value: object) -> str:
    data = json.dumps(value, sort_keys=True).encode()
    return f"# {what}, folded: {count(len(data), 'byte')}, {sha256_hex(data)[:_HASH_DIGITS]}"
