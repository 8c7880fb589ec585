"""Putting users' text into Markdown so that it stays text."""

import re

from axiom_tui.diff.visible import visible

_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~#$]")


def plain(text: str) -> str:
    """For one line, also in a table."""
    return _SPECIAL.sub(r"\\\g<0>", visible(" ".join(text.splitlines())))


def fenced(text: str, language: str = "") -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(longest + 1, 3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
