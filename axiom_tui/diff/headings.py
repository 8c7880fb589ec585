"""Names the function, class or section that a line is in, without knowing the language."""

import re

from axiom_tui.diff.side import Side

_LOOK_BACK = 500
_LOOK_AHEAD = 20
_MATCHED_CHARACTERS = 200

_KEYWORD_DEFINITION = re.compile(
    r"(?:(?:export|default|public|private|protected|internal|static|abstract|final|sealed|async"
    r"|unsafe|const|open|override|suspend|data|local|typedef|pub(?:\(\w+\))?) +)*"
    r"(?:def|defp|defmodule|class|fn|fun|func|function|sub|module|mod|namespace|interface|trait"
    r"|impl|struct|enum|union|object|type|record|protocol|extension|message|service|resource)"
    r"(?: +[\w$(\"*]|[<*])"
)
_ASSIGNED_FUNCTION = re.compile(r"[\w$. ]+[:=].*(?:=> *[{(]?$|\bfunction\b)")
_TEST_BLOCK = re.compile(r"(?:describe|context|it|test)[ (]+['\"`]")
# A C-like function: a return type before its name, or else a brace after its parameters.
_SIGNATURE = re.compile(r"\w[\w:<>,\[\]*& ]*[ *&][\w:~]+ ?\([^;]*$|[\w$:~]+ ?\([^;]*\)[^;()]*\{$")
_STATEMENT = re.compile(
    r"(?:if|elif|else|elsif|unless|for|foreach|while|until|do|switch|match|case|when|try|catch"
    r"|except|finally|with|using|return|yield|await|raise|throw|assert|new|not|and|or|go|defer"
    r"|from|import|async +(?:for|with))\b"
)
_TOP_LEVEL_BLOCK = re.compile(r"[\w.\"'-]+:$|[^=(]+\{$")
_TABLE = re.compile(r"\[\[?[A-Za-z][\w.\"' :-]*\]\]?$")
_TITLE = re.compile(r"#{1,6} +\S")
# These lines say nothing of depth: comments, and the rest of a signature that began above.
_NO_DEPTH = ("#", "//", "/*", "*", ")", "{")


def heading_above(side: Side, start: int, end: int, reach: int = _LOOK_BACK) -> str:
    """What encloses the lines from `start` to `end`, or "" if nothing within `reach` does."""
    depth = _depth_of_first_text(side, start, end)
    for index in range(start - 1, max(-1, start - 1 - min(reach, _LOOK_BACK)), -1):
        line = side.text(index)
        text = line.strip()
        if not text or side.is_long(index):
            continue
        if _is_section(side, index):
            return text
        if text.startswith(_NO_DEPTH):
            continue
        indent = _indent(line)
        if indent < depth and _is_definition(text[:_MATCHED_CHARACTERS], indent):
            return text
        if indent == 0 and _KEYWORD_DEFINITION.match(text):
            # This is code, in which a `# line` further up is a comment and not a title.
            break
        depth = min(depth, indent)
    return ""


def _depth_of_first_text(side: Side, start: int, end: int) -> int:
    for index in range(start, min(end + 1, start + _LOOK_AHEAD, len(side.lines))):
        line = side.text(index)
        if line.strip():
            return _indent(line)
    return 0


def _indent(line: str) -> int:
    margin = line[: len(line) - len(line.lstrip())]
    return len(margin.expandtabs(4))


def _is_definition(text: str, indent: int) -> bool:
    if _STATEMENT.match(text):
        return False
    if indent == 0 and _TOP_LEVEL_BLOCK.match(text):
        return True
    patterns = (_KEYWORD_DEFINITION, _ASSIGNED_FUNCTION, _TEST_BLOCK, _SIGNATURE)
    return any(pattern.match(text) for pattern in patterns)


def _is_section(side: Side, index: int) -> bool:
    line = side.text(index)
    if not _TITLE.match(line):
        return bool(_TABLE.match(line))
    # A Markdown title stands apart, where a comment sits on its code.
    stands_apart = index == 0 or side.lines[index - 1].isspace()
    return stands_apart and (line.startswith("##") or side.lines[index + 1].isspace())
