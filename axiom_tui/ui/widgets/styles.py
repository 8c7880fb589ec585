"""A theme as the styles that the panes draw with."""

from typing import Literal, NamedTuple

from rich.style import Style
from textual.theme import Theme

from axiom_tui.ui.config.themes import UNSET, ThemeFile

Tone = Literal["text", "strong", "muted", "accent", "key", "good", "warning", "bad"]


class LineStyles(NamedTuple):
    """The styles of one kind of line in a diff."""

    body: Style
    word: Style
    sign: Style
    takes_syntax: bool = True


class Styles:
    """Where a theme has no tint for something, an attribute says the same."""

    def __init__(self, theme: ThemeFile) -> None:
        ui, diff = theme.ui, theme.diff
        self.base = Style(color=ui.text, bgcolor=ui.background)
        self.text = Style()
        self.strong = Style(bold=True)
        self.muted = Style(dim=True) if ui.muted == UNSET else Style(color=ui.muted)
        self.faint = Style(color=ui.border)
        self.hatch = Style(dim=True) if ui.surface == UNSET else Style(color=ui.surface)
        self.accent = Style(color=ui.accent)
        self.key = Style(color=ui.accent, bold=True, underline=True)
        self.good = Style(color=ui.good)
        self.warning = Style(color=ui.warning)
        self.bad = Style(color=ui.bad)
        self.band = _tint(ui.surface, otherwise=Style(underline=True))
        self.cursor = _tint(ui.selection, otherwise=Style(reverse=True))
        self.idle_cursor = _tint(ui.surface, otherwise=Style(bold=True))
        self.alarm = Style(color=ui.bad, bgcolor=ui.background, reverse=True, bold=True)
        self.caution = Style(color=ui.warning, bgcolor=ui.background, reverse=True, bold=True)
        self.match = Style(color=ui.warning, bgcolor=ui.background, reverse=True, underline=True)
        self.same = LineStyles(self.text, self.text, self.text)
        self.added = _changed_line(diff.added, diff.added_word, diff.added_sign, ui.text)
        self.removed = _changed_line(diff.removed, diff.removed_word, diff.removed_sign, ui.text)
        self.syntax = {name: Style(color=colour) for name, colour in theme.syntax._asdict().items()}

    def tone(self, tone: Tone) -> Style:
        style: Style = getattr(self, tone)
        return style


def textual_theme(name: str, theme: ThemeFile) -> Theme:
    ui = theme.ui._asdict()
    css = {
        role: colour if colour.startswith("#") else f"ansi_{colour}" for role, colour in ui.items()
    }
    return Theme(
        name=name,
        dark=theme.dark,
        ansi=any(not colour.startswith("#") for colour in theme.ui),
        primary=css["accent"],
        secondary=css["accent"],
        accent=css["accent"],
        foreground=css["text"],
        background=css["background"],
        surface=css["surface"],
        panel=css["surface"],
        success=css["good"],
        warning=css["warning"],
        error=css["bad"],
        variables={
            "border-blurred": css["border"],
            "text-muted": css["muted"],
            "block-cursor-background": css["selection"],
            "block-cursor-blurred-background": css["selection"],
            "block-cursor-foreground": css["text"],
            "input-cursor-text-style": "reverse",
            "input-cursor-background": css["background"],
            "input-cursor-foreground": css["text"],
            "ansi-background": "ansi_black" if theme.dark else "ansi_white",
            "ansi-foreground": "ansi_white" if theme.dark else "ansi_black",
        },
    )


def _tint(colour: str, otherwise: Style) -> Style:
    return otherwise if colour == UNSET else Style(bgcolor=colour)


def _changed_line(body: str, word: str, sign: str, text: str) -> LineStyles:
    tinted = body != UNSET
    emphasis = (
        Style(bold=True, underline=True) if word == UNSET else Style(color=text, bgcolor=word)
    )
    return LineStyles(
        body=Style(bgcolor=body) if tinted else Style(color=sign),
        word=emphasis,
        sign=Style(color=sign, bold=True),
        takes_syntax=tinted,
    )
