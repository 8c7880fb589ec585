"""Audits a range. Nothing in its commits may loosen the rules, unless it is signed."""

import os
from dataclasses import dataclass
from pathlib import Path

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.audit.result import AuditedCommit, Exemption, Review
from axiom_tui.review.audit.reviews import reviews_of
from axiom_tui.store.git.commits import Commit, commit_ids, commits_in, parent_tree
from axiom_tui.store.git.objects import Objects, objects_of
from axiom_tui.store.git.run import git_output
from axiom_tui.store.git.signers import Signature, allowed_signers_file, signatures_of, top_of
from axiom_tui.store.git.trailers import exemption_in


@dataclass(frozen=True)
class Rules:
    allow_scripts: bool = False
    signed: bool = False
    allowed_signers: Path | None = None
    exempt: tuple[str, ...] = ()
    exempt_signers: tuple[str, ...] = ()


def audit(folder: Path, revisions: str, rules: Rules) -> list[AuditedCommit]:
    """The newest first."""
    _require_repository(folder)
    ids = commit_ids(folder, revisions)
    exempt = {_one_commit(folder, name) for name in rules.exempt}
    with objects_of(folder) as objects:
        commits = commits_in(folder, objects, ids)
        if not commits and (revisions.startswith(("..", "^")) or revisions.endswith("..")):
            # An unset variable in `$BASE..$HEAD` must not pass.
            message = f"'{revisions}' lacks one end and holds no commit. Give both: BASE..HEAD."
            raise AxiomError(Code.INVALID_INPUT, message)
        signatures = _signatures(folder, objects, commits, rules)
        reviews = reviews_of(folder, objects, commits)
    return [
        _judged(commit, review, signatures.get(commit.id), commit.id in exempt, rules)
        for commit, review in zip(commits, reviews, strict=True)
    ]


def _judged(
    commit: Commit, review: Review, signature: Signature | None, is_named: bool, rules: Rules
) -> AuditedCommit:
    admitted = ("reviewed", "merge", "empty", *(["script"] if rules.allow_scripts else []))
    passes = review.status in admitted
    notes = [review.detail]
    exemption = None
    if not passes:
        exemption, note = _exemption(commit, signature, is_named, rules)
        notes.append(note)
        passes = exemption is not None
    # A forge makes merges with a key of its own, and we have checked that this one adds nothing.
    if rules.signed and review.status != "merge" and signature and signature.problem:
        notes.append(signature.problem)
        passes = False
    distinct = tuple(dict.fromkeys(filter(None, notes)))
    return AuditedCommit(commit, review, exemption, signature, passes, distinct)


def _exemption(
    commit: Commit, signature: Signature | None, is_named: bool, rules: Rules
) -> tuple[Exemption | None, str]:
    """An author's name never counts, since an agent commits under the person's. Nor does a
    signature alone, since `commit.gpgSign` signs whatever an agent commits."""
    if is_named:
        return Exemption("option", ""), "It is named by --exempt."
    reason = exemption_in(commit.message)
    if reason is None:
        return None, ""
    if not (signature and rules.exempt_signers):
        return None, "It asks to be exempt, which counts only with --exempt-signer."
    if signature.problem:
        return None, signature.problem
    if not any(map(signature.is_by, rules.exempt_signers)):
        return None, f"It asks to be exempt, but no --exempt-signer names {signature.signer}."
    return Exemption("signature", reason), f"{signature.signer} signed it as exempt: {reason}"


def _signatures(
    folder: Path, objects: Objects, commits: list[Commit], rules: Rules
) -> dict[str, Signature]:
    if not (rules.signed or rules.exempt_signers):
        return {}
    allowed_signers = rules.allowed_signers or allowed_signers_file(folder)
    if allowed_signers:
        _require_usable(folder, objects, commits, allowed_signers)
    asking = [each for each in commits if rules.signed or exemption_in(each.message) is not None]
    return signatures_of(folder, asking, allowed_signers)


def _require_usable(folder: Path, objects: Objects, commits: list[Commit], signers: Path) -> None:
    if not (signers.is_file() and os.access(signers, os.R_OK)):
        message = f"The list of allowed signers, {signers}, is no file that can be read."
        raise AxiomError(Code.NOT_FOUND, f"{message} Give one with --allowed-signers.")
    top = top_of(folder)
    steps = (signers, *signers.parents, signers.resolve(), *signers.resolve().parents)
    # By identity, so that neither a link nor another spelling of the name gets around it.
    on_the_way = {_identity(step) for step in steps if top in step.parents} - {None}
    if top is None or not on_the_way:
        return
    for commit in commits:
        for change in objects.changes(parent_tree(objects, commit), commit.tree):
            path = os.fsdecode(change.path)
            if change.new and _identity(top / path) in on_the_way:
                message = (
                    f"{commit.id[:12]} changes {path}, from which the allowed signers are read, so "
                    "the range could allow its own signers. Give --allowed-signers a copy from "
                    "before the range, as `git show BASE:PATH` prints it."
                )
                raise AxiomError(Code.INVALID_INPUT, message)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino


def _one_commit(folder: Path, name: str) -> str:
    ids = commit_ids(folder, name)
    if len(ids) != 1 or ids[0].startswith("^"):
        message = f"--exempt takes one commit, and '{name}' is a range. Repeat it for each commit."
        raise AxiomError(Code.INVALID_INPUT, message)
    return ids[0]


def _require_repository(folder: Path) -> None:
    if not folder.is_dir():
        raise AxiomError(Code.ROOT_NOT_DIR, f"{folder} is not a folder. Give a clone with --root.")
    try:
        git_output(folder, "rev-parse", "--git-dir", env={"LC_ALL": "C"})
    except AxiomError as error:
        if "not a git repository" not in error.message:
            raise
        message = f"{folder} is not in a git repository. Run this in a clone, or give --root."
        raise AxiomError(Code.GIT_NOT_REPO, message) from error
