"""A repository with approved work, and what git holds afterwards."""

import subprocess

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.review import decide
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.project import Project
from tests.support.person import PERSON, approves
from tests.support.programs import git
from tests.support.projects import sealed, write_files


def lines(**changed):
    """Twelve lines. `l3="x"` replaces the third, and None leaves one out."""
    texts = (changed.get(f"l{number}", f"line {number}") for number in range(1, 13))
    return "".join(f"{text}\n" for text in texts if text is not None)


def repository(root, files, *options):
    write_files(root, files)
    git(root, "init", "-q", "--template=", "-b", "main", *options)
    with (root / ".git/config").open("a") as config:
        config.write("[user]\nname = Ada\nemail = ada@example.invalid\n[maintenance]\nauto = no\n")
    if files:
        git(root, "add", "-A")
        git(root, "commit", "-qm", "Start")
    return root


def approved(root, name, files, **fields):
    digest = sealed(root, name, files, **fields).manifest_digest
    approves(root, digest)
    return digest


def keeps(root):
    with Project(root) as project:
        [work] = [each for each in Inbox(project.store).scan() if each.work]
        assert decide.approve(project, work, work.digest, WriteContext(PERSON)).error is None


def stored(root, name):
    """Such as `HEAD:a.txt`, or `:a.txt` for what is staged."""
    done = subprocess.run(["git", "cat-file", "blob", name], cwd=root, capture_output=True)
    return done.stdout.decode(errors="surrogateescape") if done.returncode == 0 else None


def git_hook(root, name, script):
    write_files(root, {f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (root / ".git/hooks" / name).chmod(0o755)


def commits(cli, root, *arguments):
    answer = cli(root, "commit", "--json", *arguments)
    assert (answer.code, answer.json.get("status")) == (0, "committed"), answer
    return answer.json


def standing(cli, root):
    """By number: the subjects of an entry's commits, and `uncommitted` if something is left."""
    entries = cli(root, "log", "--json").json["entries"]
    log = git(root, "log", "--format=%H %s").splitlines()
    subjects = dict(line.split(" ", 1) for line in log)
    return {
        each["seq"]: [subjects[c] for c in each["commits"]] + ["uncommitted"] * each["uncommitted"]
        for each in entries
        if each["seq"]
    }
