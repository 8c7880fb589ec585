"""The help: every action with its keys, and what the signs mean."""

from itertools import groupby

from axiom_tui.diff.visible import visible
from axiom_tui.ui.dialogs.notice import Notice
from axiom_tui.ui.keymap import ACTIONS, Action, Keymap
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, say

_KEY_COLUMN = 18
_SIGNS = {
    "● ✗ ◌": "A plan that can be approved, one that cannot, one whose files moved",
    "A M D R": "A file that is added, modified, deleted, renamed",
    "~": "What someone else did to a file; shown, never written",
    "✓ ·": "A file marked as viewed; one that has been on screen in full",
    "!": "A signal: our advice, which never changes the verdict",
    "✎": "Your comment, which goes to the agent with your decision",
    "⇥ · ‹U+200B›": "A tab, a trailing space, a character that would not show",
    "↪ »": "A line that goes on: wrapped, or off to the side",
}


def help_dialog(ui: UiContext) -> Notice:
    paragraphs = []
    for group, actions in groupby(ACTIONS.values(), key=lambda action: action.group):
        paragraphs += [say(group, "strong"), *(_line(each, ui.keys) for each in actions), BLANK]
    paragraphs.append(say("Signs", "strong"))
    for sign, meaning in _SIGNS.items():
        paragraphs.append(
            Paragraph(((meaning, "text"),), (f"  {sign}".ljust(_KEY_COLUMN), "accent"))
        )
    dialog = Notice(ui, "Help", paragraphs, "accent")
    dialog.say_keys("j k Space scroll ─ Esc closes")
    return dialog


def _line(action: Action, keys: Keymap) -> Paragraph:
    labels = visible(" ".join(keys.labels(action.name)))
    lead = f"  {labels} ".ljust(_KEY_COLUMN)
    return Paragraph(((action.title, "text"),), (lead, "accent"))
