"""The grammar of `.axm`. Modes, ops and the like are plain words here: the schema judges them."""

from functools import cache

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from axiom_tui.engine.plan_files.located import Fault

_KEYWORDS = (
    *("axiom", "plan", "intent", "profile", "capabilities", "meta", "check", "using"),
    *("artifact", "mode", "op", "inline", "cas", "ref", "template", "patch", "absent"),
)
_GRAMMAR = r"""
start: AXIOM STRING PLAN WORD LBRACE (_setting | check | artifact)* RBRACE
_setting: intent | profile | capabilities | meta
intent: INTENT STRING
profile: PROFILE WORD
capabilities: CAPABILITIES LSQB (WORD ("," WORD)*)? RSQB
meta: META object
check: CHECK WORD USING DOTTED object?

artifact: ARTIFACT STRING LBRACE (mode | op | inline | cas | ref | template | patch)* RBRACE
mode: MODE WORD
op: OP WORD
inline: INLINE HEREDOC
cas: CAS STRING
ref: REF STRING STRING
template: TEMPLATE DOTTED STRING object?
patch: PATCH WORD (STRING | ABSENT) HEREDOC

object: LBRACE (pair ("," pair)*)? RBRACE
pair: STRING ":" _value
array: LSQB (_value ("," _value)*)? RSQB
_value: object | array | STRING | LITERAL

LBRACE: "{"
RBRACE: "}"
LSQB: "["
RSQB: "]"
WORD: /[A-Za-z0-9_][A-Za-z0-9_-]*+/
DOTTED: /[A-Za-z0-9_][A-Za-z0-9_.-]*+/
STRING: /"(?:[^"\\\n]++|\\.)*+"/
LITERAL: /true|false|null|-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?/
HEREDOC: /<<(?P<tag>[A-Za-z0-9_-]++)[ \t]*+\n(?:(?!(?P=tag)(?![^\n])).*+\n)*+(?P=tag)(?![^\n])/

%ignore /[ \t\r\n]++/
%ignore /\/\/.*+/
%ignore /\/\*(?:[^*]++|\*(?!\/))*+\*\//
"""
_SPELLING = {
    **{keyword.upper(): f"`{keyword}`" for keyword in _KEYWORDS},
    "LBRACE": "`{`",
    "RBRACE": "`}`",
    "LSQB": "`[`",
    "RSQB": "`]`",
    "COMMA": "`,`",
    "COLON": "`:`",
    "WORD": "a name",
    "DOTTED": "a dotted name",
    "STRING": "a string in double quotes, on one line",
    "LITERAL": "a JSON value",
    "HEREDOC": "a heredoc: `<<END`, its lines, and a line that is exactly `END`",
    "$END": "the end of the file",
}


@cache
def grammar() -> Lark:
    keywords = [f"{word.upper()}: /{word}(?![A-Za-z0-9_-])/" for word in _KEYWORDS]
    return Lark(_GRAMMAR + "\n".join(keywords), parser="lalr")


def syntax_fault(text: str, error: UnexpectedCharacters | UnexpectedToken) -> Fault:
    ran_out = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    offset = len(text) if ran_out else error.pos_in_stream or 0
    if text.startswith("/*", offset):
        return Fault("this comment is never closed; end it with `*/`", offset)
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    expected = " or ".join(words for name, words in _SPELLING.items() if name in accepted)
    return Fault(f".axm syntax: expected {expected}", offset, min(offset + 1, len(text)))
