"""Valid syntax that tree-sitter's grammars refuse, each with a stand-in that they accept.

These are tried only on a file that failed to parse. They also match within strings and comments,
so a stand-in must be harmless there.
"""

from axiom_tui.review.signals.parsing.paths import GO, JAVASCRIPT, RUST, TSX, TYPESCRIPT

_QUOTED = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_ARGUMENTS = r"""\((?:[\w\s,=:]|"[^"\n]*"|\((?:[\w\s,=:]|"[^"\n]*"|\([\w\s,]*\))*\))*\)"""

_JAVASCRIPT = [
    (r"&", "|"),  # in JSX, one that starts no entity
    (rf"(\bfrom *{_QUOTED}) *(?:with|assert) *\{{[^{{}}]*\}}", r"\1"),  # import attributes
    (r"\bimport +(?:defer|source) +(?=\*|\w+ +from\b)", "import "),
    (r"\baccessor +(?=[\w#$])", ""),
    (r"\bfor *\((?:await +)?using +(?=\w+ +of\b)", "for (const "),
    (r"\busing\b(?! +[\w$])", "name"),
]
_TYPESCRIPT = [
    *_JAVASCRIPT,
    (r"\bexport +type +\*", "export *"),
    (r"(?m)(^|[<,])([ \t]*)(?:in +out|in|out) +(?=[A-Z])", r"\1\2"),  # variance
    (r"(?m)^([ \t]*)global(?= *\{)", r"\1namespace name"),
    (r"([\[,] *)(?:symbol|string|number|object|boolean|any)(?=\??:)", r"\1name"),  # a tuple's label
    (r"\bkeyof +readonly\b", "keyof"),
    (rf"\bimport\(\s*{_QUOTED}\s*\)", "name"),  # as a type
    (r"(?<=\w)<[{\w][^<>`]*[]}]>(?=`)", ""),  # type arguments of a tagged template
    (r"(?m)^([ \t]*)<(?:const )?[A-Z](?:[^<>()]|<[^<>]*>)*>(?=\()", r"\1name"),  # a call signature
    (r"\b(?:abstract|in|instanceof)(?=\??:)", "name"),  # a keyword as a property
    (r"\bexport +default +function *(?=[(<])", "export default function name"),  # an overload
]
_GO = [
    (r"\bnew\((?!(?:\[|\*|map\[|chan |func\(|struct ?\{|interface ?\{|<-))", "name("),
    (r"(?m)^(\s*(?:type +)?\w+)\[[^=\n]+ [^=\n]+\]( *=)", r"\1\2"),  # a generic alias
    (r"(?m)^func \([^()]*\) *(?=\w+\[)", "func "),  # a generic method
]
_RUST = [
    (r"\bunsafe +(?=extern\b|static\b)", ""),
    (r"\bsafe +(?=fn\b|static\b)", ""),
    (r"\b(?:try|str)!", "name!"),
    (r"~|\$(?![\w(])", "+"),  # as tokens of a macro
    (
        rf"#\[(?:cfg|cfg_attr|allow|expect){_ARGUMENTS}\]",
        "",
    ),  # on a field of a pattern, or on an expression
    (r"\(\)(?= *: *\w)", "Name"),  # in a where clause
    (r"(\bstruct +\w+<[^;{}()]*>)\s*where\b[^;{}]*;", r"\1;"),
]

GAPS = {JAVASCRIPT: _JAVASCRIPT, TYPESCRIPT: _TYPESCRIPT, TSX: _TYPESCRIPT, GO: _GO, RUST: _RUST}
