"""A fingerprint survives a clean rebase, and no changed byte."""

import random
import subprocess
from itertools import product

import pytest

from axiom_tui.model.errors import AxiomError
from axiom_tui.store.git.fingerprint import (
    fingerprint_between,
    fingerprint_of,
    fingerprint_of_commit,
)
from axiom_tui.store.git.objects import objects_of
from tests.support.programs import git
from tests.support.projects import write_files

pytestmark = pytest.mark.processes

FILE, EXECUTABLE, LINK, SUBMODULE = b"100644", b"100755", b"120000", b"160000"


@pytest.fixture
def repo(root):
    git(root, "init", "-q", "-b", "main")
    return root


def import_commits(repo, *commits):
    """Each is a branch, its parent's branch, and the whole tree as {path: content or (mode, …)}."""
    stream = []
    for branch, parent, files in commits:
        stream.append(
            f"commit refs/heads/{branch}\ncommitter A <a@b> 1 +0000\ndata 1\nm\n".encode()
        )
        stream.append(f"from refs/heads/{parent}\ndeleteall\n".encode() if parent else b"")
        for path, entry in files.items():
            mode, content = entry if isinstance(entry, tuple) else (FILE, entry)
            if mode == SUBMODULE:
                stream.append(b"M %b %b %b\n" % (mode, content, path.encode()))
            else:
                header = b"M %b inline %b\ndata %d\n" % (mode, path.encode(), len(content))
                stream.append(header + content + b"\n")
    command = ["git", "fast-import", "--quiet", "--force"]
    subprocess.run(command, cwd=repo, input=b"".join(stream), check=True)


def fingerprints(repo, base, results):
    commits = [(f"r{number}", "base", files) for number, files in enumerate(results)]
    import_commits(repo, ("base", None, base), *commits)
    with objects_of(repo) as objects:
        old = objects.tree_of("base")
        trees = [objects.tree_of(branch) for branch, _, _ in commits]
        return [fingerprint_of(objects, objects.changes(old, tree)) for tree in trees]


def survives(repo, base, ours, upstream):
    """None if `git rebase` stops at a conflict, or drops the commit as empty."""
    import_commits(repo, ("base", None, base), ("ours", "base", ours), ("up", "base", upstream))
    git(repo, "checkout", "-qf", "--detach", "ours")
    try:
        git(repo, "rebase", "-q", "up")
    except subprocess.CalledProcessError:
        git(repo, "rebase", "--abort")
        return None
    if len(set(git(repo, "rev-parse", "HEAD", "up").split())) == 1:
        return None
    return fingerprint_of_commit(repo, "HEAD") == fingerprint_of_commit(repo, "ours")


def function(name):
    """Its first and last lines are every function's, so a hunk that adds it can slide."""
    lines = ["@test", f"def {name}():", f"  a = {name}", f"  b = {name}", "  return a", ""]
    return [f"{line}\n".encode() for line in lines]


def edited(lines, chance, who):
    lines = list(lines)
    for number in range(chance.randint(1, 3)):
        name = f"{who}{number}"
        start = chance.choice([at for at, line in enumerate(lines) if line == b"@test\n"])
        at = start + chance.randint(1, 4)
        match chance.randrange(5):
            case 0:
                lines[start:start] = function(name)
            case 1:
                del lines[start : lines.index(b"\n", start) + 1]
            case 2:
                lines[at : at + 1] = [f"  changed by {name}\n".encode()]
            case 3:
                lines.insert(at, f"  added by {name}\n".encode())
            case 4:
                del lines[start + 2]
    return lines


def test_it_survives_random_clean_rebases_and_no_random_change_after_them(repo):
    chance = random.Random(1)
    base = [line for number in range(9) for line in function(f"f{number}")]
    clean = 0
    for _ in range(40):
        ours, upstream = edited(base, chance, "ours"), edited(base, chance, "upstream")
        result = survives(repo, *({"f": b"".join(each)} for each in (base, ours, upstream)))
        if result is None or len(ours) - len(base) != lines_gained(repo):
            continue  # a conflict, or both sides deleted the same lines
        assert result, (ours, upstream)
        clean += 1
        approved = fingerprint_of_commit(repo, "ours")
        rebased = (repo / "f").read_bytes()
        others = [{"f": each} for each in mutations(rebased, chance) if each != rebased]
        assert approved not in fingerprints(repo, {"f": b"".join(upstream)}, others)
    assert clean >= 20


def lines_gained(repo):
    added, removed, _ = git(repo, "diff", "--numstat", "up", "HEAD").split()
    return int(added) - int(removed)


def mutations(content, chance):
    for _ in range(3):
        at = chance.randrange(len(content))
        yield content[:at] + chance.choice([b" ", b"\t", b"\r", b"\n", b"\0"]) + content[at:]
        yield content[:at] + content[at + 1 :]
        lines = content.splitlines(keepends=True)
        moved = lines.pop(chance.randrange(len(lines)))
        lines.insert(chance.randrange(len(lines)), moved)
        yield b"".join(lines)


@pytest.mark.parametrize("old", [b"", b"a\n" * 6, b"a\nb\n" * 4, b"a\na\nb\na\na\nb\na\na"])
def test_no_two_results_share_a_fingerprint_however_much_the_lines_repeat(repo, old):
    texts = [b"".join(each) for size in range(9) for each in product([b"a\n", b"b\n"], repeat=size)]
    texts += [text[:-1] for text in texts[1:64]]
    found = fingerprints(repo, {"f": old}, [{"f": text} for text in texts])
    assert len(set(found)) == len(texts)


