"""A stale plan, merged onto today's files."""

from dataclasses import dataclass

from axiom_tui.diff.merge import has_markers, merge
from axiom_tui.diff.unified import unified_diff
from axiom_tui.engine.compile.draft import File
from axiom_tui.engine.write.past import find_content
from axiom_tui.engine.write.prepare import PLAIN_MODE, tree_moved
from axiom_tui.model.change import ReadContent, Version, Versions
from axiom_tui.model.digests import ABSENT, sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import some
from axiom_tui.review.edit.amend import proposed_file, proposed_versions, require_amendable
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.store import Store

_LABELS = "today", "the plan"
_MOST_REASON_BYTES = 4000


@dataclass
class Rebase:
    """Nothing is sealed while a conflict is left."""

    files: dict[str, File | None]
    """For each path that moved."""
    today: dict[str, bytes | None]
    conflicts: list[str]

    def text_of(self, path: str) -> bytes | None:
        """With its markers. None if the file conflicts as a whole."""
        file = self.files[path]
        return file.content if file and has_markers(file.content, _LABELS) else None

    def resolve(self, path: str, content: bytes) -> None:
        file = self.files[path]
        self.files[path] = File(content, file.executable if file else None)
        if not has_markers(content, _LABELS):
            self.conflicts.remove(path)

    def conflicting_files(self) -> list[FileChange]:
        files = []
        for path in self.conflicts:
            marked = self.text_of(path)
            sides = [self.today[path], marked or self.today[path]]
            contents = {sha256_hex(each): each for each in sides if each is not None}
            before, after = (
                None if each is None else Version(sha256_hex(each), PLAIN_MODE) for each in sides
            )
            remark = "conflict" if marked else "conflict: it is binary, or one side deletes it"
            files.append(FileChange(path, before, after, _reader(contents), remark=remark))
        for file in files:
            file.load()
        return files

    def as_a_reason(self) -> str:
        texts = {path: self.text_of(path) for path in self.conflicts}
        marked = [(path, self.today[path], text) for path, text in texts.items() if text]
        return (
            f"The plan conflicts with later edits to {some(self.conflicts)}. Read those files "
            f"again, then redo the change.\n{unified_diff(marked, _MOST_REASON_BYTES)}"
        ).strip()


def rebase_of(store: Store, plan: PlanState) -> Rebase:
    require_amendable(plan, stale=True)
    proposed, bases, refresh = proposed_versions(plan), _bases(store, plan), Rebase({}, {}, [])
    for path in plan.drifted_paths():
        version, today = store.tree.load_current(path) or (None, None)
        if version != plan.tree[path]:
            raise tree_moved(f"{path} changed just now. Try again.", "merge", [path])
        file = proposed_file(store, plan, path, proposed[path])
        if any(each and each.is_link for each in (version, proposed[path])):
            content, conflicts = today, int(version != proposed[path])
        else:
            base = _base(store, plan, path, bases)
            content, conflicts = merge(base, today, file and file.content, _LABELS)
        executable = _merged_bit(file, bases.get(path), version)
        refresh.files[path] = None if content is None else File(content, executable)
        refresh.today[path] = today
        if conflicts:
            refresh.conflicts.append(path)
    return refresh


def _bases(store: Store, plan: PlanState) -> Versions:
    """The files that the plan was sealed on, as far as they were seen."""
    if plan.scanned:
        return {change.path: change.before for change in plan.scanned.changes}
    review = plan.open_review
    return (store.reviews.versions(review.id, "base") if review else None) or {}


def _merged_bit(proposed: File | None, base: Version | None, today: Version | None) -> bool | None:
    """Today's executable bit stays, unless the plan itself changes it."""
    if proposed is None or (base and today and proposed.executable == base.executable):
        return today.executable if today else None
    return proposed.executable


def _base(store: Store, plan: PlanState, path: str, bases: Versions) -> bytes | None:
    if plan.scanned:
        image = base.sha256 if (base := bases[path]) else ABSENT
    else:
        image = plan.require_bundle().manifest.base[path]
    if image == ABSENT:
        return None
    content = find_content(store, plan.bundle, path, image)
    if content is None:
        message = f"The base of {path} was not kept, so it cannot be merged. Reject the plan."
        raise AxiomError(Code.BLOB_MISSING, message, path)
    return content


def _reader(contents: dict[str, bytes]) -> ReadContent:
    return lambda _, sha256: contents.get(sha256)
