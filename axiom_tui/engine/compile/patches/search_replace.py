"""SEARCH/REPLACE blocks."""

import re
from collections.abc import Iterator

from axiom_tui.engine.compile.patches.hunks import Hunk, bad_hunk, bad_line
from axiom_tui.model.errors import AxiomError, Code

_SEARCH = re.compile(r"<{5,9} SEARCH\s*")
DIVIDER = re.compile(r"={5,9}\s*")
_REPLACE = re.compile(r">{5,9} REPLACE\s*")
_CODE_FENCE = "```"


def parse(lines: list[str]) -> list[Hunk]:
    blocks: list[Hunk] = []
    numbered = enumerate(lines, start=1)
    for patch_line, line in numbered:
        if _SEARCH.fullmatch(line):
            block = Hunk(len(blocks) + 1, patch_line, noun="block")
            block.old = _lines_until(DIVIDER, "=======", numbered, block)
            block.new = _lines_until(_REPLACE, ">>>>>>> REPLACE", numbered, block)
            blocks.append(block)
        elif line.strip() and not line.lstrip().startswith(_CODE_FENCE):
            reason = "is outside a block. Remove it, or start a block with `<<<<<<< SEARCH`."
            raise bad_line(patch_line, reason)
    if not blocks:
        raise AxiomError(Code.PATCH_FORMAT, "it has no block. Start each with `<<<<<<< SEARCH`.")
    return blocks


def _lines_until(
    marker: re.Pattern[str], spelling: str, numbered: Iterator[tuple[int, str]], block: Hunk
) -> list[str]:
    lines: list[str] = []
    for _, line in numbered:
        if marker.fullmatch(line):
            return lines
        lines.append(line)
    raise bad_hunk(block, f"lacks its `{spelling}` line. Add it.")
