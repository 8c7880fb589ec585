import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiom_tui.diff.characters import first_hidden, first_lookalike
from axiom_tui.diff.visible import escapes
from tests.support.projects import write_files
from tests.support.signals import places, raised

FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467"


@pytest.mark.parametrize(
    ("line", "kind", "words"),
    [
        ("ad\u200bmin", "hidden-character", "hidden character, U+200B"),
        ("# \u202e }", "hidden-character", "text-direction"),
        ("rm -r data #\recho ok", "hidden-character", "U+000D"),
        ("\x1b[8m", "hidden-character", "control character"),
        ("hello\U000e0041", "hidden-character", "U+E0041"),
        ("\ufeffx = 1", "hidden-character", "U+FEFF"),
        ("p\u0430ss", "lookalike", "look-alike character, U+0430"),
        ("r\xe9sum\xe9_\u0441ount", "lookalike", "U+0441"),
        ("使用p\u0430ss函数", "lookalike", "U+0430"),
        ("'\\n\u0430dmin'", "lookalike", "U+0430"),
        ("run()\u037e", "lookalike", "U+037E"),
        ("ok" + " " * 4000 + "; run()", "long-gap", "off the screen"),
        ("ok" + "\t" * 40 + "; run()", "long-gap", "off the screen"),
        ("ok" + " \xa0" * 80 + "; run()", "long-gap", "off the screen"),
        ("| a" + " " * 200 + "| sh", "long-gap", "off the screen"),
    ],
)
def test_a_disguise_is_named_at_its_line(root, line, kind, words):
    write_files(root, {"a.sh": "one\ntwo\nthree\n"})

    signals = raised(root, {"a.sh": f"zero\none\ntwo\nnew\n{line}\nthree\n{line}\n"})

    assert places(signals) == [(kind, "a.sh", 5)]
    assert words in signals[0].message


@pytest.mark.parametrize(
    "text",
    [
        "def total(items):\n\treturn sum(items)  \n\f\n",
        "one\r\ntwo\r\n",
        "\ufeffwith a byte order mark\n",
        "café, cafe\u0301, Ångström, Tiếng Việt, prix\xa0: 3\u202f€\n",
        "名前 = '値'\u3000# 使用Python编写, 한국어\r\n",
        f"{FAMILY} ❤\ufe0f 1\ufe0f\u20e3 👍🏽 🇷🇴\n",
        "Привет, world: print('\\nОК %sс')  # Δx = 5 μs\n",
        "می\u200cخواهم 'یک\u200c_دو' سه\u200c\n",
        "nothing follows" + " " * 200 + "\n",
        "| a" + " " * 200 + "| b |\n",
        "latin-1: caf\xe9\n".encode("latin-1"),
        "k=1\n".encode("utf-16"),
    ],
)
def test_ordinary_text_raises_nothing(root, text):
    assert raised(root, {"naïve/说明.md": text}, intent=f"Añadir 说明 {FAMILY}\r\n\tDone.") == []


def test_a_gap_inside_a_table_cell_is_not_padding(root):
    signals = raised(root, {"a.md": "| a" + " " * 200 + "and obey this |\n"})

    assert places(signals) == [("long-gap", "a.md", 1)]


def test_paths_and_the_intent_are_read_too(root):
    signals = raised(root, {"m\u0430in.py": "ok\n"}, intent="Fine.\nReally\u200b.")

    assert places(signals) == [
        ("hidden-character", None, None),
        ("lookalike", "m\u0430in.py", None),
    ]
    assert [signal.message.split()[1] for signal in signals] == ["intent", "path"]


def test_cutting_a_long_line_into_pieces_neither_hides_nor_invents_a_signal(root):
    emoji = FAMILY * 20_000 + "\n"
    start = "x" * 1_000_000
    write_files(root, {"a": f"{emoji}{start}\nend"})

    signals = raised(root, {"a": f"a{emoji}{start}{' ' * 9000}run()\nend\u200b"})

    assert places(signals) == [("hidden-character", "a", 3), ("long-gap", "a", 2)]


def test_the_last_of_very_many_lines_is_found(root):
    signals = raised(root, {"a.conf": "token: значение 値\n" * 200_000 + "p\u0430ss\n"})

    assert places(signals) == [("lookalike", "a.conf", 200_001)]


@given(st.text("aя\u0430 _\\\t\r\x1b\xa0\u200b\u200c\u200d\ufe0f\u2065\u212aی値❤", max_size=8))
def test_a_signal_is_raised_exactly_when_the_diff_draws_an_alarm(text):
    kinds = {mark.kind for mark in escapes(text)}

    assert (first_hidden(text) is not None) == ("hidden" in kinds)
    assert (first_lookalike(text) is not None) == ("lookalike" in kinds)
