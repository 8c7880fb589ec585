"""The hooks for one `git commit`: the person's own, and a last one that compares the result.

Git runs `reference-transaction` once the commit exists and before the branch moves. A commit that
is refused there never reaches a branch, a reflog or a `post-commit` hook, even if we are killed.
"""

import os
from pathlib import Path
from shlex import quote
from typing import NamedTuple

from axiom_tui.store.git.run import git_text
from axiom_tui.store.git.work.repository import Repository

PASSED, REFUSED = "passed", "refused"
"""The files in which the last hook leaves the id of the commit that it saw."""

_OF_A_COMMIT = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_OTHERS = ("post-index-change", "pre-auto-gc")
_TRANSACTION = "reference-transaction"
_SETTINGS = "GIT_CONFIG_PARAMETERS"

_COMPARISON = """
updates=$(cat)
new=$(printf '%s\\n' "$updates" | sed -n -e 's|^[^ ]* \\([^ ]*\\) HEAD$|\\1|p' \\
    -e 's|^[^ ]* \\([^ ]*\\) refs/heads/.*|\\1|p' | head -n 1)
if [ -n "$new" ] && [ "$1" = prepared ] && [ ! -e {passed} ]; then
    if [ "$(git rev-parse "$new^{{tree}}")" != {tree} ] ||
        [ "$(git rev-parse "$new^@")" != {parent} ] ||
        [ "$(git symbolic-ref -q HEAD)" != {ref} ]; then
        echo "$new" > {refused}
        exit 1
    fi
    echo "$new" > {passed}
elif [ -n "$new" ] && [ "$1" = committed ] && mkdir {landed} 2> /dev/null; then
    mv -f {lock} {index}
fi
[ -x {own} ] || exit 0
printf '%s\\n' "$updates" | {own} "$@"
"""


class Expected(NamedTuple):
    tree: str
    parent: str | None
    branch: str | None


def own_hooks(repository: Repository) -> Path:
    return repository.top / git_text(repository.top, "rev-parse", "--git-path", "hooks")


def has_hooks(repository: Repository) -> bool:
    folder = own_hooks(repository)
    is_configured = git_text(repository.top, "config", "--get-regexp", r"^hook\..*\.command$")
    return bool(is_configured) or any(os.access(folder / name, os.X_OK) for name in _OF_A_COMMIT)


def write_hooks(repository: Repository, folder: Path, expected: Expected) -> None:
    own = own_hooks(repository)
    for name in (*_OF_A_COMMIT, *_OTHERS):
        if os.access(own / name, os.X_OK):
            # By then the person's own index is up to date, and it is the one that the hook means.
            index = "unset GIT_INDEX_FILE\n" if name == "post-commit" else ""
            _write(folder / name, f'{index}exec {quote(str(own / name))} "$@"\n')
    values = {
        "tree": expected.tree,
        "parent": expected.parent or "",
        "ref": f"refs/heads/{expected.branch}" if expected.branch else "",
        "passed": folder / PASSED,
        "refused": folder / REFUSED,
        "landed": folder / "landed",
        "lock": repository.folder / "index.lock",
        "index": repository.folder / "index",
        "own": own / _TRANSACTION,
    }
    quoted = {name: quote(str(value)) for name, value in values.items()}
    _write(folder / _TRANSACTION, _COMPARISON.format_map(quoted))


def _write(file: Path, script: str) -> None:
    """What the person's hooks run must find their own hooks, and not these."""
    settings = os.environ.get(_SETTINGS)
    restoring = f"export {_SETTINGS}={quote(settings)}" if settings else f"unset {_SETTINGS}"
    file.write_bytes(os.fsencode(f"#!/bin/sh\n{restoring}\n{script}"))
    file.chmod(0o700)
