"""Changes that other diff viewers hide, in each view, and ways in which the app could mislead."""

import threading
from contextlib import asynccontextmanager
from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.segment import Segment

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.visible import visible
from axiom_tui.model.change import Version
from axiom_tui.model.digests import digest_of, sha256_hex
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.state.project import Project
from axiom_tui.ui.actions import tasks
from axiom_tui.ui.app import ReviewApp
from axiom_tui.ui.config.settings import Config, load_config
from axiom_tui.ui.config.themes import built_in_theme
from axiom_tui.ui.config.view import with_remembered_view
from axiom_tui.ui.dialogs.notice import ProgressDialog
from axiom_tui.ui.diff.painter import Painter
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.diff.stream import is_split
from axiom_tui.ui.keymap import Keymap
from axiom_tui.ui.syntax.highlighter import Highlighter
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.segments import wrapped
from axiom_tui.ui.widgets.styles import Styles
from tests.support.hook_payloads import payload
from tests.support.projects import applied, as_bytes, files_of, sealed, write_files
from tests.support.reviewer import NARROW, Reviewer, configure, reviewing
from tests.support.screen import cursor_line, numbered, search, spot
from tests.support.two_hunks import approve

VIEWS = list(product(["unified", "split"], [True, False]))
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"
CASES = {
    "return": ("x\n", "rm -r data #\recho ok\n", ["+ rm -r data #‹CR›echo ok"]),
    "backspace": ("x\n", "rm\b\bls\n", ["+ rm‹BS›‹BS›ls"]),
    "escape": ("x\n", "\x1b]0;T\x07\x1b[2J\n", ["+ ‹ESC›]0;T‹BEL›‹ESC›[2J"]),
    "zero-width": ("admin\n", "ad\u200bmin\n", ["- admin", "+ ad‹U+200B›min"]),
    "bidi": ("# a\n", "# \u202ea\n", ["+ # ‹U+202E›a"]),
    "ending": ("a\n", "a\r\n", ["- a ", "+ a‹CRLF›"]),
    "both-crlf": ("one\r\n", "two\r\n", ["- one ", "+ two "]),
    "final-newline": ("a", "a\n", ["- a‹no newline›", "+ a "]),
    "tab": ("\tgo\n", "    go  \n", ["- ⇥   go", "+     go··"]),
    "utf-16": ("k=1".encode("utf-16"), "k=2".encode("utf-16"), ["UTF-16", "- k=1", "+ k=2"]),
    "latin-1": (b"caf\xe9\n", b"caf\xe8\n", ["- caf‹0xE9›", "+ caf‹0xE8›"]),
    "binary": (PNG, PNG + b"\0", ["20 bytes", "21 bytes", digest_of(PNG)]),
    "signs": ("-- note\n", "++i;\n", ["- -- note", "+ ++i;"]),
    "gap": ("ok\n", "ok" + " " * 4000 + "; run()\n", ["+ ok‹4000 spaces›; run()"]),
    "markup": ("x\n", "[b]x[/b] [b +\n", ["+ [b]x[/b] [b +"]),
    "wide": ("\t名前 = '値'\n", "\t名前\t= '新'\n", ["- ⇥   名前 = '値'", "+ ⇥   名前⇥   = '新'"]),
}
AWKWARD = st.text("ab (.\t名値é\u0301\u200b\x1b\r👍🏽ｱक\u093f", max_size=90)


@cache
def styles():
    return Styles(built_in_theme("dark"))


def painted(old, new, layout, wrap, width, column=0):
    """The lines of one file's diff, as lists of runs."""
    old, new = as_bytes(old), as_bytes(new)
    versions = (Version(sha256_hex(each), 0o644) for each in (old, new))
    file = FileChange("f", *versions, read=lambda *_: None, diff=FileDiff(old, new))
    section = Section(file, context=3)
    section.lay_out(is_split(layout, width))
    ui = UiContext(Config(wrap=wrap), Keymap({}), styles(), Highlighter(lambda: None))
    painter = Painter(ui, width, column, pattern=None, in_colour=False)
    return [line for row in range(len(section)) for line in painter.paint(section, row).lines]


def text_of(runs):
    return "".join(run.text for run in runs)


@pytest.mark.parametrize("case", CASES)
def test_the_change_shows_in_every_view(case):
    old, new, expected = CASES[case]
    for layout, wrap in VIEWS:
        lines = [text_of(line) for line in painted(old, new, layout, wrap, 120)]
        assert [text for text in expected if text not in "\n".join(lines)] == [], (layout, wrap)
        assert {cell_len(line) for line in lines} == {120}
        assert all(line.isprintable() for line in lines)


