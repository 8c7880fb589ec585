"""One file of a preview. Its contents are read, and compared, only when asked for."""

import json
from dataclasses import dataclass, field
from typing import Literal

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.model.change import ReadContent, Version
from axiom_tui.model.digests import fingerprint
from axiom_tui.review.preview.views import Sides, as_cells, masked

Role = Literal["change", "drift"]
"""Drift is what others did to a file. It is shown beside the change and never written."""

_VIEW_NOTES = {"masked": "ignored by git, values masked", "cells": "as cells"}


@dataclass(eq=False)
class FileChange:
    path: str
    before: Version | None
    after: Version | None
    read: ReadContent = field(repr=False)
    role: Role = "change"
    remark: str = ""
    renamed_from: str | None = None
    diff: FileDiff | None = field(default=None, repr=False)
    """None until `load` has run."""
    start: FileDiff | None = field(default=None, repr=False)
    """The first edits of a long diff, to be shown until `load` has run."""
    missing: str = ""
    """Which content could not be found, once `load` has run."""
    view: Literal["masked", "cells"] | None = None
    """How the diff differs from the file's bytes, if it does."""

    @property
    def can_show_as_text(self) -> bool:
        return self.view == "cells" or bool(self.diff and self.diff.binary)

    def load(self, as_text: bool = False) -> FileDiff:
        start = self.start
        if as_text and self.can_show_as_text:
            self.diff = self._compare(as_text=True)
        elif self.diff is None:
            self.diff = start.completed() if start else self._compare(as_text)
        self.start = None
        return self.diff

    def load_start(self) -> FileDiff:
        """Quick, whatever the file. Unless the diff is long, this loads all of it."""
        if known := self.diff or self.start:
            return known
        diff = self._compare(start_only=True)
        if diff.is_complete:
            self.diff = diff
        else:
            self.start = diff
        return diff

    def _compare(self, as_text: bool = False, start_only: bool = False) -> FileDiff:
        old, new = self.contents()
        if self.after and new is None:
            self.missing = "The content to write is not stored."
            old = None
        elif self.before and old is None:
            consequence = ", so this is the whole new file" if self.after else ""
            self.missing = f"The earlier content is gone{consequence}."
        return FileDiff(*self._as_shown(old, new, as_text), as_text, start_only)

    def _as_shown(self, old: bytes | None, new: bytes | None, as_text: bool) -> Sides:
        if self.view == "masked":
            return masked(old, new)
        cells = as_cells(old, new) if self.path.endswith(".ipynb") and not as_text else None
        self.view = "cells" if cells else None
        return cells or (old, new)

    def contents(self) -> tuple[bytes | None, bytes | None]:
        old = self.before and self.read(self.renamed_from or self.path, self.before.sha256)
        return old, self.after and self.read(self.path, self.after.sha256)

    @property
    def letter(self) -> str:
        if self.role == "drift":
            return "~"
        if self.renamed_from:
            return "R"
        return "D" if self.after is None else "M" if self.before else "A"

    @property
    def title(self) -> str:
        return f"{self.renamed_from} → {self.path}" if self.renamed_from else self.path

    @property
    def notes(self) -> list[str]:
        """All that changes or matters about the file besides its lines."""
        notes = [self.remark] if self.remark else []
        notes += [_VIEW_NOTES[self.view]] if self.view else []
        diff = self.diff or self.start
        return notes + self._version_notes() + (diff.notes if diff else [])

    @property
    def fingerprint(self) -> str:
        """The same for the same change to the same file, in whichever plan."""
        return fingerprint(
            json.dumps([self.role, self.renamed_from, self.path, self.before, self.after])
        )

    def _version_notes(self) -> list[str]:
        before, after = self.before, self.after
        if after is None:
            if before is None:
                return ["already absent"]
            return ["deleted link" if before.is_link else "deleted"]
        if before is None:
            return ["new link"] if after.is_link else ["new", *["executable"] * after.executable]
        if before.is_link != after.is_link:
            return ["file → link" if after.is_link else "link → file"]
        notes = ["link"] if after.is_link else []
        if before.sha256 == after.sha256:
            notes.append("same content")
        if before.mode != after.mode:
            notes.append(f"mode {before.mode:04o} → {after.mode:04o}")
        return notes
