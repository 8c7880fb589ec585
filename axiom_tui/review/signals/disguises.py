"""Text that is not what it seems: hidden characters, look-alike letters and wide gaps."""

import re
import unicodedata
from collections.abc import Iterator

from axiom_tui.diff.characters import first_hidden, first_lookalike
from axiom_tui.diff.visible import LONG_GAP, TAB_CELLS
from axiom_tui.model.assessment import Signal
from axiom_tui.review.signals.passage import Passage

_PLAIN_BYTES = bytes(range(0x20, 0x7F)) + b"\t\n"
_BYTE_ORDER_MARK = "\ufeff"
_DIRECTION_CONTROLS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_OTHER_SPACES = re.compile(r"[\xa0\u1680\u2000-\u200a\u202f\u205f\u2800\u3000]")
_GAP = " " * LONG_GAP
_GAP_INSIDE_A_CELL = re.compile(rf"(?<! ) {{{LONG_GAP},}}+[^|]")
_DOCUMENTS = (".md", ".mdx", ".markdown", ".rst")


def disguise_signals(passage: Passage) -> Iterator[Signal]:
    if not _is_plain(passage.data):
        yield from _hidden_character(passage)
        yield from _lookalike(passage)
    yield from _long_gap(passage)


def _is_plain(data: bytes) -> bool:
    return not data.replace(b"\r\n", b"\n").translate(None, _PLAIN_BYTES)


def _hidden_character(passage: Passage) -> Iterator[Signal]:
    text = passage.text
    if passage.line_numbers and passage.line_numbers[0].start == 1:
        text = text.removeprefix(_BYTE_ORDER_MARK)  # the file's heading names the encoding
    index = first_hidden(text)
    if index is not None:
        remark = f"holds a {_sort_of(text[index])} character, U+{ord(text[index]):04X}."
        yield passage.signal("hidden-character", remark, text.count("\n", 0, index))


def _lookalike(passage: Passage) -> Iterator[Signal]:
    text = passage.text
    index = first_lookalike(text)
    if index is not None:
        remark = f"holds a look-alike character, U+{ord(text[index]):04X}."
        yield passage.signal("lookalike", remark, text.count("\n", 0, index))


def _long_gap(passage: Passage) -> Iterator[Signal]:
    text = passage.text.replace("\t", " " * TAB_CELLS)
    if not text.isascii():
        text = _OTHER_SPACES.sub(" ", text)
    if _GAP not in text:
        return
    is_document = (passage.path or "").lower().endswith(_DOCUMENTS)
    for row, line in enumerate(text.split("\n")):
        if _GAP in line.rstrip() and not (is_document and _is_padded_table_row(line.strip())):
            remark = "has text pushed far off the screen."
            yield passage.signal("long-gap", remark, row)
            return


def _is_padded_table_row(line: str) -> bool:
    return line.startswith("|") and not _GAP_INSIDE_A_CELL.search(line)


def _sort_of(character: str) -> str:
    if character in _DIRECTION_CONTROLS:
        return "text-direction"
    return "control" if unicodedata.category(character) == "Cc" else "hidden"