@given(AWKWARD, AWKWARD, st.sampled_from(VIEWS), st.integers(1, 70), st.integers(0, 40))
def test_every_line_is_as_wide_as_the_pane(old, new, view, width, column):
    lines = painted(f"{old}\n", f"{new}\n", *view, width, column)
    assert {cell_len(text_of(line)) for line in lines} == {width}
    rules = {cell_len(text_of(line).split("│")[0]) for line in lines if "│" in text_of(line)}
    assert len(rules) <= 1


@given(AWKWARD, st.integers(2, 40), st.integers(0, 90))
def test_wrapping_loses_no_character(text, width, cut):
    shown = visible(text)
    lines = [text_of(line) for line in wrapped([Segment(shown[:cut]), Segment(shown[cut:])], width)]
    assert "".join(lines) == shown
    assert max(map(cell_len, lines)) <= width


@given(AWKWARD, st.sampled_from(["unified", "split"]), st.integers(20, 70))
def test_a_wrapped_line_reaches_the_screen_whole(text, layout, width):
    lines = map(text_of, painted("x\n", f"<{text}>\n", layout, True, width))
    pieces = [line.rpartition("│")[2].partition(" + ")[2] for line in lines]
    assert "".join(pieces).replace(" ", "") == visible(f"<{text}>").replace(" ", "")


async def test_the_app_shows_them_all_and_takes_nothing_as_markup(root):
    page, intent = "app/[slug]/page.tsx", "[b + \x1b[8m"
    write_files(root, {name: old for name, (old, _, _) in CASES.items()} | {"run": "go\n"})
    (root / "run").chmod(0o755)
    files = {name: new for name, (_, new, _) in CASES.items()}
    sealed(root, "hard", files | {"run": "go\n", page: "ad\u200bmin\n"}, intent=intent)
    expected = [text for _, _, texts in CASES.values() for text in texts]
    expected += ["mode 0755 → 0644", page, "[b + ‹ESC›[8m"]
    async with reviewing(root, (170, 100)) as reviewer:
        for key in "3sws":
            await reviewer.press(key)
            assert [text for text in expected if text not in reviewer.pane("diff")] == [], key
            assert {cell_len(line) for line in reviewer.screen.splitlines()} == {170}
            assert "\x1b" not in reviewer.screen
        assert page in reviewer.pane("files")
        for place in (f"{page}:1", "zero-width:1", "bidi:1", "gap:1"):
            assert place in reviewer.pane("checks")
        await reviewer.press("2", "y")
        assert f"Copied {page}." in reviewer.screen


TINY = (40, 12)
MINIFIED = "".join(f"k{number}=v{number};" for number in range(2000))
FAILING = {".env": "PASSWORD=hunter2\n"}


async def test_a_long_line_opens_on_its_changes_and_the_rest_unfolds(root):
    edited = MINIFIED.replace("=v900;", "=MIDDLE;") + "END"
    write_files(root, {"a.js": f"// one\n{MINIFIED}\n"})
    sealed(root, "edit", {"a.js": f"// one\n{edited}\n"})
    async with reviewing(root, NARROW) as reviewer:
        shown = reviewer.words_in("diff")
        assert "1 unchanged line and 8,761 bytes, o unfolds" in shown
        assert "k899=v899;k900=MIDDLE;k901=v901" in shown
        assert "v1999;END" in shown
        assert "+1 −1" in shown
        assert "1/1 viewed" in shown

        for text in ("k900=v900", "k1999=v1999"):
            await reviewer.press("]")
            assert text in cursor_line(reviewer)
        await reviewer.press("o")
        assert "k1990=v1990;" in reviewer.pane("diff")
        await reviewer.press("O", "O", "3")
        assert "k1990=v1990;" not in reviewer.pane("diff")
        await search(reviewer, "k1500=")
        assert "k1500=v1500" in reviewer.pane("diff")

        await reviewer.press("O", "G", "[", "-")
        await approve(reviewer)
    assert (root / "a.js").read_text() == f"// one\n{edited.removesuffix('END')}\n"


@asynccontextmanager
async def still_loading(root, monkeypatch):
    """The app after its first screen. The rest of the plan loads once the event is set."""
    may_load, load = threading.Event(), FileChange.load
    monkeypatch.setattr(FileChange, "load", lambda file: may_load.wait() and load(file))
    with Project(root) as project:
        app = ReviewApp(project)
        async with app.run_test(size=NARROW) as pilot:
            reviewer = Reviewer(app, pilot)
            try:
                await reviewer.sees("hunk 1/")
                yield reviewer, may_load
            finally:
                may_load.set()


