import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from axiom_tui.diff.visible import escapes, visible, visible_lines
from tests.support.visible_text import TRICKY_TEXT, read_back

ENGLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "    return a[b] + 1",
        "café, Tiếng Việt",
        "名前 = '値' 한국어",
        "Привет, мир и сор",
        "Καλημέρα, 5 μs",
        "हिन्दी ที่นี่",
        "\U0001f600 \U0001f44d\U0001f3fd",
        "a · b ‹bonjour›",
        "a" + " " * 119 + "b",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert escapes(text) == []
    assert visible(text) == text


@pytest.mark.parametrize(
    ("text", "shown", "kind"),
    [
        ("\ta\tb", "⇥   a⇥  b", "space"),
        ("名\tb", "名⇥ b", "space"),
        ("a b  ", "a b··", "space"),
        ("ok" + " " * 4000 + "; run()", "ok‹4000 spaces›; run()", "hidden"),
        ("rm #\recho", "rm #‹CR›echo", "hidden"),
        ("\x1b[8m\b\0\x7f\x9b", "‹ESC›[8m‹BS›‹NUL›‹DEL›‹U+009B›", "hidden"),
        ("ad\u200bmin\u202e", "ad‹U+200B›min‹U+202E›", "hidden"),
        ("a\u200db\ufe0f\u3164", "a‹U+200D›b‹U+FE0F›‹U+3164›", "hidden"),
        ("\U0001f3f4\U000e0072\U000e007f", "\U0001f3f4‹U+E0072›‹U+E007F›", "hidden"),
        ("\ud800", "‹U+D800›", "hidden"),
        ("caf\udce9", "caf‹0xE9›", "code"),
        ("a\r\n\f", "a‹CR›‹LF›‹FF›", "code"),
        ("\xa0\u3000\ue0a0", "‹U+00A0›‹U+3000›‹U+E0A0›", "code"),
        ("cafe\u0301", "cafe‹U+0301›", "code"),
        ("\u0301 \u0301", "‹U+0301› ‹U+0301›", "code"),
        ("x\u0301\u0301", "x‹U+0301›‹U+0301›", "code"),
        ("\u1112\u1161", "\u1112‹U+1161›", "code"),
        ("\u212b", "‹U+212B›", "code"),
        ("⇥ ‹ESC› ·", "‹U+21E5› ‹U+2039›ESC› ‹U+00B7›", "code"),
        ("p\u0430ss", "p‹U+0430›ss", "lookalike"),
        ("f\u03bfo()\u037e", "f‹U+03BF›o()‹U+037E›", "lookalike"),
    ],
)
def test_what_is_spelled_out(text, shown, kind):
    assert visible(text) == shown
    assert {mark.kind for mark in escapes(text)} == {kind}


@pytest.mark.parametrize(
    "text",
    [
        "\u2764\ufe0f",
        "1\ufe0f\u20e3",
        "\U0001f469\U0001f3fd\u200d\U0001f4bb",
        "\U0001f3f3\ufe0f\u200d\U0001f308",
        "\u0645\u06cc\u200c\u0631\u0648\u0645",
        "葛\U000e0100",
        ENGLAND,
    ],
)
def test_everyday_joiners_and_selectors_raise_no_alarm(text):
    assert {mark.kind for mark in escapes(text)} == {"code"}


def test_a_tag_after_a_real_flag_still_alarms():
    assert escapes(ENGLAND + "\U000e0041")[-1].kind == "hidden"


def test_prose_breaks_at_line_endings_only():
    assert visible_lines("a\r\nb\rc\nd\u2028") == ["a", "b‹CR›c", "d‹U+2028›"]


def test_a_huge_pile_of_accents_is_spelled_out():
    assert len(escapes("a" + "\u0301\u0316" * 20_000)) == 40_000


@settings(max_examples=300)
@given(TRICKY_TEXT | st.text(st.characters()))
def test_the_text_can_be_read_back_from_what_is_shown(text):
    shown = visible(text)
    assert read_back(shown) == text
    assert shown.isprintable()
    assert unicodedata.is_normalized("NFC", shown)
    for tab in re.finditer("⇥", shown):
        stop = tab.start() + 4 - cell_len(shown[: tab.start()]) % 4
        assert cell_len(shown[:stop]) % 4 == 0


@given(TRICKY_TEXT)
def test_marks_are_in_order_and_apart(text):
    position = 0
    for mark in escapes(text):
        assert position <= mark.start < mark.end <= len(text)
        position = mark.end
