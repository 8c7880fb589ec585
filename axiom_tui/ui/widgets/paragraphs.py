"""Paragraphs that wrap to whatever width they get."""

from typing import NamedTuple

from rich.segment import Segment

from axiom_tui.diff.visible import visible, visible_lines
from axiom_tui.model.feedback import Comment
from axiom_tui.ui.widgets.segments import Segments, cells, wrapped
from axiom_tui.ui.widgets.styles import Styles, Tone

Phrase = tuple[str, Tone]
"""Text that has been made visible, and its tone."""


class Paragraph(NamedTuple):
    phrases: tuple[Phrase, ...] = ()
    lead: Phrase = ("", "text")
    """Stands before the first line; the other lines are indented to match."""
    repeat_lead: bool = False

    def lines(self, styles: Styles, width: int) -> list[Segments]:
        lead = Segment(self.lead[0], styles.tone(self.lead[1]))
        indent = lead if self.repeat_lead else Segment(" " * cells([lead]))
        segments = [Segment(text, styles.tone(tone)) for text, tone in self.phrases]
        first, *rest = wrapped(segments, width - cells([lead]), prose=True)
        return [[lead, *first], *([indent, *line] for line in rest)]


BLANK = Paragraph()


def say(text: str, tone: Tone = "text", lead: str = "") -> Paragraph:
    return Paragraph(((visible(text), tone),), (lead, tone))


def quote(text: str, lead: str = "│ ") -> list[Paragraph]:
    """Someone's own words, set off so that none of their lines can pass for ours."""
    lines = visible_lines(text.strip()) if text.strip() else []
    return [Paragraph(((line, "text"),), (lead, "accent"), True) for line in lines]


def comment_paragraph(comment: Comment, with_path: bool = False) -> Paragraph:
    lines = f"lines {comment.first}–{comment.last}" if comment.last > comment.first else ""
    about = "on lines that are gone" if comment.outdated and comment.first else lines
    about = comment.place if with_path else about
    phrases: list[Phrase] = [(visible(comment.text), "strong")]
    phrases += [(f"  {visible(about)}", "muted")] if about else []
    return Paragraph(tuple(phrases), ("  ✎ ", "accent"))
