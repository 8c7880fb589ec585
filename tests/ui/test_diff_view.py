"""What makes a diff good to read."""

from tests.support.projects import sealed, write_files
from tests.support.reviewer import NARROW, reviewing
from tests.support.screen import cursor_line, numbered, search, spot, style_of


async def test_headings_colour_emphasis_and_the_two_views(root):
    def code(rate):
        prose = numbered(12, word="    prose")
        return f'def total():\n    """\n{prose}    while open\n    """\n    return net * {rate}\n'

    write_files(root, {"cart.py": code("OLD")})
    sealed(root, "rate", {"cart.py": code("RATE")})
    async with reviewing(root) as reviewer:
        styles = reviewer.app.ui.styles
        assert "13 unchanged lines  def total():" in reviewer.screen
        assert style_of(reviewer, "while open").color == styles.syntax["string"].color
        assert style_of(reviewer, "return").color == styles.syntax["keyword"].color
        assert style_of(reviewer, "RATE").bgcolor == styles.added.word.bgcolor
        assert style_of(reviewer, "OLD").bgcolor == styles.removed.word.bgcolor
        assert style_of(reviewer, "net * RATE").bgcolor == styles.added.body.bgcolor

        assert spot(reviewer, "OLD")[1] + 1 == spot(reviewer, "RATE")[1]
        await reviewer.press("s")
        assert spot(reviewer, "OLD")[1] == spot(reviewer, "RATE")[1]


async def test_sideways_scrolling_and_context(root):
    write_files(root, {"a.txt": numbered(80)})
    long_line = "start " + "x" * 90 + " finish"
    sealed(root, "long", {"a.txt": numbered(80).replace("line-40;", long_line)})
    async with reviewing(root, (80, 100)) as reviewer:
        assert "↪" in reviewer.screen
        assert "finish" in reviewer.screen
        await reviewer.press("3", "w")
        assert "x»" in reviewer.screen
        assert "finish" not in reviewer.screen
        await reviewer.type("l" * 9)
        assert "«x" in reviewer.screen
        assert "finish" in reviewer.screen, "it stops where the longest line ends"
        await reviewer.type("hhh")
        assert "+ start" in reviewer.screen

        for key, hidden in (("o", "26 unchanged"), ("O", " 1   line-1;"), ("O", "36 unchanged")):
            await reviewer.press(key)
            assert hidden in reviewer.screen


async def test_renames_folds_and_binaries(root):
    made = "# @generated\n"
    before = {"old.txt": numbered(30), "uv.lock": "a\n", "api.py": made, "z.bin": b"\0\0\0one"}
    write_files(root, before)
    files = {
        "old.txt": None,
        "new.txt": numbered(30, {9}),
        "uv.lock": "pinned\nmore\n",
        "api.py": made + "built = 1\n",
        "z.bin": b"\0\0\0two",
    }
    sealed(root, "tidy", files)
    async with reviewing(root) as reviewer:
        shown = " ".join(reviewer.pane("diff").split())
        assert "R old.txt → new.txt +1 −1" in shown
        assert "uv.lock lock file, folded o unfolds +2 −1" in shown
        assert "api.py generated file, folded o unfolds +1" in shown
        assert "pinned" not in shown
        assert "built" not in shown

        await reviewer.select("files", "uv.lock")
        await reviewer.press("f")
        assert "+ pinned" in reviewer.screen
        await reviewer.press("f", "G", "o")
        assert "pinned" not in reviewer.screen
        assert "‹NUL›two" in reviewer.screen


async def test_copying_a_digest_a_path_and_lines(root):
    bundle = sealed(root, "add", {"src/a.go": "one\n\ttwo 名\nthree\n"})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("y")
        assert reviewer.app.clipboard == bundle.manifest_digest
        await reviewer.press("2", "y")
        assert reviewer.app.clipboard == "src/a.go"

        await reviewer.press("3")
        await search(reviewer, "three")
        assert "three" in cursor_line(reviewer)
        await reviewer.press("V", "k")
        assert reviewer.pane("diff").count("█") == 2
        await reviewer.press("y")
        assert reviewer.app.clipboard == "\ttwo 名\nthree"
        assert "Copied 2 lines." in reviewer.screen
        await reviewer.press("Y")
        assert reviewer.app.clipboard == bundle.manifest_digest


async def test_more_context_keeps_the_change_that_is_being_read(root):
    lines = [f"line {number}\n" for number in range(1000)]
    write_files(root, {"long.txt": "".join(lines)})
    for number in (10, 500, 900):
        lines[number] = f"changed {number}\n"
    sealed(root, "edit", {"long.txt": "".join(lines)})
    async with reviewing(root, NARROW) as reviewer:
        await reviewer.press("3", "]", "]")
        for key in "oO":
            await reviewer.press(key)
            assert "changed 500" in reviewer.pane("diff")
            assert "line 496" in reviewer.pane("diff")
