"""Themes: ours, the user's, and none at all."""

import colorsys

import pytest
from rich.color import Color

from axiom_tui.model.errors import AxiomError
from axiom_tui.ui.config.themes import built_in_theme, load_theme
from tests.support.projects import CHECKOUT, sealed, write_files
from tests.support.reviewer import configure, reviewing
from tests.support.screen import spot, style_of

THEMES = sorted(path.stem for path in (CHECKOUT / "themes").glob("*.toml"))
TONES = ("text", "muted", "accent", "good", "warning", "bad")


def channels(colour):
    return Color.parse(colour).get_truecolor().normalized


def luminance(colour):
    red, green, blue = (
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4
        for each in channels(colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one, other):
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def text_on_backgrounds(theme):
    ui, diff = theme.ui, theme.diff
    tones = [getattr(ui, name) for name in TONES]
    syntax = list(theme.syntax)
    signs = [diff.added_sign, diff.removed_sign]
    for background in (ui.background, ui.surface, ui.selection):
        yield from ((colour, background) for colour in tones + signs)
    for background in (ui.background, diff.added, diff.removed):
        yield from ((colour, background) for colour in tones + signs + syntax)
    yield from ((ui.text, background) for background in (diff.added_word, diff.removed_word))


# The terminal's own colours are the user's choice, and cannot be measured here.
@pytest.mark.parametrize("name", [name for name in THEMES if name != "terminal"])
def test_text_has_enough_contrast_on_each_of_its_backgrounds(name):
    pairs = text_on_backgrounds(built_in_theme(name))
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []


def test_the_colour_blind_theme_has_neither_red_nor_green():
    theme = built_in_theme("colour-blind")
    for colour in [*theme.ui, *theme.diff, *theme.syntax]:
        hue = colorsys.rgb_to_hsv(*channels(colour))[0] * 360
        assert 20 < hue < 70 or 180 < hue < 300, colour


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('extends = "dark"\nui.text = "reddish"', "ui.text"),
        ('extends = "dark"\nui.txet = "red"', "ui.txet"),
        ('extends = "mine"', "extends"),
        ("dark = true", "ui"),
        ("[ui", "cannot be read"),
    ],
)
def test_a_mistake_in_a_theme_is_named(text, named):
    configure(text, "themes/mine.toml")
    with pytest.raises(AxiomError, match=f"mine.toml.*{named}"):
        load_theme("mine")


async def test_a_users_theme_and_each_of_ours_can_be_worn(root):
    configure('extends = "light"\nui.background = "#fff8e0"', "themes/paper.toml")
    configure('theme = "paper"')
    sealed(root, "add", {"a.txt": "hello\n"})
    async with reviewing(root, (80, 24)) as reviewer:
        assert style_of(reviewer, "Make a change", "diff").bgcolor.name == "#fff8e0"
        for name in THEMES:
            await reviewer.press("T")
            assert f"Theme {name}." in reviewer.screen
            background = built_in_theme(name).ui.background
            for text in ("│ Make a change", "3 Diff", "╰", "1 waiting"):
                assert style_of(reviewer, text).bgcolor.name == background, (name, text)


async def test_no_meaning_is_lost_without_colour(root, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    write_files(root, {"a.py": "price = net * OLD\n"})
    sealed(root, "rate", {"a.py": "price = net * RATE\n", "b.py": "ad\u200bmin\n"})
    async with reviewing(root) as reviewer:
        colours = {run.style.color for strip in reviewer.strips for run in strip if run.style}
        assert all(colour is None or colour.is_default for colour in colours)
        assert "- price" in reviewer.screen
        assert "+ price" in reviewer.screen
        assert style_of(reviewer, "RATE").underline
        assert not style_of(reviewer, "net * RATE").underline
        assert style_of(reviewer, "‹U+200B›", "diff").reverse

        await reviewer.press("2", "j")
        assert reviewer.screen.count("┏") == reviewer.pane("files").count("┏") == 1
        assert style_of(reviewer, "b.py", "files").reverse
        assert not style_of(reviewer, "a.py", "files").reverse
        await reviewer.press("3")
        assert style_of(reviewer, "b.py", "files").bold
        assert spot(reviewer, "▌", "diff")[1] == spot(reviewer, "b.py", "diff")[1]
