"""What the launcher's child reads ahead is what the app would have read itself."""

import subprocess
import sys

from tests.support.projects import sealed, write_files
from tests.support.terminal import in_a_terminal

# A fork needs a process without threads, which a test runner is not.
PREFETCH = """
import sys
from pathlib import Path
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.project import Project
from axiom_tui.ui.prefetch import Prefetch

with Project(Path(sys.argv[1])) as project:
    prefetch = Prefetch()
    prefetch.start(project.store)
    if scanned := prefetch.scanned_inbox(project.root):
        inbox, plans = scanned
        assert plans == Inbox(project.store).scan() == inbox.scan()
        assert prefetch.preview_of(plans[1]) is None
        preview = prefetch.preview_of(plans[0])
        prefetch.take_first_screen(preview)
        files = preview.files
        print([file.diff is not None for file in files], files[1].contents())
    else:
        print("no answer")
"""


def prefetched(root):
    command = [sys.executable, "-c", PREFETCH, root]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def test_the_child_loads_a_first_screen_and_the_parent_can_read_on(root):
    write_files(root, {"b": "old"})
    sealed(root, "older", {"c": "1"})
    sealed(root, "newest", {"a": "line\n" * 30_000, "b": "new"})

    assert prefetched(root) == "[True, False] (b'old', b'new')"


def test_a_child_that_fails_gives_no_answer(root):
    sealed(root, "one", {"a": "1"})
    (root / ".axiom/review/review.db").write_text("not a database")

    assert prefetched(root) == "no answer"


LOADED_AT_THE_FIRST_PAINT = """
import sys
from pathlib import Path
from axiom_tui.ui import app
from axiom_tui.ui.app import ReviewApp

app._FIRST_SCREEN_SECONDS = 60
after_first_paint = ReviewApp._after_first_paint

def list_modules(self):
    assert self.controller.view.selection.preview.files
    Path({listing!r}).write_text(" ".join(sys.modules))
    after_first_paint(self)

ReviewApp._after_first_paint = list_modules
"""
SLOW_TO_LOAD = {
    "axiom_tui.engine.checks",
    "axiom_tui.review.signals",
    "axiom_tui.ui.actions",
    "click",
    "pydantic",
    "pygit2",
    "tree_sitter",
    "watchfiles",
    "zstandard",
}


def test_the_first_diff_is_painted_before_the_slow_modules_load(root, tmp_path):
    write_files(root, {"a.txt": "kept\nold\nkept\nolder\n"})
    sealed(root, "edit", {"a.txt": "kept\nnew\nkept\nnewer\n"})
    listing = tmp_path / "modules.txt"
    prelude = LOADED_AT_THE_FIRST_PAINT.format(listing=str(listing))

    with in_a_terminal("--root", root, prelude=prelude) as terminal:
        terminal.sees("newer")
        terminal.until(lambda: listing.exists() and listing.stat().st_size)

    assert SLOW_TO_LOAD & set(listing.read_text().split()) == set()
