"""Running the command, and reading what it says."""

import json
import subprocess
import sys
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "axiom_tui"]


class Answer(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.err == ""
        return json.loads(self.out)

    @property
    def refusal(self):
        return self.code, self.json["error"]["code"]


def states(cli, root):
    return {plan["name"]: plan["state"] for plan in cli(root, "list", "--json").json["plans"]}


def apply(cli, root, digest, *options):
    return cli(root, "apply", digest, "--confirm", digest, "--json", *options)


def roll_back(cli, root, digest):
    return cli(root, "rollback", digest, "--confirm", digest, "--json")


def in_a_process(*arguments, command=COMMAND, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    done = subprocess.run([*command, *arguments], text=True, timeout=60, **streams | options)
    return Answer(done.returncode, done.stdout, done.stderr)


def undo(cli, root, ref, *options):
    """Read the undo, and confirm the digest that it names."""
    shown = cli(root, "rollback", ref, *options, "--dry-run", "--json").json
    done = cli(root, "rollback", ref, *options, "--confirm", shown["confirmDigest"], "--json")
    assert done.code == 0, done
    return done.json
