"""`undo` from a shell: it merges by itself, and takes single files."""

from tests.support.cli import undo
from tests.support.projects import applied, write_files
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
    assert "partly taken back" in cli(root, "log").out
    assert "rolled back already" in cli(root, "undo", digest, "--path", "a.txt", "--dry-run").out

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
        assert "old" in terminal.screen
        shown = terminal.screen.rpartition("sha256:")[2][:4]
        terminal.type(digest[7:19] + ENTER)
        terminal.sees("No match.")
        assert texts(root) == ["new\n"] * 3
        terminal.type(shown + ENTER)
        assert terminal.exit_code() == 0

    assert texts(root) == ["new\n", "old\n", "new\n"]
