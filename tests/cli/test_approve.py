"""`approve` at a terminal."""

import shlex

import pytest

from tests.support.agent_turns import entry, works
from tests.support.cli import in_a_process, states
from tests.support.projects import sealed, write_files
from tests.support.reviewer import configure
from tests.support.screen import numbered
from tests.support.terminal import ENTER, in_a_terminal
from tests.support.workspaces import committed

at_a_terminal = pytest.mark.processes

QUESTION = "characters and Enter to"
CTRL_C, CTRL_D = "\x03", "\x04"


@pytest.fixture
def digits(root):
    write_files(root, {"a.txt": "old\n"})
    return sealed(root, "renew", {"a.txt": "new\n"}).manifest_digest.removeprefix("sha256:")


def test_without_a_terminal_it_needs_a_ref_and_the_whole_digest(cli, root, digits):
    typed = f"{digits}\n".encode()
    assert cli(root, "approve", "--json").refusal == (2, "ERR_USAGE")
    assert cli(root, "approve", digits, stdin=typed).code == 1
    assert cli(root, "approve", digits, "--confirm", digits[:8]).code == 1
    assert (root / "a.txt").read_bytes() == b"old\n"
    assert cli(root, "approve", digits, "--confirm", digits).code == 0
    assert (root / "a.txt").read_bytes() == b"new\n"


@at_a_terminal
def test_it_shows_the_diff_and_takes_only_the_digest_typed_after_that(cli, root, digits):
    configure("confirm_chars = 6")
    with in_a_terminal("approve", "--root", root) as terminal:
        terminal.type(digits[:6] + ENTER + digits[:6])
        terminal.sees(f"first 6 {QUESTION} approve")
        for part in ("-old", "+new", "Checks: pass", digits):
            assert part in terminal.screen
        for tries, wrong in enumerate(["y", digits[:5], digits[1:7]], start=2):
            terminal.type(wrong + ENTER)
            terminal.until(lambda tries=tries: terminal.screen.count(QUESTION) == tries)
        assert (root / "a.txt").read_bytes() == b"old\n"
        terminal.type(digits[:6] + ENTER)
        assert terminal.exit_code() == 0
    assert (root / "a.txt").read_bytes() == b"new\n"
    assert cli(root, "show", digits, "--json").json["decisions"][0]["via"] == "cli"


@at_a_terminal
@pytest.mark.parametrize(("keys", "code"), [(ENTER, 1), ("{}" + CTRL_D * 2, 1), (CTRL_C, 130)])
def test_no_answer_means_no(keys, code, cli, root, digits):
    with in_a_terminal("approve", digits[:4], "--root", root) as terminal:
        terminal.sees(QUESTION)
        terminal.type(keys.format(digits[:4]))
        assert terminal.exit_code() == code
    assert states(cli, root) == {"renew": "pending"}


@at_a_terminal
def test_apply_never_asks(root, digits):
    with in_a_terminal("apply", digits, "--root", root) as terminal:
        assert terminal.exit_code() == 1
    assert b"--confirm" in terminal.output


@at_a_terminal
def test_it_lands_only_on_the_files_that_were_shown(cli, root, digits):
    with in_a_terminal("approve", digits, "--root", root) as terminal:
        terminal.sees(QUESTION)
        (root / "a.txt").chmod(0o755)
        for words in ("show", f"apply --confirm {digits}", "show"):  # which binds `apply` anew
            cli(root, *words.split(), digits)
        terminal.type(digits[:4] + ENTER)
        assert terminal.exit_code() == 1
    assert (root / "a.txt").read_bytes() == b"old\n"


@at_a_terminal
@pytest.mark.parametrize("works", [True, False], ids=["working", "broken"])
def test_a_long_diff_goes_to_the_pager_or_else_is_printed(works, root, tmp_path, monkeypatch):
    paged = tmp_path / "paged"
    monkeypatch.setenv("PAGER", f"cat > {shlex.quote(str(paged))}" if works else "no-such-pager")
    sealed(root, "long", {"a.txt": numbered(100), "run.py": "x = '\u202e'\n"})
    with in_a_terminal("approve", "--root", root) as terminal:
        terminal.sees(QUESTION)
        assert "signal" in terminal.screen
        assert (b"+line-50;" in terminal.output) != works
    assert not works or "+line-50;" in paged.read_text()


@at_a_terminal
def test_a_failing_plan_is_refused_with_its_findings(root):
    sealed(root, "secrets", {".env": "A=1\n"})
    with in_a_terminal("approve", "--root", root) as terminal:
        assert terminal.exit_code() == 1
    assert "Checks: fail" in terminal.screen
    assert QUESTION not in terminal.screen


@at_a_terminal
def test_of_several_it_keeps_the_work_that_is_chosen_and_no_later_write(cli, root, digits):
    works(root, "Write b", "echo 1 > b")
    shown = entry(cli, root)["manifestDigest"][7:]
    with in_a_terminal("approve", "--root", root) as terminal:
        terminal.sees("Which do you want to read?")
        assert f"1. {shown[:12]}" in terminal.screen
        terminal.type("1" + ENTER)
        terminal.sees(f"{QUESTION} keep it")
        works(root, "Write c", "echo 1 > c")
        terminal.type(shown[:4] + ENTER)
        assert terminal.exit_code() == 0
    assert entry(cli, root)["paths"] == ["c"]
    assert states(cli, root)["renew"] == "pending"


@at_a_terminal
def test_it_approves_the_plan_of_a_workspace(cli, root):
    committed(root, {"a.txt": "old\n"})
    assert in_a_process("run", "--", "sh", "-c", "echo new > a.txt", cwd=root).code == 0
    digest = cli(root, "list", "--json").json["plans"][0]["manifestDigest"]
    with in_a_terminal("approve", "--root", root) as terminal:
        terminal.sees(QUESTION)
        assert "+new" in terminal.screen
        terminal.type(digest[7:11] + ENTER)
        assert terminal.exit_code() == 0
    assert (root / "a.txt").read_bytes() == b"new\n"


@at_a_terminal
def test_a_stale_plan_is_merged_and_then_confirmed_by_its_new_digest(cli, root):
    lines = numbered(9)
    write_files(root, {"a": lines})
    sealed(root, "late", {"a": "first\n" + lines})
    write_files(root, {"a": lines + "mine\n"})
    with in_a_terminal("approve", "--root", root) as terminal:
        terminal.sees("Merge it")
        terminal.type("y" + ENTER)
        terminal.sees(QUESTION)
        assert (root / "a").read_bytes() == f"{lines}mine\n".encode()
        terminal.type(cli(root, "list").out[:4] + ENTER)
        assert terminal.exit_code() == 0
    assert (root / "a").read_bytes() == f"first\n{lines}mine\n".encode()
