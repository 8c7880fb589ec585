"""Lexes a file from its top, and cuts the tokens into spans for each entry of `Side.lines`."""

from collections.abc import Iterator

from pygments.lexer import Lexer

from axiom_tui.ui.syntax.languages import class_of, lexer_for
from axiom_tui.ui.syntax.protocol import LexSource

_BOM = "\ufeff"


def spans_by_line(source: LexSource) -> Iterator[list[int]]:
    """For each line in turn, three numbers a span. Ends where there is no more colour."""
    text, extents = _flattened(source.lines)
    lexer = lexer_for(source.path, text)
    if lexer is None:
        return
    tokens = _tokens(lexer, text)
    start = end = 0
    colour = None
    for line_start, line_end in extents:
        numbers: list[int] = []
        while True:
            first, last = max(start, line_start), min(end, line_end)
            if colour is not None and first < last:
                _add_span(numbers, first - line_start, last - line_start, colour)
            if end >= line_end:
                break
            token = next(tokens, None)
            if token is None:
                return
            start, end, colour = token
        yield numbers


def _flattened(lines: list[bytes]) -> tuple[str, list[tuple[int, int]]]:
    """The text as lexers expect it, and where in it each `Side.text` starts and ends."""
    parts = []
    extents = []
    position = 0
    for line in lines:
        part = line.decode("utf-8", "surrogateescape")
        if part.endswith("\r\n"):
            part = part[:-2] + "\n"
        extents.append((position, position + len(part.removesuffix("\n"))))
        parts.append(part)
        position += len(part)
    # Some languages end a comment at a lone CR: what follows one must not look idle.
    text = "".join(parts).replace("\r", "\n")
    if text.startswith(_BOM):
        text = text.removeprefix(_BOM)
        extents = [(start - 1, end - 1) for start, end in extents]
    return (text if text.endswith("\n") else text + "\n"), extents


def _tokens(lexer: Lexer, text: str) -> Iterator[tuple[int, int, int | None]]:
    """Stops at a token that is not in the text, since all after it would be misplaced."""
    position = 0
    # `get_tokens` would strip and rewrite the text first.
    for claimed_position, token, value in lexer.get_tokens_unprocessed(text):
        # Nested lexers misreport positions and others skip text, so neither count is trusted.
        if not text.startswith(value, position):
            if claimed_position < position or not text.startswith(value, claimed_position):
                return
            position = claimed_position
        yield position, position + len(value), class_of(token)
        position += len(value)


def _add_span(numbers: list[int], start: int, end: int, colour: int) -> None:
    if numbers[-2:] == [start, colour]:
        numbers[-2] = end
    else:
        numbers += (start, end, colour)
