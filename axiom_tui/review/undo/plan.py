"""What taking back past writes would do to the tree as it is now. Nothing is written here."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from axiom_tui.diff.merge import merge
from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.engine.compile.draft import File, compile_draft, draft_of
from axiom_tui.engine.write.past import find_content
from axiom_tui.engine.write.restore import content_gone, keeping_later_chmod
from axiom_tui.engine.write.rollback import edited_since
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.change import Change, Version, Versions, image_of
from axiom_tui.model.decision import Inverse
from axiom_tui.model.digests import ABSENT, sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count, some
from axiom_tui.review.history.writes import PastWrite, UndoRange
from axiom_tui.store.store import Store

Strategy = Literal["refuse", "merge", "force"]
"""What to do about edits that were made since."""
UndoMethod = Literal["rollback", "reapply", "inverse"]
"""AXIOM's own kind of rollback; the plan itself once more; or an undo that is a plan of its own."""

_LABELS = "edited since", "before the change"


@dataclass
class UndoPlan:
    store: Store = field(repr=False)
    undo_range: UndoRange
    strategy: Strategy
    tree: Versions = field(default_factory=dict)
    wanted: Versions = field(default_factory=dict)
    edits: list[Change] = field(default_factory=list)
    """What others did to these files: from the gate's version to theirs."""
    conflicts: list[str] = field(default_factory=list)
    _merged: dict[str, bytes] = field(default_factory=dict, repr=False)
    _lost: list[str] = field(default_factory=list)
    _bundles: dict[tuple[str, str], Bundle] = field(default_factory=dict, repr=False)
    """By path and hash, the plan whose blobs or backups may hold that content."""

    def __post_init__(self) -> None:
        for past in self.undo_range.writes:
            for change in past.write.changes:
                for version in filter(None, [change.before, change.after]):
                    self._bundles[change.path, version.sha256] = past.bundle
                self._take_back(change)

    @property
    def first(self) -> PastWrite:
        return self.undo_range.writes[-1]

    @property
    def verb(self) -> str:
        return "undo" if self.first.entry.event == "applied" else "redo"

    @property
    def changes(self) -> list[Change]:
        paths = sorted(path for path in self.tree if self.tree[path] != self.wanted[path])
        return [Change(path, self.tree[path], self.wanted[path]) for path in paths]

    @property
    def is_void(self) -> bool:
        """Whether the tree and the records are as wanted already."""
        return not self.changes and (bool(self.undo_range.overtaken) or not self.undo_range.phases)

    @property
    def method(self) -> UndoMethod:
        if len(self.undo_range.writes) != 1 or self.edits or self.undo_range.overtaken:
            return "inverse"
        entry, bundle, _ = self.first
        if entry.event == "applied":
            return "rollback"
        # The plan's own manifest must say just what is wanted, on just this tree.
        artifacts, base = bundle.manifest.artifacts, bundle.manifest.base
        writes = {each.path: each.sha256 or ABSENT for each in artifacts}
        same = writes == _images(self.wanted) and base in ({}, _images(self.tree))
        return "reapply" if same else "inverse"

    @property
    def bundle(self) -> Bundle:
        """Its digest confirms the undo."""
        return self.compiled.bundle if self.method == "inverse" else self.first.bundle

    @property
    def inverse(self) -> Inverse:
        modes = {path: wanted.mode for path, wanted in self.wanted.items() if wanted}
        folders = {folder for past in self.undo_range.writes for folder in past.write.new_folders}
        own = self.bundle.manifest_digest if self.method == "reapply" else None
        phases = {
            digest: phase for digest, phase in self.undo_range.phases.items() if digest != own
        }
        return Inverse(phases, modes, sorted(folders))

    @property
    def edited(self) -> list[str]:
        return list(dict.fromkeys(edit.path for edit in self.edits))

    @cached_property
    def compiled(self) -> Compiled:
        """The undo as a plan. The same tree and history always give the same digest."""
        self.require_possible()
        # A plan needs a file, even where only the records have to change.
        paths = [change.path for change in self.changes] or [min(self.tree)]
        files = {path: self._file(path) for path in paths}
        name, intent = self._words()
        metadata = {"undoes": self.undo_range.phases}
        return compile_draft(draft_of(name, intent, files, self.tree, metadata=metadata))

    def read(self, path: str, sha256: str) -> bytes | None:
        if sha256 in self._merged:
            return self._merged[sha256]
        return find_content(self.store, self._bundles.get((path, sha256)), path, sha256)

    def require_possible(self) -> None:
        if self.edits and self.strategy == "refuse" and self.undo_range.overtaken:
            message = (
                f"{self.undo_range.overtaken} If its change is in the files all the same, merge."
            )
            raise AxiomError(Code.CONFLICT, message)
        if self.edits and self.strategy == "refuse":
            raise edited_since(self.edited)
        self.require_contents()
        if self.conflicts:
            message = (
                f"The undo conflicts with later edits in {some(self.conflicts)}. "
                "Resolve that by hand, or force to set the edits aside."
            )
            raise AxiomError(Code.CONFLICT, message, self.conflicts[0], conflicts=self.conflicts)

    def require_contents(self) -> None:
        lost = self._lost + [
            path
            for path, _, wanted in self.changes
            if wanted and self.read(path, wanted.sha256) is None
        ]
        if lost:
            raise content_gone(list(dict.fromkeys(lost)))

    def _take_back(self, change: Change) -> None:
        path = change.path
        if path not in self.tree:
            self.tree[path] = self.wanted[path] = self.store.tree.version(path)
        now = self.wanted[path]
        wanted = keeping_later_chmod(change, now)
        if image_of(now) != image_of(change.after):
            self.edits.append(Change(path, change.after, now))
            if self.strategy == "merge":
                wanted = self._merge(change, now)
            elif wanted and now and change.after and change.after.mode == wanted.mode:
                wanted = Version(wanted.sha256, now.mode)  # a later chmod stays
        self.wanted[path] = wanted

    def _merge(self, change: Change, now: Version | None) -> Version | None:
        path, before, after = change
        versions = after, now, before
        contents = [each and self.read(path, each.sha256) for each in versions]
        if any(each and data is None for each, data in zip(versions, contents, strict=True)):
            self._lost.append(path)
            return now
        base, ours, theirs = contents
        content, conflicts = merge(base, ours, theirs, _LABELS)
        if conflicts and path not in self.conflicts:
            self.conflicts.append(path)
        changed_its_mode = before and after and before.mode != after.mode
        mode_of = before if changed_its_mode else now or before
        if content is None or mode_of is None:
            return None
        self._merged[sha256_hex(content)] = content
        return Version(sha256_hex(content), mode_of.mode)

    def _file(self, path: str) -> File | None:
        wanted = self.wanted[path]
        if wanted is None:
            return None
        content = self.read(path, wanted.sha256)
        if content is None:
            raise content_gone([path])
        return File(content, wanted.executable)

    def _words(self) -> tuple[str, str]:
        entry, later = self.first.entry, len(self.undo_range.writes) - 1
        name, intent = f"{self.verb}-{entry.name}", f"{self.verb.capitalize()} {entry.name}"
        if later:
            name, intent = f"{name}-and-later", f"{intent} and {count(later, 'later change')}"
        if self.edits:
            merging = self.strategy == "merge"
            intent += ", keeping later edits" if merging else ", setting later edits aside"
        return name, f"{intent}."


def _images(versions: Versions) -> dict[str, str]:
    return {path: image_of(version) for path, version in versions.items()}
