"""What must hold of the user's repository before a plan may go onto a branch."""

import os
import re
from pathlib import Path
from urllib.parse import quote, urlsplit

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import shortened, some
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.run import git_output, git_text

GIT_SECONDS = 60.0

_BRANCH_NAME = re.compile(r"(?!-)[A-Za-z0-9._/-]{1,120}")
_SCP_LIKE = re.compile(r"(?:[^/]*@)?(?P<host>[^:/@]+):(?P<path>[^:]+)")
_PROJECT_PATH = re.compile(r"[\w.~-]+(/[\w.~-]+)+", re.ASCII)


def run(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    return git_output(folder, *arguments, stdin=stdin, timeout=GIT_SECONDS)


def run_for_text(folder: Path, *arguments: str, stdin: bytes = b"") -> str:
    return os.fsdecode(run(folder, *arguments, stdin=stdin)).removesuffix("\n")


def run_for_list(folder: Path, *arguments: str) -> list[str]:
    return os.fsdecode(run(folder, *arguments)).split("\0")[:-1]


def _answer(folder: Path, *arguments: str) -> str | None:
    """None if git says no. That git is missing, or hangs, is still an error."""
    try:
        return run_for_text(folder, *arguments)
    except AxiomError as error:
        if not error.details.get("exitCode"):
            raise
        return None


def tip_of(root: Path, branch: str) -> str | None:
    return _answer(root, "rev-parse", "--quiet", "--verify", f"refs/heads/{branch}")


def require_ready(tree: Tree, branch: str, paths: list[str]) -> str:
    """Raises AXIOM's errors in AXIOM's order. Gives the commit at which the branch will start."""
    root = tree.root
    _require_valid(root, branch)
    top = _answer(root, "rev-parse", "--show-toplevel")
    if not top or Path(top).resolve() != root:
        message = f"{root} is not the top of a git work tree, so no branch can be made there."
        raise AxiomError(Code.GIT_NOT_REPO, f"{message} Apply the plan to the files instead.")
    head = _answer(root, "rev-parse", "--quiet", "--verify", "HEAD")
    if dirty := _dirty_among(tree, head, paths):
        message = (
            f"{some(dirty)} has changes that are not committed, and the branch starts at HEAD. "
            "Commit them, or apply the plan to the files instead."
        )
        raise AxiomError(Code.GIT_DIRTY, message, dirty=dirty)
    if tip_of(root, branch):
        message = f"The branch {branch} exists already. Name another, or delete that one."
        raise AxiomError(Code.GIT_BRANCH_EXISTS, message, branch=branch)
    if head is None:
        message = "This repository has no commit at which a branch could start. Make one first."
        raise AxiomError(Code.GIT_FAILED, message)
    return head


def _require_valid(root: Path, branch: str) -> None:
    if _BRANCH_NAME.fullmatch(branch) and _answer(root, "check-ref-format", "--branch", branch):
        return
    message = (
        f"{shortened(ascii(branch), 130)} cannot name a branch. Use 1 to 120 letters, digits and "
        "the characters . _ / -, with no leading -, in a form that git accepts."
    )
    raise AxiomError(Code.GIT_BRANCH_INVALID, message)


def _blobs_at(folder: Path, commit: str) -> dict[str, str]:
    """The id of each file, by path."""
    entries = (line.split("\t", 1) for line in run_for_list(folder, "ls-tree", "-rz", commit))
    return {path: details.split()[2] for details, path in entries}


def hashed(folder: Path, paths: list[str], *options: str) -> dict[str, str]:
    """The id that each file's content has as a blob. No plan's path has a quote or a newline."""
    question = os.fsencode("".join(f"{path}\n" for path in paths))
    answer = run_for_text(folder, "hash-object", *options, "--stdin-paths", stdin=question)
    return dict(zip(paths, answer.split(), strict=True))


def _dirty_among(tree: Tree, head: str | None, paths: list[str]) -> list[str]:
    root = tree.root
    status = run_for_list(root, "status", "--porcelain", "-z", "--no-renames", "-uno")
    dirty = {line[3:] for line in status}.intersection(paths)
    # `git status` is silent on ignored files and on those marked assume-unchanged. Their content
    # would reach the commit without being a change in the diff that was shown.
    committed = _blobs_at(root, head) if head else {}
    present = [path for path, version in tree.versions(paths).items() if version]
    cleaned, raw = hashed(root, present), hashed(root, present, "--no-filters")
    dirty |= {
        path for path in paths if committed.get(path) not in (cleaned.get(path), raw.get(path))
    }
    return sorted(dirty)


def compare_url(root: Path, branch: str) -> str | None:
    """Made of the remote's host and path alone, so that no user name or token can get into it."""
    host, path = _host_and_path(git_text(root, "remote", "get-url", "origin"))
    path = path.strip("/").removesuffix(".git")
    if not _PROJECT_PATH.fullmatch(path):
        return None
    if host == "github.com":
        default = git_text(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
        base = default.removeprefix("refs/remotes/origin/") or "main"
        return f"https://{host}/{path}/compare/{quote(os.fsencode(base))}...{branch}?expand=1"
    if host.startswith("gitlab."):
        query = f"merge_request%5Bsource_branch%5D={quote(branch, safe='')}"
        return f"https://{host}/{path}/-/merge_requests/new?{query}"
    return None


def _host_and_path(remote: str) -> tuple[str, str]:
    if "://" not in remote:
        match = _SCP_LIKE.fullmatch(remote)
        return (match["host"].lower(), match["path"]) if match else ("", "")
    try:
        url = urlsplit(remote)
        port = f":{url.port}" if url.port not in (None, 443) and url.scheme == "https" else ""
    except ValueError:
        return "", ""
    return f"{url.hostname or ''}{port}", url.path
