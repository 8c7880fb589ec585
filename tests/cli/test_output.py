"""What is printed is true, and cannot steer the terminal."""

import json
import re
import subprocess

import pytest

from axiom_tui.model.digests import digest_of
from tests.support.axiom_server import bundle_file
from tests.support.cli import apply
from tests.support.projects import plan_document, sealed, write_files

HOSTILE = "\x1b]0;T\x07\x1b[2J\x9b8m\r\x08\x7f\u202e\u200b\u2028"
RAW = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\u200b\u2028]")
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01"


def show(cli, root, old, new, path="file", **fields):
    if old is not None:
        write_files(root, {path: old})
    answer = cli(root, "show", sealed(root, "edit", {path: new}, **fields).manifest_digest)
    assert answer.code == 0
    assert RAW.findall(answer.out) == []
    return answer.out


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "rm -r data #\recho ok\n", ["+rm -r data #‹CR›echo ok", "signal"]),
        ("", "rm -r data #\b\becho ok\n", ["+rm -r data #‹BS›‹BS›echo ok", "signal"]),
        ("", "\x1b]0;T\x07\x1b[2J\n", ["+‹ESC›]0;T‹BEL›‹ESC›[2J"]),
        ("admin\n", "ad\u200bmin\n", ["-admin", "+ad‹U+200B›min", "signal hidden-character"]),
        ("", "# \u202e\n", ["+# ‹U+202E›", "signal hidden-character  file:1"]),
        ("a\n", "a\r\n", ["-a\n", "+a‹CRLF›\n"]),
        ("a\r\nb\r\n", "a\r\nc\r\n", [" a\n", "-b\n", "+c\n"]),
        ("a", "a\n", ["-a‹no newline›\n", "+a\n"]),
        ("\tx\n", "    x\n", ["-⇥   x", "+    x"]),
        ("x\n", "x  \n", ["+x··"]),
        ("k=1".encode("utf-16"), "k=2".encode("utf-16"), ["UTF-16", "-k=1", "+k=2"]),
        (b"caf\xe9\n", b"caf\xe8\n", ["-caf‹0xE9›", "+caf‹0xE8›"]),
        (None, PNG, [f"binary, {len(PNG)} bytes, {digest_of(PNG)}"]),
        ("-- note\n", "++i;\n", ["--- note", "+++i;"]),
        ("", "ok" + " " * 4000 + "; run()\n", ["+ok‹4000 spaces›; run()", "signal long-gap"]),
        ("", "名前 = '値'\n", ["+名前 = '値'"]),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_show_hides_no_changed_byte(cli, root, old, new, expected):
    out = show(cli, root, old, new)

    assert [part for part in expected if part not in out] == []


def test_a_change_of_mode_alone_is_shown(cli, root):
    write_files(root, {"file": "same\n"})
    (root / "file").chmod(0o755)

    assert "mode 0755 → 0644" in show(cli, root, None, "same\n")


def test_brackets_are_not_markup(cli, root):
    out = show(cli, root, None, "x\n", path="app/[slug]/page.tsx", intent="[b +")

    assert "A app/[slug]/page.tsx" in out
    assert "│ [b +\n" in out


def test_a_reversing_character_in_a_path_is_spelled_out_and_signalled(cli, root):
    out = show(cli, root, None, "x\n", path="a\u202etxt.sh")

    assert "signal hidden-character  a‹U+202E›txt.sh" in out


def test_an_intent_cannot_pass_for_our_own_lines(cli, root):
    out = show(cli, root, None, "x\n", intent="Fine.\nChecks: fail\x1b[8m")

    assert "\n│ Checks: fail‹ESC›[8m\n" in out


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_no_command_prints_a_control_character_raw(cli, tmp_path, options):
    root, path = tmp_path / f"project{HOSTILE}", "a\x9b\u202e.txt"
    write_files(root, {path: HOSTILE})
    check = {"id": HOSTILE, "predicate": "no.such", "params": {}}
    good = sealed(root, "good", {path: HOSTILE * 2}, intent=HOSTILE).manifest_digest
    bad = sealed(root, "bad", {path: "x"}, checks=[check]).manifest_digest
    bundle_file(root, "sha256:" + "a" * 64).write_text(json.dumps({HOSTILE: 1}))
    write_files(root, {".axiom/lock": json.dumps({"pid": HOSTILE, "hostname": HOSTILE})})
    answers = [cli(root, "status", *options)]
    (root / ".axiom/lock").unlink()
    plan = json.dumps(plan_document(root, "keys", {"b": "1"}) | {HOSTILE: 1}).encode()
    answers.append(cli(root, "compile", "-", *options, stdin=plan))
    commands = [
        *(["show", ref] for ref in (good, bad, "aaaa", HOSTILE)),
        ["check", bad],
        ["check", good, "--profile", HOSTILE],
        ["apply", bad, "--confirm", bad],
        ["reject", bad, "-m", HOSTILE + "\udcff"],
        ["show", bad],
        ["apply", good, "--dry-run"],
        ["apply", good, "--confirm", good, "-m", HOSTILE],
        ["rollback", good, "--dry-run"],
        ["compile", HOSTILE],
        [f"--{HOSTILE}"],
        *([command] for command in ("list", "log", "verify", HOSTILE)),
    ]

    answers += [cli(root, *command, *options) for command in commands]

    printed = "".join(answer.out + answer.err for answer in answers)
    assert RAW.findall(printed) == []
    assert "ERR_INTERNAL" not in printed
    assert apply(cli, root, good).json["status"] == "noop"


def test_list_show_and_check_give_one_verdict(cli, root):
    write_files(root, {"a.txt": "a file"})
    digest = sealed(root, "under-a-file", {"a.txt/x": "1"}).manifest_digest
    verdicts = {
        cli(root, "list", "--json").json["plans"][0]["verdict"],
        cli(root, "show", digest, "--json").json["report"]["verdict"],
        cli(root, "check", digest, "--json").json["verdict"],
    }
    assert verdicts == {"error"}
    assert "  error  under-a-file" in cli(root, "list").out


def test_compile_warns_of_a_create_over_a_file_and_keeps_the_bundle_out_of_git(cli, root):
    subprocess.run(["git", "init", "-q", root], check=True)
    document = plan_document(root, "new", {"a": "1"})
    write_files(root, {"a": "there first", ".axiom/axiom.json": "{}"})

    answer = cli(root, "compile", "-", stdin=json.dumps(document).encode())

    assert "cannot be approved: The plan creates a, which exists" in answer.out
    untracked = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=root)
    assert untracked.split() == [b".axiom/axiom.json", b"a"]
