"""The docs stay true to the code."""

import re
from pathlib import Path

from axiom_tui.ui.keymap import ACTIONS, Keymap

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]


def test_the_table_of_keys_is_the_apps():
    keys = Keymap({})
    rows = [
        f"| {' '.join(f'`{label}`' for label in keys.labels(name))} | {action.title} | `{name}` |"
        for name, action in ACTIONS.items()
    ]
    assert "\n".join(rows) in (PROJECT / "docs/reference/app.md").read_text(encoding="utf-8")


def test_every_link_leads_to_a_file():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
