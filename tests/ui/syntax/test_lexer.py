import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiom_tui.diff.side import PIECE_BYTES, Side
from axiom_tui.ui.syntax.lexer import spans_by_line
from axiom_tui.ui.syntax.protocol import CLASSES, LexSource

FRAGMENTS = [
    *(bytes([byte]) for byte in b"a1 \t\r\n\"'`#<>{}=\\\x1b\xe9"),
    *[b"\r\n", b'"""', b"```py\n", b"<script>", b"/*", b"def ", "名\ufeff".encode()],
]


def spans_of(path, side):
    return [
        list(zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True))
        for numbers in spans_by_line(LexSource(path, side.lines))
    ]


def coloured(path, data, **options):
    side = Side(data, **options)
    return [
        [(side.text(index)[start:end], CLASSES[colour]) for start, end, colour in spans]
        for index, spans in enumerate(spans_of(path, side))
    ]


@pytest.mark.parametrize(
    "before",
    [
        b"",
        b"\n\n\n",
        b"a\r\nb\r\n",
        b"a\rb\r\r\n",
        b"\xef\xbb\xbf",
        b"\t\t",
        b"caf\xe9\xff\n\xe9 ",
        "名前 \U0001f600 ".encode(),
    ],
)
@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
@pytest.mark.parametrize("keep_bom", [False, True])
def test_offsets_survive_what_comes_before(before, ending, keep_bom):
    lines = coloured("a.py", before + b"return 42 # why" + ending, keep_bom=keep_bom)
    assert lines[-1] == [("return", "keyword"), ("42", "number"), ("# why", "comment")]


def test_a_string_stays_a_string_over_several_lines():
    assert coloured("a.py", b'"""a\r\n\r\nif 1\r\n"""\r\nif')[1:] == [
        [],
        [("if 1", "string")],
        [('"""', "string")],
        [("if", "keyword")],
    ]


def test_a_token_is_split_between_the_pieces_of_a_long_line():
    literal = '"' + "名" * PIECE_BYTES + '"'
    pieces = coloured("a.js", f"{literal}; return\n".encode())
    spans = [span for piece in pieces for span in piece]
    assert len(pieces) > 3
    assert "".join(text for text, colour in spans if colour == "string") == literal
    assert spans[-1] == ("return", "keyword")


def test_code_after_a_lone_cr_does_not_pass_for_a_comment():
    assert coloured("a.py", b"# ok\rraise") == [[("# ok", "comment"), ("raise", "keyword")]]


def test_a_kept_bom_does_not_hide_a_heading():
    assert coloured("a.md", b"\xef\xbb\xbf# Title\n", keep_bom=True) == [[("# Title", "heading")]]


@pytest.mark.parametrize(
    ("path", "data", "span"),
    [
        ("app/[slug]/page.tsx", b"const a = 1", ("const", "keyword")),
        ("ci/Dockerfile", b"FROM debian", ("FROM", "keyword")),
        ("a.html", b"<a href=x>", ("href", "attribute")),
        ("a.pl", b"unless (1) {}", ("unless", "keyword")),
        ("a.c", b"#define A 1\n", ("#define A 1", "keyword")),
        ("a.md", b"text\n```python\ndef f(): pass\n```\n", ("f", "function")),
        ("bin/run", b"#!/usr/bin/env -S X=1 python3.11 -u\nclass A: pass", ("A", "type")),
        ("bin/run", b"#! /bin/sh\r\nesac", ("esac", "keyword")),
        ("bin/run", b"#!/usr/bin/env node\nlet a = null", ("null", "constant")),
        ("run.py", b"#!/bin/sh\nlambda", ("lambda", "keyword")),
    ],
)
def test_the_language_comes_from_the_name_or_else_the_shebang(path, data, span):
    assert any(span in line for line in coloured(path, data))


@pytest.mark.parametrize("data", [b"def f(): 1", b"#!\n", b"#!/bin/nothing-known\nif"])
def test_an_unknown_language_has_no_colour(data):
    assert coloured("notes.unknown", data) == []


@given(
    st.sampled_from(["a.py", "a.md", "a.html", "a.sh", "a.json", "a.yaml"]),
    st.lists(st.sampled_from(FRAGMENTS), max_size=20).map(b"".join),
)
def test_spans_are_in_order_and_inside_their_line(path, data):
    side = Side(data, keep_bom=True)
    lines = spans_of(path, side)
    assert len(lines) == len(side.lines)
    for index, spans in enumerate(lines):
        position = 0
        for start, end, _ in spans:
            assert position <= start < end <= len(side.text(index))
            position = end
