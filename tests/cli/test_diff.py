"""`diff` prints what `git apply` takes, in both directions."""

import os
import random
import shutil
import subprocess

import pygit2
import pytest

from tests.support.agent_turns import entry, recording, shell_call, works
from tests.support.cli import COMMAND, apply, roll_back, undo
from tests.support.projects import sealed, write_files
from tests.support.terminal import in_a_terminal

NAMES = [
    "a",
    "b c",
    "d/e",
    "d",
    'q"\\',
    "tab\tand\nline",
    "é ü",
    "end ",
    "-x",
    "raw\udcff",
    "a b/c",
]
LINES = [b"one\n", b"two\r\n", b"\n", b"-- x\n", b"++ y\n", b"\\ z\n", b"\xe9\n", b"a\rb\n", b"end"]
TEXT = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def repo(root):
    pygit2.init_repository(root)
    return root


def tree_of(root):
    """All that git keeps of each file."""
    found = {}
    for path in root.rglob("*"):
        name = path.relative_to(root)
        if name.parts[0] in (".git", ".axiom"):
            continue
        if path.is_symlink():
            found[str(name)] = "link", os.readlink(path)
        elif path.is_file():
            found[str(name)] = bool(path.stat().st_mode & 0o100), path.read_bytes()
    return found


def become(root, tree):
    for path in root.iterdir():
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path.name not in (".git", ".axiom"):
            shutil.rmtree(path)
    for name, (kind, content) in tree.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if kind == "link":
            path.symlink_to(content)
        else:
            path.write_bytes(content)
            path.chmod(0o755 if kind else 0o644)


def assert_leads(patch, before, after, scratch):
    copy = scratch / "copy"
    copy.mkdir(exist_ok=True)
    become(copy, before)
    pygit2.init_repository(copy)
    for options, wanted in (([], after), (["-R"], before)):
        command = ["git", "apply", "--whitespace=nowarn", *options]
        done = subprocess.run(command, input=patch, cwd=copy, capture_output=True)
        assert done.returncode == 0, (done.stderr, patch)
        assert tree_of(copy) == wanted, patch


def random_file(chance, earlier):
    kind = chance.choice(["text", "text", "edit", "edit", "chmod", "binary", "empty", "link"])
    is_executable = chance.random() < 0.3
    if kind == "link":
        return "link", chance.choice(["a", "no where", "../é"])
    if kind in ("edit", "chmod") and earlier and earlier[0] != "link":
        lines = earlier[1].splitlines(keepends=True)
        if kind == "edit":
            start = chance.randint(0, len(lines))
            lines[start : start + 1] = chance.choices(LINES, k=chance.randint(0, 2))
        return is_executable, b"".join(lines)
    if kind == "binary":
        return is_executable, b"\0" + chance.randbytes(chance.randint(0, 300))
    return is_executable, b"".join(chance.choices(LINES, k=0 if kind == "empty" else 25))


def random_tree(chance, earlier):
    names = chance.sample(NAMES, 8)
    if "d/e" in names and "d" in names:
        names.remove(chance.choice(["d", "d/e"]))
    return {name: random_file(chance, earlier.get(name)) for name in names}


@pytest.mark.parametrize("seed", range(3))
def test_git_applies_and_reverses_random_writes(cli, repo, tmp_path, seed):
    chance, trees = random.Random(seed), []
    trees.append(random_tree(chance, {}))
    become(repo, trees[0])
    with recording(repo) as recorder:
        for turn in range(1, 5):
            recorder.begin_turn(f"Turn {turn}")
            trees.append(random_tree(chance, trees[-1]))
            with shell_call(recorder, "generate"):
                become(repo, trees[-1])
            recorder.end_turn()

    spans = {"#1": (0, 1), "turn:2": (1, 2), "#2..#4": (1, 4), "#4": (3, 4), "session:run": (0, 4)}
    spans[entry(cli, repo)["manifestDigest"]] = 0, 4
    for ref, (first, last) in spans.items():
        patch = cli(repo, "diff", ref, "--json").json["patch"].encode()
        assert_leads(patch, trees[first], trees[last], tmp_path)
    piped = subprocess.check_output([*COMMAND, "--root", repo, "diff", "#1..#3"])
    assert b"\xe9\n" in piped
    assert_leads(piped, trees[0], trees[3], tmp_path)


