"""Which folders `init` has wired. The hook asks at every call, so this imports nothing slow."""

import os
import re

from axiom_tui.store.data_path import main_checkout

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/axiom-review.json",
    "vscode": ".github/hooks/axiom-review-vscode.json",
    "cursor": ".cursor/hooks.json",
    "opencode": ".opencode/plugins/axiom-review.js",
}

_RUNS_OUR_HOOK = re.compile(rb"axiom[-_]tui\S* hook\b(?! --scope user)")


def folders_from(folder: str) -> list[str]:
    """The folder and all above it, nearest first."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def wired_projects(folder: str, agent: str | None = None) -> list[str]:
    """Those that hold the folder, nearest first. Without `agent`, any agent counts.

    A linked worktree is wired if its main checkout is, committed or not.
    """
    files = [HOOK_FILES[agent]] if agent else list(HOOK_FILES.values())
    home = os.path.realpath(os.path.expanduser("~"))  # its files are the user's own settings
    projects = []
    for candidate in folders_from(os.path.realpath(folder)):
        checkouts = {candidate, main_checkout(candidate)} - {home}
        paths = (os.path.join(checkout, file) for checkout in checkouts for file in files)
        if any(_RUNS_OUR_HOOK.search(_read(path)) for path in paths):
            projects.append(candidate)
    return projects


def _read(path: str) -> bytes:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with open(path, "rb") as file:
        return file.read()
