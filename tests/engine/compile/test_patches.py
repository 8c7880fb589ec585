import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiom_tui.engine.compile.patches.apply import apply_patch
from axiom_tui.engine.compile.patches.match import Occurrences
from axiom_tui.model.errors import AxiomError, Code
from tests.support.documents import refusal


def v4a(*lines, header="*** Update File: f"):
    return "v4a", "\n".join(["*** Begin Patch", header, *lines, "*** End Patch\n"])


def unified(*lines):
    return "unified", "\n".join(lines) + "\n"


def blocks(*pairs):
    body = "".join(f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n" for old, new in pairs)
    return "search-replace", body


@pytest.mark.parametrize(
    ("text", "patch", "result"),
    [
        ("a\n\nb\n", unified("words", "@@ -1,3 +1,3 @@ f()", " a", "", "-b", "+c", ""), "a\n\nc\n"),
        ("a\n", unified("@@ -1 +1 @@", "-a", "+b", "\\ No newline at end of file"), "b\n"),
        ("a\r\nb\r\n", unified("@@ -2 +2 @@\r", "-b\r", "+c\r"), "a\r\nc\r\n"),
        ("-- a\n", unified("@@ -1 +1 @@", "--- a", "+++ b"), "++ b\n"),
        ("", unified("@@ -0,0 +1 @@", "+a"), "a\n"),
        ("a\n", unified("@@ -1 +0,0 @@", "-a"), ""),
        ("a\nb\nb\na\n", unified("@@ -3 +3 @@", "-a", "+c"), "a\nb\nb\nc\n"),
        ("a\nb\nb\na\n", unified("@@ -2 +2 @@", "-a", "+c"), "c\nb\nb\na\n"),
        ("a\na\na\na\n", unified("@@ -3,2 +3,2 @@", " a", "-a", "+c"), "a\na\nc\na\n"),
        ("a\x0cb\n", v4a("-a\x0cb", "+c"), "c\n"),
        ("a\nb\n", v4a("@@  a ", "+c"), "a\nc\nb\n"),
        ("a\na", v4a("-a", "+c", "*** End of File"), "a\nc"),
        ("", v4a("+a", "+", header="*** Add File: f"), "a\n\n"),
        ("b\na\nb\n", blocks(("a\n", ""), ("b\n", "=======\n")), "b\n=======\n"),
        ("a\n", ("search-replace", "```py\n<<<<< SEARCH \na\n=====\nb\n>>>>> REPLACE\n```"), "b\n"),
    ],
)
def test_patches_that_apply(text, patch, result):
    assert apply_patch(text, *patch, "f") == result


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        (unified("--- a/f"), "no hunk"),
        (unified("@@ @@", "-a"), "hunk 1 (patch line 1) has a faulty header"),
        (
            unified("@@ -1,2 +1 @@", "-a", "+b"),
            "1 old and 1 new lines, but its header says 2 and 1",
        ),
        (unified("@@ -1 +1 @@", "-a", "+b", "--- a/g"), "line 4 starts a second file"),
        (unified("@@ -1 +1 @@", "a"), "line 2 must start with"),
        (("v4a", "*** Begin Patch\n*** Update File: f\n-a\n"), "last line"),
        (v4a(), "no hunk"),
        (v4a("*** Move to: g", "-a"), "moves the file"),
        (v4a("-a", "*** Add File: g"), "second file"),
        (v4a("-a", "@@", " b"), "hunk 2 (patch line 4) has no `-` or `+`"),
        (v4a("-a", "*** End of File", "+b"), "must end its hunk"),
        (v4a("a", header="*** Add File: f"), "must start with `+`"),
        (("search-replace", "f.txt\n"), "outside a block"),
        (("search-replace", "<<<<<<< SEARCH\na\n=======\n"), "lacks its `>>>>>>> REPLACE`"),
        (blocks(), "no block"),
    ],
)
def test_bad_syntax_is_explained(patch, words):
    error = refusal(apply_patch, "a\n", *patch, "f")
    assert error.code == Code.PATCH_FORMAT
    assert error.path == "f"
    assert words in error.message


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        (blocks(("a\n", "")), "block 1 (patch line 1) has several matches, as at lines 1 and 3"),
        (unified("@@ -2 +2 @@", "-a", "+c"), "several matches"),
        (blocks(("  c\n", ""), ("b\n", "")), "block 2 (patch line 5) has no match from line 5 on"),
        (blocks(("a\nc\n", "")), "old line 2 differs in whitespace"),
        (blocks(("d\n", "")), "CRLF"),
        (blocks(("x" * 10_000 + "\n", "")), "old line 1 is not in the file"),
        (blocks(("b\nb\n", "")), "not in this sequence"),
        (blocks(("", "x\n")), "only an empty file"),
        (v4a("+x", header="*** Add File: f"), "only an empty file"),
        (v4a(header="*** Delete File: f"), "op `delete`"),
        (v4a("@@ a", "+x"), "equals several lines"),
        (v4a("@@ c", "+x"), "equals no line"),
        (v4a("-b", "*** End of File"), "end of the file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_misfit_is_explained_briefly(patch, words):
    error = refusal(apply_patch, "a\nb\na\n  c\nd\r\n", *patch, "f")
    assert error.code == Code.PATCH_NO_MATCH
    assert words in error.message
    assert len(error.message) < 250


LETTERS = st.sampled_from("ab")
SESSIONS = st.lists(st.lists(LETTERS, min_size=1, max_size=5).map(tuple), min_size=1, max_size=9)


@given(st.lists(LETTERS, max_size=25), SESSIONS, st.integers(0, 25))
def test_the_index_agrees_with_a_plain_scan(lines, runs, index):
    found = Occurrences(lines, runs)
    for run in runs:
        starts = [at for at in range(len(lines)) if tuple(lines[at : at + len(run)]) == run]
        assert found.first_from(run, index) == min((s for s in starts if s >= index), default=None)
        assert found.last_before(run, index) == max((s for s in starts if s < index), default=None)


DISTINCT_LINES = st.lists(st.integers(0, 40).map("{}\n".format), unique=True)


@given(DISTINCT_LINES, DISTINCT_LINES)
def test_a_real_diff_gives_the_new_text(old, new):
    new = [*new, "last\n"]
    body = "".join(difflib.unified_diff(old, new, "a/f", "b/f", n=1))
    assert apply_patch("".join(old), "unified", body, "f") == "".join(new)


PIECES = [
    *("", " a", "-a", "+b", "a", "\\", "```", "--- a", "@@", "@@ a", "@@ -1 +1 @@"),
    *("@@ -0,0 +1 @@", "*** End of File", "*** Add File: f", "*** Update File: f"),
    *("<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE"),
]


@pytest.mark.parametrize("make", [unified, v4a, lambda *lines: blocks(("\n".join(lines), ""))])
@given(
    text=st.text("ab\r\n", max_size=8),
    lines=st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=6),
)
def test_any_patch_gives_a_text_or_a_coded_error(make, text, lines):
    try:
        assert isinstance(apply_patch(text, *make(*lines), "f"), str)
    except AxiomError as error:
        assert error.code in (Code.PATCH_FORMAT, Code.PATCH_NO_MATCH)
