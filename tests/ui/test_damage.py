"""One damaged file shows as such, and never hides the rest."""

import os

from axiom_tui.review.watch import monitor
from axiom_tui.store import layout
from tests.support.axiom_server import BUSY, bundle_file, journal_file
from tests.support.projects import data_dir, files_of, sealed
from tests.support.reviewer import MEDIUM, NARROW, reviewing


def damage(file, content):
    file.write_bytes(content)
    os.utime(file, (0, 0))  # too old to be half written


async def test_a_corrupt_bundle_journal_and_chain_line_each_show(busy):
    tampered = bundle_file(busy, BUSY["rootless"])
    damage(tampered, tampered.read_bytes().replace(b"# New", b"# Bad"))
    damage(journal_file(busy, BUSY["second-note"]), b"{")
    chain = busy / ".axiom/journal/chain.jsonl"
    lines = chain.read_bytes().splitlines(keepends=True)
    damage(chain, b"".join([lines[0], b"\xff not json\n", *lines[2:]]))
    before = files_of(busy, skip=[".axiom/review", layout.IGNORE_FILE])

    async with reviewing(busy, MEDIUM) as reviewer:
        await reviewer.until(lambda: reviewer.pane("plans").count("invalid") == 2)
        assert "5 waiting" in reviewer.screen
        assert "history damaged" in reviewer.screen.splitlines()[0]

        await reviewer.select("journal", "corrupt")
        assert "record of past writes is damaged" in reviewer.words_in("diff")
        assert "raise-tax" in reviewer.pane("journal")
        await reviewer.select("plans", "second-note invalid")
        assert "Restore .axiom/journal/" in reviewer.words_in("diff")
        await reviewer.select("plans", f"{BUSY['rootless'][7:19]} invalid")
        await reviewer.press("a")
        assert "cannot be approved" in reviewer.dialog
        await reviewer.confirm(BUSY["rootless"])
        await reviewer.press("d")
        assert reviewer.pane("plans").count("invalid") == 1
        assert files_of(busy, skip=[".axiom/review", layout.IGNORE_FILE]) == before

        await reviewer.select("plans", "add-changelog pass")


async def test_a_project_that_is_moved_away_is_not_taken_for_an_empty_one(root, tmp_path):
    sealed(root, "greet", {"a.txt": "hello\n"})

    async with reviewing(root, NARROW) as reviewer:
        root.rename(tmp_path / "moved")
        await reviewer.until(lambda: "moved or deleted" in reviewer.words)
        assert "no longer waits" not in reviewer.words

    assert not root.exists()


async def test_a_corrupt_database_is_named_and_can_be_replaced(cli, root, monkeypatch):
    monkeypatch.setattr(monitor, "_DELETING_SECONDS", 0)
    digest = sealed(root, "greet", {"a.txt": "hello\n"}).manifest_digest
    database = data_dir(root) / layout.DATABASE
    damage(database, b"not a database" * 100)

    async with reviewing(root, NARROW) as reviewer:
        assert "is damaged" in reviewer.words
        assert "recover --new-database" in reviewer.words
        await reviewer.press("a")
        assert "No plan waits" not in reviewer.screen
        assert "Nothing waits" not in reviewer.screen
        assert database.read_bytes() == b"not a database" * 100

        assert cli(root, "recover", "--new-database").code == 0
        await reviewer.sees("+ hello", "diff")
        await reviewer.press("a")
        await reviewer.confirm(digest)

    assert list(files_of(root)) == ["a.txt"]
