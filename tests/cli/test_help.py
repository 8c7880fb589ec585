"""Help, the commands that people guess, and completion."""

import os
import re
import shutil
import subprocess
import sysconfig

import pytest

from axiom_tui.cli.main import COMPLETION_VARIABLE, run
from tests.support.agent_turns import works
from tests.support.projects import applied, files_of, sealed


def listed_commands(cli, root):
    return re.findall(r"(?m)^  ([a-z]+)  ", cli(root, "--help").out)


def test_help_groups_the_commands_and_ends_with_the_agents_and_the_extras(cli, root):
    text = cli(root, "--help").out
    headings = re.findall(r"(?m)^(\w[\w ]+):$", text)
    assert headings[0] == "Start"
    assert headings[-3:] == ["For agents", "Extras", "Options"]
    assert cli(root, "help").out == text


def test_every_help_fits_80_columns_and_has_no_jargon(cli, root, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    names = listed_commands(cli, root)
    assert {"approve", "undo", "hook"} <= set(names)
    for words in [[], *([name] for name in names), ["apply"], ["skill", "promote"]]:
        text = cli(root, "help", *words).out
        assert text == cli(root, *words, "--help").out
        assert text.startswith(" ".join(["Usage: axiom-tui", *words]))
        assert max(map(len, text.splitlines())) <= 80, words
        assert not re.search(r"(?i)seal|floor|\bchain", text), words


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("aprove", "Did you mean `approve`?"),
        ("LIST", "Did you mean `list`?"),
        ("revert", "Did you mean `undo`?"),
        ("unfreeze", "Did you mean `freeze --lift`?"),
        ("help stauts", "Did you mean `status`?"),
        ("list --al", "--all"),
        ("xyzzy", "'xyzzy'. See `axiom-tui --help`."),
        ("help list more", "No such command 'more'."),
        ("show", "A number needs quotes"),
    ],
)
def test_a_mistake_gets_advice_and_runs_nothing(typed, advice, cli, root):
    answer = cli(root, *typed.split())
    assert (answer.code, answer.out) == (2, "")
    assert advice in answer.err


@pytest.fixture
def offers(root, capsys, monkeypatch):
    def ask(line, shell="bash"):
        words = f"axiom-tui --root {root} {line}".split(" ")
        monkeypatch.setenv("COMP_WORDS", " ".join(words))
        monkeypatch.setenv("COMP_CWORD", words[-1] if shell == "fish" else str(len(words) - 1))
        with monkeypatch.context() as patch:
            patch.setenv(COMPLETION_VARIABLE, f"{shell}_complete")
            assert run([]) == 0
        return [each.removeprefix("plain,") for each in capsys.readouterr().out.split("\n") if each]

    return ask


def test_completion_offers_commands_options_and_the_digests_that_fit(offers, cli, root):
    past = applied(root, "past", {"a": "1"}).manifest_digest[7:19]
    waiting = sealed(root, "waiting", {"b": "1"}).manifest_digest[7:19]
    rejected = sealed(root, "rejected", {"c": "1"}).manifest_digest[7:19]
    cli(root, "reject", rejected, "-m", "No")

    assert offers("ap") == offers("help ap") == ["approve"]
    assert offers("rol") == ["rollback"]
    assert offers("approve --d") == ["--dry-run"]
    assert offers("approve ") == offers("reject ") == offers(f"apply {waiting[:3]}") == [waiting]
    assert offers("undo ") == offers("undo pa") == ["past"]
    assert offers(f"undo {past[:5]}") == [past]
    assert offers("reopen ") == [rejected]
    assert offers("show ") == [waiting, past]
    assert offers(f"approve {waiting} --confirm ") == []
    assert offers("undo ", "zsh") == ["plain", "past", "#1 past"]


def test_completion_is_silent_and_leaves_nothing_where_there_is_no_project(offers, root):
    assert offers("approve ") == offers("approve --root /no/such/folder ") == []
    assert list(root.iterdir()) == []


def test_a_title_adds_no_offer_and_no_escape(offers, root):
    works(root, "Fix,\tthis\x1b[2J\rplain,rm\x85now", "echo hi > a")
    kind, _digest, title = offers("approve ", "zsh")
    assert kind == "plain"
    assert title.isprintable()
    assert "," not in title


@pytest.mark.processes
def test_one_line_turns_completion_on_in_bash(root):
    works(root, "$(touch stolen) `touch stolen` *", "echo hi > a")
    before = files_of(root)
    script = """
        eval "$(axiom-tui completion bash)"
        COMP_WORDS=(axiom-tui approve ""); COMP_CWORD=2; _axiom_tui_completion axiom-tui
        echo "${COMPREPLY[@]}"; complete -p axiom-tui
    """
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    command = [shutil.which("bash"), "--norc", "-c", script]
    printed = subprocess.check_output(command, cwd=root, env=os.environ | {"PATH": path}, text=True)
    assert re.fullmatch(r"[0-9a-f]{12}\ncomplete .* _axiom_tui_completion axiom-tui\n", printed)
    assert files_of(root) == before
