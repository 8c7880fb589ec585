"""Where a project's data folder is. The hook asks at every call, so this imports nothing slow."""

import os
import zlib

DATABASE = "review.db"
HOOK_SERVER = "hook-server"
"""It holds the path of the socket on which the open app answers the hook."""
WITHOUT_GIT = ".axiom/review"
UNDER_GIT = "axiom-review"

_MOST_NAME_CHARACTERS = 40


def git_folders(top: str) -> tuple[str, str] | None:
    """The git folder of the checkout that starts here, and the one that its worktrees share."""
    own = os.path.join(top, ".git")
    if link := _text_of(own):
        own = os.path.realpath(os.path.join(top, link.removeprefix("gitdir: ")))
    if not os.path.isfile(os.path.join(own, "HEAD")):
        return None
    common = os.path.join(own, _text_of(os.path.join(own, "commondir")))
    return os.path.realpath(own), os.path.realpath(common)


def main_checkout(folder: str) -> str:
    """The folder itself, unless it is a linked worktree."""
    own, common = git_folders(folder) or ("", "")
    return folder if own == common else os.path.dirname(common)


def checkout_around(folder: str) -> tuple[str, str, str] | None:
    """The top of the nearest checkout, and its `git_folders`."""
    while not (found := git_folders(folder)):
        if os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)
    return folder, *found


def proper_place(root: str) -> tuple[str, str]:
    """A folder, and the path in it at which the project's data belongs."""
    checkout = checkout_around(root)
    if checkout is None:
        return root, WITHOUT_GIT
    top, own, common = checkout
    name = "main" if own == common else f"worktree-{os.path.basename(own)}"
    if top != root:
        if os.stat(common).st_uid != os.stat(root).st_uid:  # someone else's repository around it
            return root, WITHOUT_GIT
        checksum = zlib.crc32(os.fsencode(os.path.relpath(root, top)))
        name += f"-{os.path.basename(root)[:_MOST_NAME_CHARACTERS]}-{checksum:08x}"
    return common, f"{UNDER_GIT}/{name}"


def present_place(root: str) -> tuple[str, str]:
    """The proper place, unless the data has yet to be moved there."""
    proper = proper_place(root)
    has_moved = os.path.exists(os.path.join(*proper, DATABASE))
    if not has_moved and os.path.exists(os.path.join(root, WITHOUT_GIT, DATABASE)):
        return root, WITHOUT_GIT
    return proper


def data_path(root: str, name: str = "") -> str:
    return os.path.join(*present_place(root), name)


def has_database(root: str) -> bool:
    return os.path.isdir(root) and os.path.exists(data_path(root, DATABASE))


def _text_of(path: str) -> str:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.read()).strip()
