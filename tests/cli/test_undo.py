"""`undo` from a shell: it merges by itself, and takes single files."""

from itertools import count, pairwise

import pytest

from tests.support.cli import undo
from tests.support.projects import applied, sealed, write_files
from tests.support.terminal import ENTER, in_a_terminal


def texts(root):
    return [(root / path).read_text() for path in ("a.txt", "b.txt", "docs/c.txt")]


def three_files(root):
    paths = "a.txt", "b.txt", "docs/c.txt"
    write_files(root, dict.fromkeys(paths, "old\n"))
    return applied(root, "edit", dict.fromkeys(paths, "new\n")).manifest_digest


def test_undo_merges_where_rollback_refuses(cli, root):
    digest = three_files(root)
    write_files(root, {"a.txt": "new\nby hand\n"})

    refused = cli(root, "rollback", digest, "--confirm", digest, "--json")
    assert refused.refusal == (1, "ERR_PREIMAGE_CHANGED")
    assert cli(root, "undo", digest, "--confirm", digest).code != 0  # that is not what it writes

    shown = cli(root, "undo", digest, "--dry-run", "--json").json
    assert shown["warnings"] == ["a.txt:2 is right beside the undo, and was changed by you."]
    assert cli(root, "undo", digest, "--confirm", shown["confirmDigest"]).code == 0
    assert texts(root) == ["old\nby hand\n", "old\n", "old\n"]


def test_some_paths_go_first_and_the_rest_later(cli, root):
    digest = three_files(root)

    undo(cli, root, digest, "--path", "./a.txt", "--path", f"{root}/docs/")
    assert texts(root) == ["old\n", "new\n", "old\n"]
    assert "partly undone" in cli(root, "log").out
    assert "undone already" in cli(root, "undo", digest, "--path", "a.txt", "--dry-run").out

    undo(cli, root, digest)
    assert texts(root) == ["old\n"] * 3
    undo(cli, root, "#2")
    assert texts(root) == ["new\n", "old\n", "new\n"]


def test_a_path_that_the_change_did_not_touch_is_named(cli, root):
    answer = cli(root, "undo", three_files(root), "--path", "c.txt", "--dry-run")

    assert answer.code != 0
    assert "did not change c.txt. It changed a.txt, b.txt, docs/c.txt." in answer.err


def test_at_a_terminal_the_latest_change_is_shown_and_nothing_goes_unconfirmed(root):
    digest = three_files(root)

    with in_a_terminal("undo", "--root", root, "--path", "b.txt") as terminal:
        terminal.sees("and Enter to undo:")
        assert "Undo: b.txt in edit (#1), in 1 file" in terminal.screen
        assert terminal.screen.index("No change was named") < terminal.screen.index("old")
        shown = terminal.screen.rpartition("sha256:")[2][:4]
        terminal.type(digest[7:19] + ENTER)
        terminal.sees("No match.")
        assert texts(root) == ["new\n"] * 3
        terminal.type(shown + ENTER)
        assert terminal.exit_code() == 0

    assert texts(root) == ["new\n", "old\n", "new\n"]


def log_of(cli, root):
    """Oldest first, each as its numbers, its kind and the first word of its title."""
    rows = [line.split() for line in cli(root, "log").out.splitlines()]
    return [(row[0], row[3], row[5]) for row in rows if row[0].startswith("#")][::-1]


@pytest.mark.parametrize("edited_after", [(), (0,), (1,), (0, 2), (0, 1, 2, 3)])
def test_each_reversal_is_called_by_what_it_does_to_the_change(cli, root, edited_after):
    write_files(root, {"a.txt": "old\n"})
    applied(root, "edit", {"a.txt": "new\n"})

    for depth in range(5):
        if depth in edited_after:
            write_files(root, {"a.txt": (root / "a.txt").read_text() + f"{depth}\n"})
        newest = log_of(cli, root)[-1][0].partition("-")[0]
        undo(cli, root, newest, "--merge")
        kind, word = ("redo", "new") if depth % 2 else ("undo", "old")
        assert (root / "a.txt").read_text().startswith(word)
        assert log_of(cli, root)[-1][1:] == (kind, "edit")

    spans = [[int(each) for each in row[0][1:].split("-")] for row in log_of(cli, root)]
    assert all(before[-1] + 1 == after[0] for before, after in pairwise(spans))
    undo(cli, root, "edit", "--redo", "--merge")
    assert (root / "a.txt").read_text().startswith("new")
    assert log_of(cli, root)[-1][1:] == ("redo", "edit")


def test_redo_brings_back_all_of_a_change_that_went_in_parts(cli, root):
    three_files(root)
    undo(cli, root, "#1", "--path", "a.txt")
    undo(cli, root, "#1")
    assert "--redo" in cli(root, "undo", "#1", "--dry-run").out

    undo(cli, root, "#1", "--redo")

    assert texts(root) == ["new\n"] * 3
    assert "is not undone" in cli(root, "undo", "#1", "--redo", "--dry-run").out
    assert "undo --redo" in cli(root, "redo").err


def test_redo_of_one_change_leaves_the_others_of_a_range_undone(cli, root):
    three_files(root)
    applied(root, "other", {"d.txt": "new\n"})
    undo(cli, root, "#1", "--and-later")

    undo(cli, root, "edit", "--redo")

    assert texts(root) == ["new\n"] * 3
    assert not (root / "d.txt").exists()


def test_a_change_goes_by_its_bare_number_or_its_name(cli, root):
    digest = three_files(root)
    for ref in ("edit", "1"):
        assert cli(root, "undo", ref, "--dry-run", "--json").json["manifestDigest"] == digest
        assert "+new" in cli(root, "diff", ref).out
        assert cli(root, "show", ref).code == 0
    assert "axiom-tui log" in cli(root, "undo", "nothing", "--dry-run").err
    assert "line:a.txt:1" in cli(root, "log", "a.txt:1").out

    second = applied(root, "edit", {"a.txt": "newer\n"}).manifest_digest
    refusal = cli(root, "undo", "edit", "--dry-run").err
    assert digest[7:19] in refusal
    assert second[7:19] in refusal


def test_a_number_that_also_begins_a_digest_is_refused(cli, root):
    three_files(root)
    for number in count():
        if sealed(root, "waits", {"z": str(number)}).manifest_digest.startswith("sha256:1"):
            break

    assert "Write '#1' in quotes" in cli(root, "undo", "1", "--dry-run").err


def test_an_undo_keeps_the_line_endings_that_the_file_has_now(cli, root):
    write_files(root, {"a.txt": "a\nold\nc\n"})
    applied(root, "edit", {"a.txt": "a\nnew\nc\n"})
    (root / "a.txt").write_bytes(b"a\r\nnew\r\nc\r\n")

    undo(cli, root, "edit", "--merge")

    assert (root / "a.txt").read_bytes() == b"a\r\nold\r\nc\r\n"
