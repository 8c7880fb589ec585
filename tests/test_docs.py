"""The docs stay true to the code."""

import re

from axiom_tui.ui.keymap import ACTIONS, Keymap
from tests.support.projects import CHECKOUT

PAGES = [
    CHECKOUT / "README.md",
    CHECKOUT / "CHANGELOG.md",
    *sorted((CHECKOUT / "docs").rglob("*.md")),
]


def test_the_table_of_keys_is_the_apps():
    keys = Keymap({})
    rows = [
        f"| {' '.join(f'`{label}`' for label in keys.labels(name))} | {action.title} | `{name}` |"
        for name, action in ACTIONS.items()
    ]
    assert "\n".join(rows) in (CHECKOUT / "docs/reference/app.md").read_text(encoding="utf-8")


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        (page.parent / target if target else page, anchor)
        for page in PAGES
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        )
    ]
    assert links
    assert [file for file, _ in links if not file.exists()] == []
    assert [link for link in links if link[1] and link[1] not in anchors_in(link[0])] == []


def test_every_file_of_ours_that_the_internals_name_exists():
    paths = [
        path
        for page in (CHECKOUT / "docs/internals").iterdir()
        for path in re.findall(
            r"`((?:axiom_tui|tests|benchmarks)/[\w/.]*)`", page.read_text(encoding="utf-8")
        )
    ]
    assert paths
    assert [path for path in paths if not (CHECKOUT / path).exists()] == []
