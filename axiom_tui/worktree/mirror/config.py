"""The settings of a copied repository: the real one's, cut off from it, and with no push."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.run import git_list
from axiom_tui.worktree.mirror.source import Checkout

PUSH_REFUSAL = (
    "git push is refused here: only approved changes leave a workspace. "
    "The user pushes from the project."
)
_HELPER = "axiom-tui-allows-no-push-from-a-workspace"

Setting = tuple[str, str | None]
"""A key without a value is true."""

_OURS: list[Setting] = [
    ("core.bare", "false"),
    ("core.logallrefupdates", "true"),
    # Only `git push` reads this, before all else, and it stops and prints a value that it does not
    # know. Nothing else holds against a `pushurl` and the user's own `pushInsteadOf`.
    ("push.recursesubmodules", f"set on purpose.\n{PUSH_REFUSAL}"),
    # For whoever takes that for a mistake and removes it, and for programs with a git of their own.
    (f"url.{_HELPER}::.pushinsteadof", ""),
    ("lfs.pushurl", f"file:///{_HELPER}"),
]
_LEFT_OUT = {
    "core.bare",
    "core.logallrefupdates",
    "core.worktree",
    "core.fsmonitor",
    "extensions.refstorage",
    "extensions.relativeworktrees",
    "extensions.worktreeconfig",
    "include.path",
    "includeif.path",
    "push.recursesubmodules",
    "remote.pushurl",
    "url.pushinsteadof",
}
_ADDRESSES = ("remote.url", "submodule.url")


class _Entry(NamedTuple):
    scope: str
    origin: str
    key: str
    value: str | None


def settings_of(checkout: Checkout) -> list[Setting]:
    """What files include is written out, since they may be hidden or match only the real path."""
    fields = git_list(checkout.top, "config", "--list", "-z", "--show-scope", "--show-origin")
    entries = []
    for scope, origin, setting in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        key, has_value, value = setting.partition("\n")
        entries.append(_Entry(scope, origin, key, value if has_value else None))
    own = [each for each in entries if each.scope in ("local", "worktree")]
    return [
        (key, _value_in_the_copy(checkout, key, value))
        for _, _, key, value in (*_chosen_by_path(entries), *own)
        if _kind(key) not in _LEFT_OUT and not _is_in_the_repository(checkout, key, value)
    ]


def _chosen_by_path(entries: list[_Entry]) -> list[_Entry]:
    """The user's settings for projects in certain folders, such as an address for work."""
    users = [each for each in entries if each.scope == "global"]
    chosen, including_file = [], None
    for entry in users:
        if including_file not in (None, entry.origin):
            chosen.append(entry)
        else:
            including_file = entry.origin if entry.key.startswith("includeif.gitdir") else None
    strongest = {each.key: each for each in users}
    return [each for each in chosen if strongest[each.key] in chosen]


def _kind(key: str) -> str:
    """The key without its subsection."""
    return f"{key.partition('.')[0]}.{key.rpartition('.')[2]}"


def _is_in_the_repository(checkout: Checkout, key: str, value: str | None) -> bool:
    if not value or _kind(key) in _ADDRESSES or not os.path.isabs(os.path.expanduser(value)):
        return False
    return Path(os.path.realpath(os.path.expanduser(value))).is_relative_to(checkout.shared)


def _value_in_the_copy(checkout: Checkout, key: str, value: str | None) -> str | None:
    if value and _kind(key) == "remote.url" and value.startswith("../"):
        return os.path.normpath(checkout.top / value)
    if value and key == "core.hookspath" and Path(value).is_relative_to(checkout.top):
        return Path(value).relative_to(checkout.top).as_posix()
    return value


def config_text(settings: list[Setting]) -> bytes:
    lines, last_header = [], ""
    for key, value in (*settings, *_OURS):
        group, _, name = key.rpartition(".")
        section, has_subsection, subsection = group.partition(".")
        header = f"[{section} {_quoted(subsection)}]" if has_subsection else f"[{section}]"
        if header != last_header:
            lines.append(last_header := header)
        lines.append(f"\t{name}" if value is None else f"\t{name} = {_quoted(value)}")
    return os.fsencode("\n".join(lines) + "\n")


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def install_push_refusal(folder: Path) -> None:
    """Write the program that gives the reason. The folder belongs on the agent's PATH."""
    folder.mkdir(parents=True, exist_ok=True)
    script = f"#!/bin/sh\necho {shlex.quote(PUSH_REFUSAL)} >&2\nexit 1\n"
    publish(Tree(folder), f"git-remote-{_HELPER}", script.encode(), 0o755)
