"""A stale plan merged onto today's files, or a workspace's plan rid of its conflict markers."""

from dataclasses import dataclass

from axiom_tui.diff.resolution import ConflictedFile
from axiom_tui.diff.unified import unified_diff
from axiom_tui.engine.compile.draft import File
from axiom_tui.model.change import EXECUTABLE_BITS, Version
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import some
from axiom_tui.review.edit.amend import amend, require_amendable
from axiom_tui.review.edit.file_merges import LABELS, MergedFile, merged_files
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.store import Store

_MOST_REASON_BYTES = 4000


@dataclass
class Rebase:
    """No plan is made of it while a conflict is open."""

    plan: PlanState
    merged: dict[str, MergedFile]

    @property
    def conflicts(self) -> list[str]:
        """The paths at which one is open."""
        files = self.merged.items()
        return [path for path, file in files if not file.is_resolved]

    @property
    def conflicted_files(self) -> list[ConflictedFile]:
        return [each for file in self.merged.values() for each in file.questions]

    @property
    def files(self) -> dict[str, File | None]:
        """What each path that moved is to hold."""
        files: dict[str, File | None] = {}
        for path, file in self.merged.items():
            content, executable = file.text.content(), bool(file.mode & EXECUTABLE_BITS)
            files[path] = None if content is None else File(content, executable)
            if file.renamed_from:
                files[file.renamed_from] = None
        return files

    @property
    def joined(self) -> list[str]:
        """The places at which edits on neighbouring lines were merged."""
        merges = ((path, file.text.merge) for path, file in self.merged.items())
        return [f"{path}:{lines.start + 1}" for path, merge in merges for lines in merge.joined]

    def resume(self, earlier: "Rebase") -> None:
        """Take over what was chosen for the files that are still the same on both sides."""
        for path, file in self.merged.items():
            known = earlier.merged.get(path)
            if known and (known.text.merge, known.modes) == (file.text.merge, file.modes):
                self.merged[path] = known

    def without_conflicts(self) -> frozenset[str]:
        """The paths to leave out, so that no conflict is open. A rename goes as a whole."""
        old_paths = (self.merged[path].renamed_from for path in self.conflicts)
        return frozenset([*self.conflicts, *filter(None, old_paths)])

    def leaves_nothing(self, dropped: frozenset[str] = frozenset()) -> bool:
        """Whether the files are already as the merged plan would leave them."""
        files, tree = self.files, self.plan.tree
        unchanged = {
            path
            for path, file in files.items()
            if tree[path] == (file and Version(sha256_hex(file.content), self.merged[path].mode))
        }
        return (unchanged | dropped).issuperset(self.plan.paths)

    def make_plan(self, store: Store, dropped: frozenset[str] = frozenset()) -> str:
        """The digest of the merged plan, which supersedes this one."""
        if unresolved := sorted(set(self.conflicts) - dropped):
            raise AxiomError(Code.CONFLICT, f"{some(unresolved)} still conflicts.", unresolved[0])
        # The files may have moved on while a person chose, and the next merge starts from these.
        store.copies.keep_all(
            [each.today for each in self.merged.values() if each.today is not None]
        )
        files = {path: file for path, file in self.files.items() if path not in dropped}
        modes = {path: file.mode for path, file in self.merged.items()}
        return amend(store, self.plan, "merged", files, dropped, modes)

    def as_a_reason(self) -> str:
        """It shows no line of a file of secrets."""
        files = self.merged.items()
        conflicting = {path: file for path, file in files if file.questions}
        marked = [
            (path, file.today, file.text.merge.content(LABELS))
            for path, file in conflicting.items()
            if not (file.text.masked or file.text.is_whole)
        ]
        return (
            f"The plan conflicts with later edits to {some([*conflicting])}. Read those files "
            f"again, then redo the change.\n{unified_diff(marked, _MOST_REASON_BYTES)}"
        ).strip()


def rebase_of(store: Store, plan: PlanState) -> Rebase:
    """Writes nothing."""
    require_amendable(plan, stale=True)
    return Rebase(plan, merged_files(store, plan))
