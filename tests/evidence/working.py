"""Repositories, and commands that can be held and watched."""

import subprocess
import time

import psutil

# It starts a child and a daemon that leaves the session, notes all three pids, and never ends.
SPAWNS = (
    "sleep 600 & echo $! >> {0}; (setsid sleep 600 & echo $! >> {0}); echo $$ >> {0}; "
    "echo spawned; sleep 600"
)


def git(root, *arguments):
    identity = ["-c", "user.name=T", "-c", "user.email=t@example.invalid"]
    done = subprocess.run(["git", *identity, *arguments], cwd=root, capture_output=True, check=True)
    return done.stdout.decode().strip()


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
    while any(map(_runs, pids)):
        assert time.monotonic() < deadline, "A process outlived its run."
        time.sleep(0.01)


def _runs(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
