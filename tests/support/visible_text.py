"""Reads shown text back, as a careful person would. That this is possible proves no two collide."""

import re

from hypothesis import strategies as st
from rich.cells import cell_len

CONTROLS = re.findall(
    r"\w+",
    "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI "
    "DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US",
)
NAMED = {name: chr(point) for point, name in enumerate(CONTROLS)} | {"DEL": "\x7f"}
TOKEN = re.compile(rf"‹(?:U\+([0-9A-F]+)|0x([0-9A-F]+)|([0-9]+) spaces|({'|'.join(NAMED)}))›")

FRAGMENTS = [
    *"ae1 \t\r\n\x1b\0·⇥‹›名\xe9\xa0\u0301\u0316\u0430\u200b\u200d\ufe0f\u212a\u1112\u1161",
    *["\udce9", "\U0001f44d", "\U0001f3fd", " " * 119, "ESC", "U+00B7", "0xE9", "120 spaces"],
    *["‹CR›", "‹LF›", "‹CRLF›", "‹no newline›", "‹120 spaces›", "‹U+2039›"],
]
TRICKY_TEXT = st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join)


def read_back(shown):
    body = shown.rstrip("·")
    text = ""
    position = 0
    while position < len(body):
        if token := TOKEN.match(body, position):
            text += _meaning(*token.groups())
            position = token.end()
        elif body[position] == "⇥":
            text += "\t"
            position += 4 - cell_len(body[:position]) % 4
        else:
            text += body[position]
            position += 1
    return text + " " * (len(shown) - len(body))


def _meaning(point, byte, spaces, name):
    if point:
        return chr(int(point, 16))
    if byte:
        return chr(0xDC00 + int(byte, 16))
    return " " * int(spaces) if spaces else NAMED[name]
