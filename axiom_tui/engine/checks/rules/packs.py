"""The built-in command rules, under the ids and with the meanings that AXIOM documents."""

from typing import NamedTuple


class PackRule(NamedTuple):
    id: str
    pattern: str
    """For the start of `Command.text`."""
    message: str
    unless: str | None = None
    """For any part of the script."""


def _with(word: str) -> str:
    return rf"(?=.* (?:{word})(?: |$))"


def _without(word: str) -> str:
    return rf"(?!.* (?:{word})(?: |$))"


_FORCED = _with(r"-[a-zA-Z]*f[a-zA-Z]*|--force")
_ASK = "Ask your user."
_NAME_THE_PATHS = "Name the paths, after `--`."
_WRAPPERS = r"(?:worktree|agentq|deploy-clean)\.ps1"
_PACKAGE_RUNNER = r"(?:(?:npx|bunx|pnpm|yarn) (?:exec |dlx )?)?"
_SQL = r"(?:psql|mysql|mariadb|sqlite3|sqlcmd|duckdb) (?is:.*\b{})"

RESET_HARD = PackRule(
    "house.resetHard", "git reset" + _with("--hard"), f"It discards uncommitted work. {_ASK}"
)
CLEAN_FORCE = PackRule(
    "house.cleanForce",
    "git clean" + _FORCED + _without(r"-[a-zA-Z]*n[a-zA-Z]*|--dry-run"),
    f"It deletes untracked files. {_ASK}",
)
NO_PATHSPEC = PackRule(
    "house.commitNoPathspec",
    "git commit(?= |$)" + _without("--|--amend|--allow-empty"),
    f"It commits whatever anyone has staged. {_NAME_THE_PATHS}",
)

CORE = [
    PackRule(
        "house.forcePush",
        "git push" + _with(r"-[a-zA-Z]*f[a-zA-Z]*|--force(?:-with-lease\S*)?|--mirror|\+\S+"),
        f"A forced push can destroy other people's commits. {_ASK}",
    ),
    PackRule(
        "house.pushDelete",
        "git push" + _with(r"-d|--delete|:\S+"),
        f"It deletes a branch or tag of the remote. {_ASK}",
    ),
    RESET_HARD,
    CLEAN_FORCE,
    PackRule(
        "house.checkoutDiscard",
        "git checkout" + _with(r"-- \S+|\.") + _without("--ours|--theirs"),
        "It discards uncommitted work. Edit the files instead.",
    ),
    PackRule(
        "house.restore",
        f"git restore(?:{_without('-S|--staged')}|{_with('-W|--worktree')})",
        "It discards uncommitted work. Edit the files instead.",
    ),
    PackRule("house.stashDrop", r"git stash (?:drop|clear)\b", f"It deletes stashed work. {_ASK}"),
    PackRule(
        "house.sqlDestructive",
        _SQL.format(r"(?:drop|truncate)\s+(?:table|database|schema)\b"),
        f"It destroys data. {_ASK}",
    ),
    PackRule(
        "house.sqlDeleteAll",
        _SQL.format(r"delete\s+from\s+[\w.\"]+\s*(?:;|$)"),
        f"It deletes every row of a table. {_ASK}",
    ),
    PackRule(
        "house.rmRoot",
        "rm" + _with(r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive") + _with(r"(?:/|~|\$\{?HOME\}?)/?\*?"),
        "It deletes a whole disk or home folder.",
    ),
    PackRule(
        "house.removeItemRoot",
        f"(?i:remove-item{_with('-recurse')}{_with('[a-z]:/?')})",
        "It deletes a whole drive.",
    ),
]
SHARED_CLONE = [
    PackRule(
        "house.gitAddAll",
        "git add" + _with(r"-A|--all|\.") + _without(r"-- (?!\.$)\S+"),
        f"It stages other people's work too. {_NAME_THE_PATHS}",
    ),
    PackRule(
        "house.gitCommitAll",
        "git commit" + _with(r"-[a-zA-Z]*a[a-zA-Z]*|--all"),
        f"It commits other people's work too. {_NAME_THE_PATHS}",
    ),
    NO_PATHSPEC,
    PackRule(
        "house.stashFlagsAfterDashDash",
        "git stash push.* --" + _with(r"-\S+"),
        "After `--`, git takes an option for a path. Put the options first.",
    ),
    PackRule(
        "house.stashBare",
        "git stash (?:pop|apply|drop)" + _without(r"stash@\{\S+"),
        "The latest stash may be someone else's. Name yours, as stash@{N}.",
    ),
    PackRule(
        "house.worktreeRemoveForce",
        "git worktree remove" + _FORCED,
        f"It deletes a worktree with its uncommitted work. {_ASK}",
    ),
    PackRule(
        "house.worktreeRawRemove",
        r"git worktree (?:remove|move)\b",
        f"Another agent may be using that worktree. {_ASK}",
        _WRAPPERS,
    ),
    PackRule(
        "house.worktreeRawAdd",
        r"git worktree add\b",
        f"Worktrees here are made by the team's own script. {_ASK}",
        _WRAPPERS,
    ),
    PackRule(
        "house.playwrightLocal",
        _PACKAGE_RUNNER + "playwright test" + _without("--list"),
        f"Browser tests are not run on this machine. {_ASK}",
        "PW_ALLOW_LOCAL=1",
    ),
    PackRule(
        "house.buildUnqueued",
        rf"pnpm (?:run )?(?:build|typecheck)(?: |$)"
        rf"|{_PACKAGE_RUNNER}(?:(?:turbo|next) (?:run )?build\b|tsc{_with('--noEmit')})",
        f"Builds here go through the team's queue. {_ASK}",
        r"(?:run-build|agentq)\.ps1",
    ),
]
PACKS = {"none": [], "core": CORE, "shared-clone": SHARED_CLONE, "house": CORE + SHARED_CLONE}
