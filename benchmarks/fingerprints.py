"""How often a clean rebase breaks a fingerprint, and whether a changed commit ever keeps one.

Run it with `python -m benchmarks.fingerprints [--count N] REPOSITORY...`. It works in a scratch
clone. Each real commit is rebased onto an older commit, from before one to five other changes to
one of its files, so that every rebase has upstream edits in a file that the commit changes.
"""

import argparse
import os
import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from axiom_tui.store.git.commits import parent_tree, read_commit
from axiom_tui.store.git.fingerprint import fingerprint_of, fingerprint_of_commit
from axiom_tui.store.git.hunks import hunks_between
from axiom_tui.store.git.objects import Entry, Objects, PathChange, objects_of

Lines = list[bytes]
SETTINGS = ("-c", "user.name=A", "-c", "user.email=a@example.invalid", "-c", "gc.auto=0")


def git(clone: Path, *arguments: str, stdin: bytes = b"", check: bool = True) -> str | None:
    command = ["git", *SETTINGS, *arguments]
    done = subprocess.run(command, cwd=clone, input=stdin, capture_output=True, check=check)
    return None if done.returncode else done.stdout.decode().strip()


def rebased(clone: Path, commit: str, onto: str) -> str | None:
    """None if git stops at a conflict, or finds the commit empty."""
    if git(clone, "rebase", "-q", "--onto", onto, f"{commit}^", commit, check=False) is None:
        git(clone, "rebase", "--quit", check=False)
        git(clone, "reset", "-q", "--hard")
        return None
    head = git(clone, "rev-parse", "HEAD")
    return None if head == onto else head


def mutations(old: Lines, new: Lines, chance: random.Random) -> Iterator[Lines]:
    hunk = chance.choice(hunks_between(old, new))
    at = min(hunk.new_start, len(new) - 1)
    before, line, after = new[:at], new[at], new[at + 1 :]
    for other in (b" " + line, line.replace(b"\n", b" \n"), line.replace(b"\n", b"\r\n")):
        yield [*before, other, *after]
    yield [*new[:-1], new[-1].removesuffix(b"\n")]
    anywhere = chance.randrange(len(new))
    yield [*new[:anywhere], b"\n", *new[anywhere:]]

    removed, added = old[hunk.old_start : hunk.old_end], new[hunk.new_start : hunk.new_end]
    without = [*new[: hunk.new_start], *removed, *new[hunk.new_end :]]
    yield without
    # The same hunk elsewhere, first of all where the lines around it are the same too.
    places = [at for at in range(len(without)) if without[at : at + len(removed)] == removed]
    chance.shuffle(places)

    def around(at: int) -> Lines:
        return without[at - 1 : at] + without[at + len(removed) :][:1]

    places.sort(key=lambda at: around(at) != around(hunk.new_start))
    for place in places[:4]:
        yield [*without[:place], *added, *without[place + len(removed) :]]


def variants(
    clone: Path, objects: Objects, change: PathChange, chance: random.Random
) -> Iterator[PathChange]:
    assert change.old and change.new
    yield change._replace(new=change.new._replace(mode=change.new.mode ^ 0o111))
    yield change._replace(new=change.new._replace(mode=0o120000))
    yield change._replace(path=change.path + b"x")
    old, new = (objects.blob(each.id, 1 << 30).content or b"" for each in (change.old, change.new))
    if new and old != new:
        changed = map(b"".join, mutations(old.splitlines(True), new.splitlines(True), chance))
        for content in sorted(set(changed) - {new}):
            blob = git(clone, "hash-object", "-w", "--stdin", stdin=content)
            yield change._replace(new=Entry(change.new.mode, str(blob)))


def measure(clone: Path, count: int) -> Counter[str]:
    chance = random.Random(0)
    commits = str(git(clone, "rev-list", "--min-parents=1", "--max-parents=1", "HEAD")).split()
    chance.shuffle(commits)
    totals: Counter[str] = Counter()
    with objects_of(clone) as objects:
        for name in commits:
            commit = read_commit(objects, name)
            changes = objects.changes(parent_tree(objects, commit), commit.tree)
            edits = [each for each in changes if each.old and each.new and each.new.is_file]
            if not edits:
                continue
            edit = chance.choice(edits)
            path = f":(literal){os.fsdecode(edit.path)}"
            older = str(git(clone, "rev-list", "-6", f"{name}^", "--", path)).split()[1:]
            if not older or not (moved := rebased(clone, name, chance.choice(older))):
                continue
            fingerprint = fingerprint_of(objects, changes)
            totals["clean rebases"] += 1
            if fingerprint_of_commit(clone, moved) != fingerprint:
                # Both sides made some of the same edits, or git followed a rename.
                is_other = line_counts(clone, name) != line_counts(clone, moved)
                totals["became another change" if is_other else "broken"] += 1
            for variant in variants(clone, objects, edit, chance):
                mutated = [variant if each is edit else each for each in changes]
                totals["mutations"] += 1
                totals["slipped through"] += fingerprint_of(objects, mutated) == fingerprint
            if totals["clean rebases"] == count:
                break
    return totals


def line_counts(clone: Path, commit: str) -> str | None:
    return git(clone, "diff-tree", "-r", "-M", "--minimal", "--numstat", f"{commit}^", commit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="clean rebases for each repository")
    parser.add_argument("repositories", nargs="+", type=Path)
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for repository in options.repositories:
        with TemporaryDirectory() as scratch:
            git(Path(scratch), "clone", "-q", "--shared", str(repository.absolute()), ".")
            found = measure(Path(scratch), options.count)
        print(repository, dict(found), flush=True)
        totals.update(found)
    print("all", dict(totals))


if __name__ == "__main__":
    main()
