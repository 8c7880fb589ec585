"""Real repositories, and copies of them."""

import json

from axiom_tui.worktree.copy import copy_tree
from axiom_tui.worktree.repository import copy_repository
from tests.support.programs import git
from tests.support.projects import write_files


def commit(folder, message, files=None):
    write_files(folder, files or {"src/a": message})
    git(folder, "add", "--all")
    git(folder, "commit", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def start(folder, *options):
    folder.mkdir(exist_ok=True)
    git(folder, "init", "-b", "main", "--template=", *options)
    commit(folder, "Start", {"src/a": "a\n", "docs/b": "b\n"})
    return folder


def stash(folder, message):
    write_files(folder, {"src/a": message})
    git(folder, "stash", "push", "-m", message)


def mirror(source, copy, borrows_objects=False):
    """Returns the state of the outermost repository, as it comes back from storage."""
    folders = {"", *copy_tree(source, copy, True, lambda _: None)}
    states = {
        each: copy_repository(source / each, copy / each, borrows_objects) for each in folders
    }
    return json.loads(json.dumps(states[""]))


def subjects(folder, *arguments):
    return git(folder, "log", "--format=%s", *arguments).splitlines()