async def test_the_end_is_reached_though_the_plan_is_still_loading(root, monkeypatch):
    sealed(root, "many", {f"{number:02}.txt": numbered(30, word=number) for number in range(40)})
    async with still_loading(root, monkeypatch) as (reviewer, may_load):
        reviewer.burst("3", "G")
        await reviewer.until(lambda: "39.txt" in cursor_line(reviewer))
        may_load.set()
        await reviewer.rest()
        assert "39-30;" in cursor_line(reviewer)


async def test_a_long_diff_shows_its_start_and_answers_keys_while_it_is_compared(root, monkeypatch):
    write_files(root, {"a.txt": "same\n" * 5000})
    sealed(root, "long", {"a.txt": "".join(f"new-{n};\n" + "same\n" * 99 for n in range(50))})
    async with still_loading(root, monkeypatch) as (reviewer, may_load):
        assert "+ new-0;" in reviewer.screen
        reviewer.burst("3", "space", "space", "G")
        await reviewer.until(lambda: "Comparing the rest…" in cursor_line(reviewer))
        assert "0/1 viewed" in reviewer.screen
        may_load.set()
        await reviewer.rest()
        assert "Comparing" not in reviewer.screen
        assert "+50 −50" in reviewer.pane("diff")


async def test_the_only_hunk_is_reached_commented_on_and_edited_at_its_line(
    root, tmp_path, monkeypatch
):
    write_files(tmp_path, {"vi": f'#!/bin/sh\necho "$1" >> {tmp_path}/lines\n'})
    (tmp_path / "vi").chmod(0o755)
    monkeypatch.setenv("VISUAL", str(tmp_path / "vi"))
    write_files(root, {"a.txt": numbered(700)})
    sealed(root, "edit", {"a.txt": numbered(700, {594})})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("e", "enter", "]", "e", "c")
        assert "Comment on a.txt:594" in reviewer.dialog
        await reviewer.press("escape", "]")
        assert "This is the last hunk." in reviewer.screen
        await reviewer.type("kkkke")
        assert "unchanged lines" in cursor_line(reviewer)
        await reviewer.type("je")
    assert (tmp_path / "lines").read_text().split() == ["+594", "+594", "+594", "+591"]


async def test_an_edited_hook_plan_gives_the_agent_one_message_with_a_true_diff(root, hook, editor):
    sent = {"file_path": str(root / "a.py"), "content": "a = 1\n\nb = 2\n\n\tc  \n\n"}
    editor("text.replace('2', '3')")
    async with reviewing(root) as reviewer:
        held = hook(payload("claude", root, "Write", sent), "--root", root)
        await reviewer.sees("b = 2", "diff")
        await reviewer.press("e")
        await approve(reviewer)
        told = held.denial()
    assert told.count("Changed by the reviewer") == 1
    assert "@@ -1,6 +1,6 @@\n a = 1\n \n-b = 2\n+b = 3\n \n \tc  \n \n" in told


async def test_a_notice_honours_the_keys_that_it_names_and_no_others(root, cli):
    digest = sealed(root, "leak", FAILING).manifest_digest
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.type("a" + "d0e1adef" + " x marks q")
        assert "leak cannot be approved" in reviewer.dialog
        assert "Typing is ignored here" in reviewer.dialog
        await reviewer.press("enter", "a")
        assert "x rejects ─ W waives" in reviewer.dialog
        reviewer.burst("x", "ctrl+u", *"no secrets")
        await reviewer.press("enter")
    shown = cli(root, "show", digest, "--json").json
    assert (shown["state"], shown["decisions"][-1]["reason"]) == ("rejected", "no secrets")


async def test_an_error_that_advises_rejecting_takes_that_key(root):
    sealed(root, "add", {"a.txt": "a\n"})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("-", "d")
        assert "x rejects ─ Esc d dismisses" in reviewer.dialog
        await reviewer.press("x")
        assert "Enter rejects" in reviewer.dialog


async def test_a_search_ends_with_its_plan_and_can_be_repeated(root):
    sealed(root, "older", {"a.txt": "one\n", "b.txt": "DEBUG\n"})
    sealed(root, "newer", {"c.txt": "DEBUG\n"})
    async with reviewing(root) as reviewer:
        await reviewer.select("plans", "newer")
        await reviewer.press("3")
        await search(reviewer, "DEBUG")
        await reviewer.press("2")
        await search(reviewer, "c.txt")
        await approve(reviewer)
        assert "/DEBUG" not in reviewer.screen
        assert "a.txt" in reviewer.pane("files")
        await reviewer.press("n")
        assert "/DEBUG match 1/1" in reviewer.screen