def test_a_plan_gives_one_patch_before_and_after_its_apply(cli, repo, tmp_path):
    write_files(repo, {"a.txt": TEXT, "old.txt": TEXT + "moves\n"})
    before = tree_of(repo)
    files = {"a.txt": TEXT.replace("line 7", "seven"), "old.txt": None, "new.txt": TEXT + "moves\n"}
    digest = sealed(repo, "edit", files).manifest_digest
    patch = cli(repo, "diff", digest).out
    apply(cli, repo, digest)
    after = tree_of(repo)

    assert_leads(patch.encode(), before, after, tmp_path)
    assert cli(repo, "diff", digest).out == cli(repo, "diff", "#1").out == patch
    roll_back(cli, repo, digest)
    assert_leads(cli(repo, "diff", "#2").out.encode(), after, before, tmp_path)
    assert cli(repo, "diff", "#1..#2") == (
        0,
        "",
        "axiom-tui: #1..#2 changes no file, or has been taken back.\n",
    )
    assert "runs backwards" in cli(repo, "diff", "#2..#1").err
    assert "is no range" in cli(repo, "diff", "#1..").err


def test_a_range_has_a_write_that_was_overwritten_later(cli, repo):
    write_files(repo, {"a.txt": "one\n"})
    works(repo, "Count", "echo two > a.txt", "echo three > a.txt")
    undo(cli, repo, "#1", "--force")
    assert cli(repo, "diff", "#1..#2").out.endswith("-one\n+three\n")


def test_a_hand_edit_between_turns_is_not_in_the_patch(cli, repo, tmp_path):
    write_files(repo, {"a.txt": TEXT})
    works(repo, "First", "echo last >> a.txt")
    write_files(repo, {"a.txt": TEXT.replace("line 10", "mine") + "last\n"})
    works(repo, "Second", "echo very last >> a.txt")

    only_mine = {"a.txt": (False, TEXT.replace("line 10", "mine").encode())}
    assert_leads(
        cli(repo, "diff", "session:run-1").out.encode(), only_mine, tree_of(repo), tmp_path
    )


def test_what_no_patch_holds_is_named_on_stderr(cli, repo):
    write_files(repo, {".gitignore": ".env\n*.log\n", ".env": "KEY=1\n", "private": "p\n"})
    works(repo, "Work", "echo KEY=2 > .env; echo x > run.log; chmod 600 private; echo b > b")
    answer = cli(repo, "diff", "turn:1")

    assert answer.out.count("diff --git") == 1
    assert "Left out: .env is ignored by git, and may hold secrets." in answer.err
    assert "Left out: run.log is ignored by git." in answer.err
    assert "Left out: private changes only in permissions" in answer.err


def test_no_control_character_reaches_a_terminal(repo):
    works(repo, "Work", r"printf '\033]0;title\007\rover\n' > a.txt")
    with in_a_terminal("diff", "turn:1", "--root", repo) as terminal:
        assert terminal.exit_code() == 0
    assert b"\x1b]" not in terminal.output
    assert "+‹ESC›]0;title‹BEL›‹CR›over" in terminal.screen


def test_a_project_in_a_subfolder_gives_a_patch_that_applies_there(repo, cli):
    project = repo / "shop"
    write_files(project, {"a.txt": TEXT})
    works(project, "Shorten it", "sed -i 1d a.txt")
    patch = cli(project, "diff", "turn:1").out
    subprocess.run(["git", "apply", "-R"], input=patch, cwd=project, text=True, check=True)
    assert (project / "a.txt").read_text() == TEXT


def test_a_binary_patch_applies_in_a_repository_that_hashes_with_sha256(root, cli):
    subprocess.run(["git", "init", "-q", "--object-format=sha256"], cwd=root, check=True)
    write_files(root, {"a.bin": b"\0old"})
    works(root, "Redo it", r"printf '\0new' > a.bin; printf '\0' > b.bin")
    patch = cli(root, "diff", "turn:1").out
    subprocess.run(["git", "apply", "-R"], input=patch, cwd=root, text=True, check=True)
    assert (root / "a.bin").read_bytes() == b"\0old"
    assert not (root / "b.bin").exists()
