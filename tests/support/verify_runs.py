"""Repositories, and commands that can be held and watched."""

import time

from tests.support.programs import git, has_ended

# It starts a child and a daemon that leaves the session, notes all three pids, and never ends.
SPAWNS = (
    "sleep 600 & echo $! >> {0}; (setsid sleep 600 & echo $! >> {0}); echo $$ >> {0}; "
    "echo spawned; sleep 600"
)


def commit_all(root):
    if not (root / ".git").exists():
        git(root, "init")
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "-m", "Work")


def verify(cli, root, digest, command, *options):
    return cli(root, "test", digest, "--command", command, "--json", *options)


def await_their_end(pid_file):
    pids = [int(word) for word in pid_file.read_text().split()]
    assert len(pids) == 3
    deadline = time.monotonic() + 10
    while not all(map(has_ended, pids)):
        assert time.monotonic() < deadline, "A process outlived its run."
        time.sleep(0.01)
