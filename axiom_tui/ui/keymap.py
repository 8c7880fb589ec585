"""Every action, by name. Keys, the help, the footer and the palette all point at this table."""

from typing import NamedTuple


class Action(NamedTuple):
    name: str
    keys: tuple[str, ...]
    title: str
    group: str


def _group(group: str, *rows: tuple[str, str, str]) -> list[Action]:
    return [Action(name, tuple(keys.split()), title, group) for name, keys, title in rows]


_TABLE = [
    *_group(
        "Decide",
        ("approve", "a", "Approve the plan, or keep unreviewed work"),
        ("reject", "x", "Reject the plan, with a reason"),
        ("dismiss", "d", "Dismiss the plan"),
        ("test", "t", "Run the verify command on a copy with the plan applied"),
        ("waive", "W", "Waive the selected finding, or end its waiver"),
        ("guards", "!", "Allow the project's guards, read their output, or run them again"),
        ("auto_approve", "A", "Approve automatically for a while, or stop that"),
        ("review_mode", "ctrl+t", "Review each edit, or each turn"),
        ("reopen", "r", "Reopen the rejection selected in the journal"),
    ),
    *_group(
        "Commit",
        ("commit", "I", "Commit the entry or turn selected in the journal"),
        ("commit_all", "ctrl+g", "Commit all that is approved and not yet committed"),
    ),
    *_group(
        "Several plans",
        ("mark_down", "J shift+down", "Mark or unmark the plan, and go down"),
        ("mark_up", "K shift+up", "Mark or unmark the plan, and go up"),
        ("mark_all", "*", "Mark every plan in the list, or none"),
        ("merge_all", "M", "Merge the stale plans that merge cleanly"),
        ("dismiss_stale", "D", "Dismiss every stale plan"),
    ),
    *_group(
        "Pair with the agent",
        ("leave_out", "-", "Leave out, or undo, the hunk, the selected lines or the file"),
        ("edit", "e", "Edit the proposed file in $EDITOR"),
        ("merge", "m", "Merge a stale plan, or show the agent's newest writes"),
        ("unamend", "+", "Take back your last change to the plan"),
        ("toggle_revision", "i", "Only what the agent revised, or the whole plan"),
        ("comment", "c", "Comment on the line or selection, or edit that comment"),
        ("copy_comments", "C", "Copy the comments as Markdown"),
        ("steer", "ctrl+s", "Send the agent a note now, or queue one"),
    ),
    *_group(
        "In an incident",
        ("freeze", "F", "Freeze the gate, or lift the freeze"),
        ("file_history", "H", "List the plans that touched the file"),
        ("blame", "B", "Go to the plan that wrote the line"),
        ("roll_back", "u", "Undo the selected change, turn or work; in the files, that file"),
        ("roll_back_since", "U", "Undo that change and all later ones"),
        ("roll_back_turn", "Z", "Undo the whole turn"),
        ("roll_back_session", "S", "Undo the agent's whole session"),
        ("recover", "R", "Recover from an interrupted apply"),
        ("export", "E", "Export the journal, as filtered, to a file"),
    ),
    *_group(
        "Read the diff",
        ("page_diff", "space", "Page down in the diff, from any pane"),
        ("page_diff_back", "b", "Page up in the diff, from any pane"),
        ("next_hunk", "]", "Next hunk"),
        ("previous_hunk", "[", "Previous hunk"),
        ("next_file", "}", "Next file"),
        ("previous_file", "{", "Previous file"),
        ("search", "/", "Search the diff, or filter the focused list"),
        ("next_match", "n", "Next match"),
        ("previous_match", "N", "Previous match"),
        ("toggle_split", "s", "Split or unified view"),
        ("toggle_wrap", "w", "Wrap long lines, or not"),
        ("scroll_left", "h left", "Scroll left"),
        ("scroll_right", "l right", "Scroll right"),
        ("more_context", "o", "More context; show a binary file as text"),
        ("whole_file", "O", "The whole file, or the usual context again"),
        ("toggle_fold", "f", "Fold or unfold the file"),
        ("toggle_viewed", "v", "Mark the file as viewed, or not"),
        ("select_lines", "V", "Select lines"),
        ("copy", "y", "Copy the lines, the path or the digest"),
        ("copy_digest", "Y", "Copy the digest"),
    ),
    *_group(
        "Move",
        ("down", "j down", "Down"),
        ("up", "k up", "Up"),
        ("half_page_down", "ctrl+d", "Half a page down"),
        ("half_page_up", "ctrl+u", "Half a page up"),
        ("page_down", "pagedown", "A page down"),
        ("page_up", "pageup", "A page up"),
        ("top", "g home", "To the top"),
        ("bottom", "G end", "To the bottom"),
        ("open", "enter", "Go to the selection in the diff"),
        ("back", "escape", "Drop the selection, search, marks or zoom; else back to the list"),
    ),
    *_group(
        "Panes",
        ("focus_plans", "1", "Plans"),
        ("focus_files", "2", "Files"),
        ("focus_diff", "3", "Diff"),
        ("focus_checks", "4", "Checks"),
        ("focus_journal", "5", "Journal"),
        ("next_pane", "tab", "Next pane"),
        ("previous_pane", "shift+tab", "Previous pane"),
        ("zoom", "z", "Zoom the pane, or not"),
    ),
    *_group(
        "App",
        ("help", "?", "Help"),
        ("palette", "ctrl+p", "Command palette"),
        ("next_theme", "T", "Next theme"),
        ("quit", "q ctrl+q ctrl+c", "Quit, once any write has finished"),
    ),
]

ACTIONS = {action.name: action for action in _TABLE}
RARE_ACTIONS = frozenset(
    {"review_mode", "roll_back_turn", "roll_back_session"}
    | {"mark_down", "mark_up", "mark_all", "merge_all"}
    | {"guards", "commit", "commit_all"}
)
"""The palette will do for these, so a setting may give their keys to other actions."""

_LABELS = {"pagedown": "PgDn", "pageup": "PgUp", "escape": "Esc"}
_ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}


class Keymap:
    """A key is a printable character, or Textual's name for it, such as `ctrl+d`."""

    def __init__(self, rebound: dict[str, list[str]]) -> None:
        self._actions = {
            key: action.name
            for action in _TABLE
            if action.name not in rebound
            for key in action.keys
        }
        self._actions |= {key: name for name, keys in rebound.items() for key in keys}

    def action_for(self, key: str) -> str | None:
        return self._actions.get(key)

    def labels(self, action: str) -> list[str]:
        return [_label(key) for key, name in self._actions.items() if name == action]

    def label(self, action: str) -> str:
        """The key to name in a hint. The palette reaches an action that has none."""
        return next(iter(self.labels(action)), f"“{ACTIONS[action].title}” in the palette")


def _label(key: str) -> str:
    if len(key) == 1:
        return key
    *modifiers, last = key.split("+")
    name = _LABELS.get(last) or _ARROWS.get(last) or (last if len(last) == 1 else last.title())
    return "-".join([*(modifier.title() for modifier in modifiers), name])