async def test_a_test_run_shows_as_its_command_printed_it(root):
    lines = r"..%147s[100%%]\n\033[32ma\033(B\033[m\tb  \n\033]8;;x\007link\b\n"
    configure(f"[verify]\ncommand = '''printf '{lines}' '' '''\n")
    sealed(root, "add", {"a.txt": "a\n"})
    async with reviewing(root) as reviewer:
        await reviewer.press("t")
        await reviewer.sees("passed")
        output = [line.strip("│ ") for line in reviewer.dialog.splitlines()[1:4]]
    assert output == [f"..{' ' * 147}[100%]", "a       b", "link‹BS›"]


async def test_keys_under_the_progress_dialog_are_refused_visibly(root, monkeypatch):
    monkeypatch.setattr(tasks, "_PROGRESS_DELAY_SECONDS", 0.01)
    digest = sealed(root, "long", {"a.txt": numbered(99), "b.txt": "b\n"}).manifest_digest
    async with still_loading(root, monkeypatch) as (reviewer, may_load):
        reviewer.burst("a", *digest[7:11], "enter")
        await reviewer.sees(f"this was ignored: {digest[7:11]} Enter")
        assert isinstance(reviewer.app.screen, ProgressDialog)
        may_load.set()
        await reviewer.sees("Enter to apply")
    assert files_of(root) == {}


async def test_dialogs_work_in_a_tiny_terminal(root):
    names = [f"a_rather_long_name_{number}.txt" for number in range(4)]
    files = dict.fromkeys(names, numbered(30) + "ad\u200bmin\n")
    digest = sealed(root, "a-plan-with-a-long-name", files).manifest_digest
    async with reviewing(root, TINY) as reviewer:

        async def fits(keys, *texts):
            await reviewer.press(*keys)
            lines = reviewer.dialog.splitlines()
            assert (lines[0][0], lines[-1][0]) == ("╭", "╰"), reviewer.screen
            assert [text for text in texts if text not in reviewer.words] == [], reviewer.screen

        await fits("?", "Space scroll", "Esc closes")
        await fits(["escape", "ctrl+p"], "›", "Enter runs", "Esc cancels")
        await fits(["escape", "ctrl+s"], "›", "Esc")
        for key in "xcFAt":
            await fits(["escape", key], "›", "Enter", "Esc cancels")
        await fits(["escape", "a"], digest[:30], digest[-20:], "Enter to apply", "›", "4 files.")
        await reviewer.confirm(digest)
        assert list(files_of(root)) == names
        await fits("5u", "sha256:", "first 4 characters", "›", "Esc cancels")


async def test_a_diff_in_a_dialog_is_read_with_the_same_keys(root):
    write_files(root, {"a.txt": numbered(300), "b.txt": "b\n"})
    applied(root, "edit", {"a.txt": numbered(300, {10, 100, 200}), "b.txt": "last\n"})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("5", "u")
        for keys, text in [
            ("]]]", "edit-200"),
            ("g", "edit-10;"),
            ("}", "last"),
            ("g]o", "line-6;"),
        ]:
            assert text not in reviewer.dialog
            await reviewer.press(*keys)
            assert text in reviewer.dialog
        await search(reviewer, "edit-100")
        assert "/edit-100 match 1/1" in reviewer.dialog
        assert "- edit-100;" in reviewer.dialog
        await reviewer.type("sha256:bf")
        assert "› sha256:bf" in reviewer.dialog


async def test_the_layout_is_the_same_for_every_plan_and_a_choice_lasts(root):
    write_files(root, {"a.txt": "old-a\n", "b.txt": f"old-b{' word' * 20}\n"})
    sealed(root, "short", {"a.txt": "new-a\n"})
    sealed(root, "wide", {"b.txt": f"new-b{' word' * 20}\n"})

    async def layouts(*keys):
        async with reviewing(root, (220, 20)) as reviewer:
            found = []
            for key in keys:
                await reviewer.press(key)
                is_split = spot(reviewer, "old-")[1] == spot(reviewer, "new-")[1]
                found.append(("split" if is_split else "unified", reviewer.app.ui.config.wrap))
            return found

    assert await layouts("k", "j", "s", "w", "k") == [
        *[("split", True)] * 2,
        ("unified", True),
        *[("unified", False)] * 2,
    ]
    assert await layouts("j") == [("unified", False)]
    configure("[view]\nlayout = 'split'\n")
    config = with_remembered_view(load_config())
    assert (config.layout, config.wrap) == ("split", False), "a changed setting wins"