def test_the_same_hunk_has_another_fingerprint_at_each_place_with_the_same_context(repo):
    block = b"{\nx\nx\nx\nx\n}\n"
    results = [
        {"f": block * at + b"{\nx\nx\nnew\nx\nx\n}\n" + block * (9 - at)} for at in range(10)
    ]
    assert len(set(fingerprints(repo, {"f": block * 10}, results))) == 10


BASE = {
    "text": b"one\ntwo\nthree\nfour\nfive\n",
    "binary": b"\0a",
    "link": (LINK, b"text"),
    "module": (SUBMODULE, b"1" * 40),
    "gone": b"gone\n",
    "old-name": b"a\nb\nc\nd\ne\nf\n",
}
RESULT = {
    "text": b"one\n2\nthree\nfour\nfive\n",
    "binary": b"\0b",
    "link": (LINK, b"binary"),
    "module": (SUBMODULE, b"2" * 40),
    "folder/new": (EXECUTABLE, b"new\n"),
    "new-name": b"A\nb\nc\nd\ne\nf\n",
}


def test_every_kind_of_difference_counts(repo):
    others = [
        {},
        {"text": b"one\n2 \nthree\nfour\nfive\n"},
        {"text": b"one\n2\r\nthree\nfour\nfive\n"},
        {"text": b"one\n2\nthree\nfour\nfive"},
        {"text": b"one\n2\nthree\nfour\n5\n"},
        {"text": b"one\nthree\nfour\n2\nfive\n"},
        {"text": BASE["text"]},
        {"text": (EXECUTABLE, RESULT["text"])},
        {"text": (LINK, RESULT["text"])},
        {"binary": b"\0c"},
        {"link": (LINK, b"binary ")},
        {"link": b"binary"},
        {"module": (SUBMODULE, b"3" * 40)},
        {"module": b"2" * 40},
        {"folder/new": b"new\n"},
        {"folder/new": None, "folder/New": (EXECUTABLE, b"new\n")},
        {"new-name": None, "other-name": RESULT["new-name"]},
        {"new-name": (EXECUTABLE, RESULT["new-name"])},
        {"old-name": BASE["old-name"]},
        {"gone": BASE["gone"]},
        {"gone/now-a-folder": b"gone\n"},
        {"empty": b""},
    ]
    results = [{k: v for k, v in (RESULT | each).items() if v is not None} for each in others]
    assert len(set(fingerprints(repo, BASE, results))) == len(others)


def test_it_survives_upstream_edits_to_a_renamed_file_and_to_a_mode(repo):
    upstream = BASE | {
        "old-name": b"a\nb\nc\nd\ne\nF\n",
        "text": (EXECUTABLE, b"zero\none\ntwo\nthree\n4\nfive\n"),
    }
    assert survives(repo, BASE, RESULT, upstream)


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_version_1_stays_what_commits_hold(root, hashing):
    git(root, "init", "-q", f"--object-format={hashing}")
    lines = [line for number in range(6) for line in function(f"f{number}")]
    reordered = [*lines[6:12], *lines[:6], *lines[12:22], b"  return b\n", *lines[23:], b"end"]
    base = BASE | {"module": b"", "code": b"".join(lines)}
    result = RESULT | {"module": (EXECUTABLE, b""), "code": b"".join(reordered)}
    assert fingerprints(root, base, [result]) == [
        "v1:e98fef0550b05dea785aa12872af1b88a77226404bd6d4d0cfdb6620d1981eb2"
    ]


def test_no_setting_attribute_or_replace_ref_has_a_say(repo):
    expected, _ = fingerprints(repo, BASE, [RESULT, BASE])
    write_files(
        repo,
        {
            ".git/info/attributes": "* -diff diff=x text eol=crlf",
            ".gitmodules": '[submodule "module"]\npath = module\nignore = all\n',
            "folder/kept": "",
        },
    )
    settings = {
        "diff.x.textconv": "true",
        "diff.algorithm": "histogram",
        "diff.relative": "true",
        "diff.ignoreSubmodules": "all",
        "core.fileMode": "false",
        "core.useReplaceRefs": "true",
    }
    for name, value in settings.items():
        git(repo, "config", name, value)
    git(repo, "replace", "r0:text", "base:text")
    git(repo, "replace", "r0", "r1")
    assert fingerprint_of_commit(repo / "folder", "r0") == expected
    assert fingerprint_between(repo / "folder", "base", "r0") == expected


def test_the_last_byte_of_a_file_too_large_to_compare_by_lines_counts(repo):
    large = b"x" * (9 << 20)
    assert len(set(fingerprints(repo, {"f": b""}, [{"f": large + b"a"}, {"f": large + b"b"}]))) == 2


def test_a_tree_that_holds_a_name_twice_is_refused(repo):
    fingerprints(repo, BASE, [])
    rows = [f"100644 blob {git(repo, 'rev-parse', f'base:{p}')}\tf\n" for p in ("text", "gone")]
    made = subprocess.check_output(["git", "mktree"], cwd=repo, input="".join(rows), text=True)
    with pytest.raises(AxiomError, match="malformed"):
        fingerprint_between(repo, None, made.strip())
