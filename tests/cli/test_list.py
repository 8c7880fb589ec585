"""What `list`, `show` and `status` tell a person, and the numbers of `log` as REFs."""

import re

import pytest

from tests.support.agent_turns import works
from tests.support.cli import apply, states, undo
from tests.support.projects import applied, sealed, write_files
from tests.support.screen import numbered

LINES = numbered(20)


def rows(cli, root, *options):
    """The status of each title."""
    lines = cli(root, "list", *options).out.splitlines()
    cells = [re.split(r"  +", line) for line in lines if not line.startswith(" ")]
    return {row[2]: row[1] for row in cells}


def test_list_prints_what_waits_and_all_adds_the_rest_but_not_our_own_plans(cli, root):
    write_files(root, {"a": LINES})
    applied(root, "first", {"a": LINES.replace("line-3;\n", "three\n")})
    applied(root, "second", {"a": (root / "a").read_bytes() + b"end\n"})
    undo(cli, root, "#1", "--merge")
    assert "Nothing waits" in cli(root, "list").out
    sealed(root, "fine", {"b": "1\n2\n"}, agent="codex")
    sealed(root, "secrets", {".env": "A=1\n"})

    assert rows(cli, root) == {"fine": "pass", "secrets": "fail"}
    assert re.search(r"fine +\+2 -0  now  codex\n", cli(root, "list").out)
    decided = {"first": "rolled-back", "second": "applied"}
    assert rows(cli, root, "--all") == rows(cli, root) | decided
    assert len(states(cli, root)) == 5
    assert cli(root, "list", "--json").out == cli(root, "list", "--all", "--json").out


@pytest.mark.parametrize(
    ("line", "status", "advice"),
    [("line-15;\n", "mergeable", "It merges cleanly"), ("line-3;\n", "conflicts", "Resolve")],
)
def test_a_stale_plan_gets_one_piece_of_advice(line, status, advice, cli, root):
    write_files(root, {"a": LINES})
    digest = sealed(root, "late", {"a": LINES.replace("line-3;\n", "three\n")}).manifest_digest
    write_files(root, {"a": LINES.replace(line, "mine\n")})

    assert rows(cli, root) == {"late": status}
    for text in (cli(root, "list").out, cli(root, "show", digest).out):
        assert text.count(f"a changed after this plan was made. {advice}") == 1
        assert not re.search("error|Cannot|seal", text)


def test_a_name_that_we_made_up_is_printed_as_words(cli, root):
    digest = sealed(root, "create-a-txt", {"a.txt": "1"}, intent="Create a.txt.").manifest_digest
    printed = [cli(root, "list").out, cli(root, "show", digest).out]
    printed.append(cli(root, "approve", digest, "--confirm", digest).out)
    printed += [cli(root, "list", "--all").out, cli(root, "log").out]
    for text in printed:
        assert "Create a.txt" in text
        assert "create-a-txt" not in text
    assert cli(root, "list", "--json").json["plans"][0]["title"] == "create-a-txt"


def test_what_blocks_every_plan_is_said_once(cli, root):
    sealed(root, "one", {"a": "1"})
    sealed(root, "two", {"b": "1"})
    cli(root, "freeze", "-m", "An incident")
    assert rows(cli, root) == {"one": "blocked", "two": "blocked"}
    assert cli(root, "list").out.count("An incident") == 1


def test_status_speaks_of_health_only_when_something_is_wrong(cli, busy):
    assert not re.search("(?i)chain|lock|history", cli(busy, "status").out.partition("\n")[2])
    chain = busy / ".axiom/journal/chain.jsonl"
    chain.write_bytes(b"garbage\n" + chain.read_bytes())
    assert "The history is damaged" in cli(busy, "status").out


def test_a_number_of_the_log_works_in_every_command_that_takes_a_ref(cli, root):
    digest = applied(root, "greet", {"a": "1\n"}).manifest_digest
    works(root, "Write b", "echo 2 > b")

    def comparable(ref, *words):
        answer = cli(root, words[0], ref, *words[1:])
        return answer.code, answer.out, answer.err

    for words in ["show", "diff", "check", "reject -m No", "dismiss", "reopen", "undo --dry-run"]:
        assert comparable("#1", *words.split()) == comparable(digest, *words.split()), words
    assert "ERR_NOT_FOUND" not in cli(root, "test", "#1", "--command", "true").err
    assert "$ echo 2 > b" in cli(root, "show", "#2").out
    assert cli(root, "show", "#9", "--json").refusal == (2, "ERR_NOT_FOUND")

    undo(cli, root, "#1")
    assert cli(root, "approve", "#1", "--confirm", digest).code == 0
    assert (root / "a").read_bytes() == b"1\n"
    assert apply(cli, root, digest).json["status"] == "noop"
