"""Each file of a plan that has moved or holds conflict markers, merged onto today's version."""

from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from axiom_tui.diff.merge import Merge, has_markers, three_way, whole_conflict
from axiom_tui.diff.renames import pair_renames
from axiom_tui.diff.resolution import ConflictedFile, Hunk
from axiom_tui.engine.write.past import find_content
from axiom_tui.engine.write.prepare import PLAIN_MODE, tree_moved, version_after
from axiom_tui.model.change import Version, Versions
from axiom_tui.model.digests import ABSENT
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.workspace import CONFLICT_LABELS
from axiom_tui.review.edit.amend import proposed_file, proposed_versions
from axiom_tui.review.privacy.private_files import is_secret_file
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.store import Store

LABELS = "today", "the plan"
_MARKER_LABELS = CONFLICT_LABELS[::-1]
_MOST_COMPARED_FILES = 2_000
# Stands for lines that both sides have changed, so it must be like no line of either.
_UNKNOWN_LINES = b"\x01 conflict \x01\n"


@dataclass
class MergedFile:
    today: bytes | None
    """What the plan was merged onto."""
    text: ConflictedFile
    modes: tuple[int, int]
    """The mode to write if our side is kept, and if theirs is."""
    mode_conflict: ConflictedFile | None = None
    renamed_from: str | None = None

    @property
    def questions(self) -> list[ConflictedFile]:
        """What a person has to decide, or has decided."""
        text = self.text
        asks = text.hunks or text.stray or text.is_edited
        return [*([text] if asks else []), *filter(None, [self.mode_conflict])]

    @property
    def is_resolved(self) -> bool:
        return all(each.is_resolved for each in self.questions)

    @property
    def mode(self) -> int:
        ours, theirs = self.modes
        return ours if (self.mode_conflict or self.text).side == "ours" else theirs


class _Found(NamedTuple):
    version: Version | None
    content: bytes | None
    """None with a version if the content was not kept."""

    @property
    def is_link(self) -> bool:
        return bool(self.version and self.version.is_link)


def merged_files(store: Store, plan: PlanState) -> dict[str, MergedFile]:
    """By the path to write, which is the new one if the plan renames the file."""
    sources = _Sources(store, plan)
    drifted = plan.drifted_paths()
    in_conflict = {*plan.scanned.conflicts} & {*plan.paths} if plan.scanned else set()
    marked = {path for path in in_conflict if _holds_markers(sources.proposed(path))}
    new_names = sources.renames(drifted)
    merged = {}
    for path in sorted({*drifted, *(marked - {*new_names.values()})}):
        target = new_names.get(path, path)
        base, today, proposed = sources.base(path), sources.today(path), sources.proposed(target)
        is_masked = is_secret_file(path) or is_secret_file(target)
        if target in marked:
            text = _from_markers(target, base, today, proposed, is_masked)
        else:
            notes = "link" * today.is_link, "link" * proposed.is_link
            merge = _merge(base, today, proposed)
            text = ConflictedFile(target, merge, LABELS, masked=is_masked, notes=notes)
        outcome = sources.outcome(target, base.version, today.version)
        modes = _modes(base.version if plan.scanned else None, today.version, outcome)
        merged[target] = MergedFile(
            today.content,
            text,
            modes,
            _mode_conflict(text, modes),
            path if path != target else None,
        )
    return merged


class _Sources:
    def __init__(self, store: Store, plan: PlanState) -> None:
        self._store = store
        self._plan = plan
        self._proposed = proposed_versions(plan)
        self._bases = _bases(store, plan)
        artifacts = () if plan.scanned else plan.require_bundle().manifest.artifacts
        self._artifacts = {each.path: each for each in artifacts}

    def base(self, path: str) -> _Found:
        version = self._bases[path]
        content = version and find_content(self._store, self._plan.bundle, path, version.sha256)
        return _Found(version, content)

    def today(self, path: str) -> _Found:
        found = _Found(*self._store.tree.load_current(path) or (None, None))
        if found.is_link and not self._plan.scanned:
            message = f"{path} is a link now, which this plan cannot replace. Reject the plan."
            raise AxiomError(Code.TARGET_TYPE, message, path)
        if found.version != self._plan.tree[path]:
            raise tree_moved(f"{path} changed just now. Try again.", "merge", [path])
        return found

    def proposed(self, path: str) -> _Found:
        file = proposed_file(self._store, self._plan, path, self._proposed[path])
        return _Found(self._proposed[path], file and file.content)

    def outcome(self, path: str, base: Version | None, today: Version | None) -> Version | None:
        """A bundle has a say only in whether a file is executable."""
        if self._plan.scanned:
            return self._proposed[path]
        after = version_after(self._artifacts[path], today)
        if after and base and today and after.executable == base.executable:
            return after._replace(mode=today.mode)
        return after

    def renames(self, drifted: list[str]) -> dict[str, str]:
        """The new path of each file that the plan renames, if someone has edited such a file."""
        proposed, bases, tree = self._proposed, self._bases, self._plan.tree
        deleted = [path for path, after in proposed.items() if after is None and tree[path]]
        created = [path for path in proposed if not (bases[path] or tree[path])]
        if {*deleted}.isdisjoint(drifted) or len(deleted) + len(created) > _MOST_COMPARED_FILES:
            return {}
        pairs = pair_renames(
            _contents({path: self.base(path) for path in deleted}),
            _contents({path: self.proposed(path) for path in created}),
        )
        return {old: new for new, old in pairs.items() if old in drifted}


