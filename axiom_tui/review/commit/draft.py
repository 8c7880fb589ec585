"""A commit before it is made: its files, its message, and what it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from axiom_tui.diff.git_patch import Blob
from axiom_tui.diff.presence import FileEdit
from axiom_tui.engine.write.past import find_content
from axiom_tui.model.change import LINK_MODE, Version
from axiom_tui.model.decision import Actor
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.paths import parents_of
from axiom_tui.model.wording import some
from axiom_tui.review.commit import left_out
from axiom_tui.review.commit.choice import Choice
from axiom_tui.review.commit.left_out import LeftOut
from axiom_tui.review.commit.merging import (
    FileToCommit,
    InseparableError,
    merged_onto,
    steps_to_commit,
)
from axiom_tui.review.commit.renames import require_whole_moves
from axiom_tui.review.history.commits.standing import Standing, StandingReader
from axiom_tui.review.history.commits.steps import Contents, Step, UnreadableError
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import with_renames
from axiom_tui.store.git.repo import Checkout, checkout_of
from axiom_tui.store.git.run import blob_reader, git_output
from axiom_tui.store.git.work.repository import Repository, repository_around
from axiom_tui.store.store import Store

_PERMISSIONS = 0o777


@dataclass
class Draft:
    repository: Repository
    on: Checkout
    named: set[int] = field(default_factory=set)
    """The writes that the person asked for by name."""
    files: list[FileToCommit] = field(default_factory=list)
    writes: list[Operation] = field(default_factory=list)
    """Oldest first."""
    approvers: list[Actor] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def place(self) -> str:
        branch, submodule = self.on.branch or "a detached HEAD", self.repository.submodule
        return f"{branch} of {submodule}" if submodule else branch

    def diff(self) -> list[FileChange]:
        """From HEAD to the commit, with the bytes that git stores."""
        contents: dict[str, bytes] = {}

        def version(file: Blob | None) -> Version | None:
            if file is None:
                return None
            contents[sha256 := sha256_hex(file.content)] = file.content
            return Version(
                sha256, file.mode & (LINK_MODE if file.mode == LINK_MODE else _PERMISSIONS)
            )

        def read(_path: str, sha256: str) -> bytes | None:
            return contents.get(sha256)

        return with_renames(
            [
                FileChange(each.path, version(each.old), version(each.new), read)
                for each in self.files
            ]
        )


def draft_of(store: Store, choices: Sequence[Choice] = (), shown: Draft | None = None) -> Draft:
    """Of what was chosen, or else of all that is approved. It has no files if nothing is left.

    With `shown`, it is that draft made again from today's files.
    """
    by_name = shown.named if shown else {write for choice in choices for write in choice.writes}
    if shown:
        choices = [Choice("The change", frozenset(each.id for each in shown.writes))]
    standing = StandingReader(store, named=by_name).read()
    named = {write for choice in choices for write in choice.writes} & standing.writes.keys()
    for choice in choices:
        _require_reviewed(standing, choice)
    chosen = standing.to_commit & named if choices else set(standing.to_commit)
    repository = _repository_for(store, standing, chosen)
    repository.require_nothing_under_way()
    with blob_reader(repository.top) as read_blob:
        drafting = _Drafting(store, standing, repository, Contents(store, repository, read_blob))
        draft = drafting.draft(chosen, refuses=bool(choices))
        draft.named = by_name
        # What was approved before the last commit has had its turn to be named.
        fresh = {each for each in standing.writes if _is_since_head(standing, each, draft.on)}
        meant = {each.id for each in draft.writes} | (named if choices else fresh)
        draft.left_out += left_out.unreviewed(standing, named if choices else None)
        draft.left_out += left_out.not_for_git(standing, meant)
        draft.left_out += drafting.gone_from_the_files(meant, by_name)
        draft.warnings = _warnings(draft, drafting.edited_since(draft.files))
    return draft


def _is_since_head(standing: Standing, write: int, on: Checkout) -> bool:
    approval = standing.approval_of(write)
    return approval is not None and (approval.branch, approval.commit) == on


def _require_reviewed(standing: Standing, choice: Choice) -> None:
    reasons = list(left_out.unreviewed(standing, set(choice.writes)))
    if reasons and choice.writes.isdisjoint(standing.to_commit):
        message = f"{choice.name} cannot be committed. {reasons[0].why}"
        raise AxiomError(Code.CONFLICT, message, reason="unreviewed")


def _repository_for(store: Store, standing: Standing, chosen: set[int]) -> Repository:
    """The project's own comes first, and a submodule's once nothing else is left."""
    with_work = {
        standing.repositories[path]
        for path, steps in standing.uncommitted.items()
        if any(step.write in chosen for step in steps)
    }
    repository = min(with_work, key=lambda each: each.submodule, default=None)
    repository = repository or repository_around(store.root)
    if repository is None:
        message = f"{store.root} is in no git repository. Run `git init` there first."
        raise AxiomError(Code.GIT_NOT_REPO, message)
    git_output(repository.top, "rev-parse", "--git-dir")  # git says best why it cannot work here
    return repository


class _Drafting:
    def __init__(
        self, store: Store, standing: Standing, repository: Repository, contents: Contents
    ) -> None:
        self._read = partial(find_content, store, None)
        self._standing = standing
        self._repository = repository
        self._contents = contents
        self._on = standing.checkouts.get(repository) or checkout_of(repository.top)
        self._head = repository.entries(self._on.commit)
        self._merged: dict[tuple[Step, ...], FileToCommit] = {}

    def draft(self, chosen: set[int], refuses: bool) -> Draft:
        """What cannot be separated is refused, or left out with all that was approved with it."""
        standing, draft = self._standing, Draft(self._repository, self._on)
        self._contents.prepare(filter(self._is_here, standing.uncommitted))
        while True:
            try:
                draft.files = self._files(chosen)
                break
            except InseparableError as error:
                why = f"{standing.writes[error.write].label} {error}."
                if refuses:
                    raise AxiomError(Code.CONFLICT, why, reason="inseparable") from error
                blocked = self._approved_with(error.write, chosen)
                draft.left_out += left_out.left_out(
                    standing, "inseparable", self._steps(blocked), why
                )
                chosen = chosen - blocked
        writes = {step.write for file in draft.files for step in file.steps if step.stands}
        draft.writes = [standing.writes[each] for each in sorted(writes)]
        approvals = (standing.approval_of(each.id) for each in draft.writes)
        draft.approvers = list(dict.fromkeys(each.actor for each in approvals if each))
        elsewhere = [step for step in self._steps(chosen) if not self._is_here(step.change.path)]
        why = "It is in a submodule. Run `axiom-tui commit` again to commit it there."
        draft.left_out += left_out.left_out(standing, "submodule", elsewhere, why)
        return draft

    def gone_from_the_files(self, writes: set[int], named: set[int]) -> list[LeftOut]:
        paths = filter(self._is_here, self._standing.unsettled)
        in_head = {path: self._head.get(self._repository.git_path(path)) for path in paths}
        return left_out.gone_from_the_files(self._standing, writes, named, in_head, self._contents)

    def edited_since(self, files: list[FileToCommit]) -> list[str]:
        """The paths at which the commit has lines that the file no longer has."""
        paths = []
        for path, old, new, _ in files:
            edit, today = FileEdit(old, new), self._contents.today(path, old)
            if today != new and not edit.is_all_of_it(edit.signs_in(today)):
                paths.append(path)
        return paths

    def _is_here(self, path: str) -> bool:
        return self._standing.repositories[path] == self._repository

    def _steps(self, writes: set[int]) -> list[Step]:
        waiting = self._standing.uncommitted.values()
        return [step for steps in waiting for step in steps if step.write in writes]

    def _approved_with(self, write: int, chosen: set[int]) -> set[int]:
        """An undo that is in the way stands for what it came along with."""
        undone = {each for step in self._steps({write}) for each in step.takes_part_of}
        undoing = {step.write for step in self._steps(chosen) if write in step.takes}
        causes = {write} if write in chosen else undone | undoing
        approvals = set(map(self._standing.approval_of, causes))
        return {each for each in chosen if self._standing.approval_of(each) in approvals} or chosen

    def _files(self, chosen: set[int]) -> list[FileToCommit]:
        files = []
        for path in sorted(filter(self._is_here, self._standing.uncommitted)):
            if steps := tuple(steps_to_commit(self._standing, path, chosen)):
                if steps not in self._merged:
                    self._merged[steps] = self._merge(path, list(steps))
                files.append(self._merged[steps])
        files = [each for each in files if each.old != each.new]
        self._require_room(files)
        require_whole_moves(self._standing, files, self._contents, self._in_head, self._read)
        return files

    def _in_head(self, path: str) -> Blob | None:
        return self._contents.stored(self._head.get(self._repository.git_path(path)))

    def _merge(self, path: str, steps: list[Step]) -> FileToCommit:
        try:
            old = self._in_head(path)
            edit_of = self._contents.edits_of(path, old, self._contents.today(path, old))
            return merged_onto(self._standing, steps, old, edit_of)
        except UnreadableError as error:
            why = f"needs a version of {path} that can no longer be read. Commit the file with git"
            raise InseparableError(steps[-1].write, why) from error

    def _require_room(self, files: list[FileToCommit]) -> None:
        """Git would drop a file or a folder that is in the way of a new file, and say nothing."""
        by_path = {self._repository.git_path(each.path): each for each in files}
        new = {path: each for path, each in by_path.items() if each.new and not each.old}
        staying = {path for path in self._head if path not in by_path or by_path[path].new}
        folders = (
            {folder for path in {*staying, *new} for folder in parents_of(path)} if new else ()
        )
        for path, file in new.items():
            in_the_way = [path] if path in folders else staying.intersection(parents_of(path))
            for other in in_the_way:
                why = f"makes {file.path}, but HEAD still has {other}. Commit its removal first"
                raise InseparableError(file.steps[-1].write, why)


def _warnings(draft: Draft, edited: list[str]) -> list[str]:
    warnings = []
    if not draft.files:
        return []
    if edited:
        warnings.append(
            f"Approved lines of {some(edited)} have been edited or deleted since. The commit has "
            "them as they were approved. To keep one out of git, undo it first."
        )
    if draft.repository.submodule:
        warnings.append(
            f"This commits in the submodule {draft.repository.submodule}. "
            "Afterwards, commit its pointer with git. `audit` needs an exemption for that commit."
        )
    if draft.on.commit and not draft.on.branch:
        warnings.append("HEAD is detached. Keep the commit with `git switch -c NAME`.")
    if not all(each.is_person for each in draft.approvers):
        warnings.append("Some of this was decided by a script, and the trailers say so.")
    return warnings
