"""Changes that other diff viewers hide, in each view."""

from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.segment import Segment

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.visible import visible
from axiom_tui.model.change import Version
from axiom_tui.model.digests import digest_of, sha256_hex
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.config.settings import Config
from axiom_tui.ui.config.themes import built_in_theme
from axiom_tui.ui.diff.painter import Painter
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.keymap import Keymap
from axiom_tui.ui.syntax.highlighter import Highlighter
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.segments import wrapped
from axiom_tui.ui.widgets.styles import Styles
from tests.support.projects import as_bytes, sealed, write_files
from tests.support.reviewer import reviewing

VIEWS = list(product(["unified", "split"], [True, False]))
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"
CASES = {
    "return": ("x\n", "rm -r data #\recho ok\n", ["+ rm -r data #‹CR›echo ok"]),
    "backspace": ("x\n", "rm\b\bls\n", ["+ rm‹BS›‹BS›ls"]),
    "escape": ("x\n", "\x1b]0;T\x07\x1b[2J\n", ["+ ‹ESC›]0;T‹BEL›‹ESC›[2J"]),
    "zero-width": ("admin\n", "ad\u200bmin\n", ["- admin", "+ ad‹U+200B›min"]),
    "bidi": ("# a\n", "# \u202ea\n", ["+ # ‹U+202E›a"]),
    "ending": ("a\n", "a\r\n", ["- a ", "+ a‹CRLF›"]),
    "both-crlf": ("one\r\n", "two\r\n", ["- one ", "+ two "]),
    "final-newline": ("a", "a\n", ["- a‹no newline›", "+ a "]),
    "tab": ("\tgo\n", "    go  \n", ["- ⇥   go", "+     go··"]),
    "utf-16": ("k=1".encode("utf-16"), "k=2".encode("utf-16"), ["UTF-16", "- k=1", "+ k=2"]),
    "latin-1": (b"caf\xe9\n", b"caf\xe8\n", ["- caf‹0xE9›", "+ caf‹0xE8›"]),
    "binary": (PNG, PNG + b"\0", ["20 bytes", "21 bytes", digest_of(PNG)]),
    "signs": ("-- note\n", "++i;\n", ["- -- note", "+ ++i;"]),
    "gap": ("ok\n", "ok" + " " * 4000 + "; run()\n", ["+ ok‹4000 spaces›; run()"]),
    "markup": ("x\n", "[b]x[/b] [b +\n", ["+ [b]x[/b] [b +"]),
    "wide": ("\t名前 = '値'\n", "\t名前\t= '新'\n", ["- ⇥   名前 = '値'", "+ ⇥   名前⇥   = '新'"]),
}
AWKWARD = st.text("ab (.\t名値é\u0301\u200b\x1b\r👍🏽ｱक\u093f", max_size=90)


@cache
def styles():
    return Styles(built_in_theme("dark"))


def painted(old, new, layout, wrap, width, column=0):
    """The lines of one file's diff, as lists of runs."""
    old, new = as_bytes(old), as_bytes(new)
    versions = (Version(sha256_hex(each), 0o644) for each in (old, new))
    file = FileChange("f", *versions, read=lambda *_: None, diff=FileDiff(old, new))
    section = Section(file, context=3)
    section.lay_out(layout, width)
    ui = UiContext(Config(wrap=wrap), Keymap({}), styles(), Highlighter(lambda: None))
    painter = Painter(ui, width, column, pattern=None, in_colour=False)
    return [line for row in range(len(section)) for line in painter.paint(section, row).lines]


def text_of(runs):
    return "".join(run.text for run in runs)


@pytest.mark.parametrize("case", CASES)
def test_the_change_shows_in_every_view(case):
    old, new, expected = CASES[case]
    for layout, wrap in VIEWS:
        lines = [text_of(line) for line in painted(old, new, layout, wrap, 120)]
        assert [text for text in expected if text not in "\n".join(lines)] == [], (layout, wrap)
        assert {cell_len(line) for line in lines} == {120}
        assert all(line.isprintable() for line in lines)


@given(AWKWARD, AWKWARD, st.sampled_from(VIEWS), st.integers(1, 70), st.integers(0, 40))
def test_every_line_is_as_wide_as_the_pane(old, new, view, width, column):
    lines = painted(f"{old}\n", f"{new}\n", *view, width, column)
    assert {cell_len(text_of(line)) for line in lines} == {width}
    rules = {cell_len(text_of(line).split("│")[0]) for line in lines if "│" in text_of(line)}
    assert len(rules) <= 1


@given(AWKWARD, st.integers(2, 40), st.integers(0, 90))
def test_wrapping_loses_no_character(text, width, cut):
    shown = visible(text)
    lines = [text_of(line) for line in wrapped([Segment(shown[:cut]), Segment(shown[cut:])], width)]
    assert "".join(lines) == shown
    assert max(map(cell_len, lines)) <= width


@given(AWKWARD, st.sampled_from(["unified", "split"]), st.integers(20, 70))
def test_a_wrapped_line_reaches_the_screen_whole(text, layout, width):
    lines = map(text_of, painted("x\n", f"<{text}>\n", layout, True, width))
    pieces = [line.rpartition("│")[2].partition(" + ")[2] for line in lines]
    assert "".join(pieces).replace(" ", "") == visible(f"<{text}>").replace(" ", "")


async def test_the_app_shows_them_all_and_takes_nothing_as_markup(root):
    page, intent = "app/[slug]/page.tsx", "[b + \x1b[8m"
    write_files(root, {name: old for name, (old, _, _) in CASES.items()} | {"run": "go\n"})
    (root / "run").chmod(0o755)
    files = {name: new for name, (_, new, _) in CASES.items()}
    sealed(root, "hard", files | {"run": "go\n", page: "ad\u200bmin\n"}, intent=intent)
    expected = [text for _, _, texts in CASES.values() for text in texts]
    expected += ["mode 0755 → 0644", page, "[b + ‹ESC›[8m"]
    async with reviewing(root, (170, 100)) as reviewer:
        for key in "3sws":
            await reviewer.press(key)
            assert [text for text in expected if text not in reviewer.pane("diff")] == [], key
            assert {cell_len(line) for line in reviewer.screen.splitlines()} == {170}
            assert "\x1b" not in reviewer.screen
        assert page in reviewer.pane("files")
        for place in (f"{page}:1", "zero-width:1", "bidi:1", "gap:1"):
            assert place in reviewer.pane("checks")
        await reviewer.press("2", "y")
        assert f"Copied {page}." in reviewer.screen