def _bases(store: Store, plan: PlanState) -> Versions:
    """The files that the plan was made on. A mode that was never seen is taken to be plain."""
    if plan.scanned:
        return {change.path: change.before for change in plan.scanned.changes}
    review, images = plan.open_review, plan.require_bundle().manifest.base
    seen = (store.reviews.versions(review.id, "base") if review else None) or {}
    named: Versions = {
        path: None if image == ABSENT else seen.get(path) or Version(image, PLAIN_MODE)
        for path, image in images.items()
    }
    return plan.tree | named


def _contents(files: dict[str, _Found]) -> dict[str, bytes]:
    plain = {path: each.content for path, each in files.items() if not each.is_link}
    return {path: content for path, content in plain.items() if content is not None}


def _holds_markers(file: _Found) -> bool:
    return has_markers(file.content or b"", CONFLICT_LABELS)


def _merge(base: _Found, today: _Found, proposed: _Found) -> Merge:
    """Where the base was not kept, every difference between the two sides conflicts."""
    is_lost = base.version is not None and base.content is None
    has_link = any(each.is_link for each in (base, today, proposed))
    has_no_lines = has_link or (is_lost and None in (today.content, proposed.content))
    if has_no_lines and (today.is_link, today.content) != (proposed.is_link, proposed.content):
        return whole_conflict(today.content, proposed.content)
    return three_way(base.content, today.content, proposed.content)


def _from_markers(
    path: str, base: _Found, today: _Found, proposed: _Found, is_masked: bool
) -> ConflictedFile:
    file = ConflictedFile.from_markers(path, proposed.content or b"", _MARKER_LABELS, is_masked)
    if file.hunks and not file.parts[-1] and not (base.content or b"\n").endswith(b"\n"):
        last = file.hunks[-1]  # its markers gave each side a line break that the file never had
        last.ours = (last.ours or b"").removesuffix(file.newline)
        last.theirs = (last.theirs or b"").removesuffix(file.newline)
    if today.content == base.content:
        return file
    if file.stray or today.is_link:
        message = f"{path} holds conflict markers, and has changed again. Reject the plan."
        raise AxiomError(Code.CONFLICT, message, path)
    # The project has moved on again. What stands between the markers must still conflict.
    ours, theirs, unknown = (
        b"".join(text(part) or b"" if isinstance(part, Hunk) else part for part in file.parts)
        for text in (attrgetter("ours"), attrgetter("theirs"), lambda _: _UNKNOWN_LINES)
    )
    earlier = three_way(ours, base.content, unknown).content()
    merge = three_way(earlier, today.content, theirs)
    file = ConflictedFile(path, merge, _MARKER_LABELS, masked=is_masked)
    for hunk in file.hunks:
        hunk.base = None
    return file


def _modes(
    base: Version | None, today: Version | None, proposed: Version | None
) -> tuple[int, int]:
    """They differ only if both sides changed the mode. Without a base, the plan's holds."""
    if today is None or proposed is None:
        mode = only.mode if (only := today or proposed) else PLAIN_MODE
        return mode, mode
    if today.is_link or proposed.is_link:
        return today.mode, proposed.mode
    keeps_ours = base is not None and base.mode == proposed.mode
    keeps_theirs = base is None or base.mode == today.mode
    return (
        proposed.mode if keeps_theirs else today.mode,
        today.mode if keeps_ours else proposed.mode,
    )


def _mode_conflict(text: ConflictedFile, modes: tuple[int, int]) -> ConflictedFile | None:
    if text.is_whole or modes[0] == modes[1]:
        return None
    ours, theirs = (f"mode {each:04o}\n".encode() for each in modes)
    return ConflictedFile(f"{text.path} (mode)", whole_conflict(ours, theirs), LABELS)
