"""How much of a past change a version of its file holds, and putting it into another version."""

import re
from collections import Counter
from functools import cached_property
from typing import Literal, NamedTuple

from axiom_tui.diff.edits import LineEdit, line_edits
from axiom_tui.diff.git_patch import Blob
from axiom_tui.diff.merge import Conflict, lines_of, three_way
from axiom_tui.model.change import LINK_MODE

_WORD = re.compile(rb"[\w\x80-\xff]+")


class Sign(NamedTuple):
    """One thing that a change did, and that a version shows."""

    kind: Literal["added", "removed", "content", "mode", "rewritten", "displaced", "other"]
    line: int = 0

    @property
    def is_certain(self) -> bool:
        """The others only show that the old state is gone, as it is after a later edit too."""
        return self.kind in ("added", "removed", "content", "mode")


Signs = frozenset[Sign]


class Merged(NamedTuple):
    file: Blob | None
    is_clean: bool


class FileEdit:
    """One file going from one version to another, with git's modes. An absent file is None."""

    def __init__(self, before: Blob | None, after: Blob | None) -> None:
        self.before = before
        self.after = after

    def signs_in(self, file: Blob | None) -> Signs:
        before, after = self.before, self.after
        if file == before:
            return frozenset()
        if file is None or after is None:
            return frozenset([Sign("content")] if file == after else [])
        has_mode = before and before.mode != after.mode == file.mode
        return frozenset([*[Sign("mode")] * bool(has_mode), *self._of_the_content(after, file)])

    def is_all_of_it(self, signs: Signs) -> bool:
        return all(each in signs for each in self.signs_in(self.after) if each.is_certain)

    def is_edited_in(self, file: Blob | None) -> bool:
        """Whether half of its new words are there. Lines that were written anew have fewer."""
        before = _words_of(self.before)
        brought = _words_of(self.after) - before
        return 2 * (brought & (_words_of(file) - before)).total() >= brought.total()

    def put_into(self, file: Blob | None, prefers_the_file: bool = False) -> Merged:
        """Where they conflict, the change wins unless the file is preferred."""
        if file == self.before:
            return Merged(self.after, True)
        base = self._with_hunks_that_are_in(file, is_one_line_enough=prefers_the_file)
        return _merged(base, file, self.after, prefers_the_file)

    def taken_from(self, file: Blob | None, signs: Signs) -> Blob | None:
        """Only the hunks with one of these signs go. Any other would bring lines it never had."""
        before, after = self.before, self.after
        if file and before and after and file != after and self._has_lines and _is_text(file):
            lines = list(self._new)
            for hunk, found in reversed(list(zip(self._hunks, self._by_hunk(file), strict=True))):
                if not signs.isdisjoint(found):
                    lines[hunk.new_start : hunk.new_end] = self._old[hunk.old_start : hunk.old_end]
            before = before._replace(content=b"".join(lines))
        return _merged(after, file, before, prefers_ours=False).file

    @cached_property
    def _has_lines(self) -> bool:
        return self.after is not None and all(map(_is_text, (self.before, self.after)))

    @cached_property
    def _old(self) -> list[bytes]:
        return lines_of(self.before.content if self.before else b"")

    @cached_property
    def _new(self) -> list[bytes]:
        return lines_of(self.after.content if self.after else b"")

    @cached_property
    def _hunks(self) -> list[LineEdit]:
        return line_edits(self._old, self._new)

    def _of_the_content(self, after: Blob, file: Blob) -> list[Sign]:
        before = self.before
        if before and before.content in (after.content, file.content):
            return []
        if self._has_lines and self._hunks and _is_text(file):
            is_new = [Sign("other")] if before is None else []
            return is_new + [each for signs in self._by_hunk(file) for each in signs]
        return [Sign("other"), *[Sign("content")] * (file.content == after.content)]

    def _by_hunk(self, file: Blob) -> list[list[Sign]]:
        old, new, lines = self._old, self._new, self._lines_of(file)
        since_before = self._hunks if lines == new else line_edits(old, lines)
        covering = {n: edit for edit in since_before for n in range(edit.old_start, edit.old_end)}
        brought = {line for edit in since_before for line in lines[edit.new_start : edit.new_end]}
        grown = {
            place
            for edit in since_before
            if edit.new_count > edit.old_count
            for place in range(edit.old_start, edit.old_end + 1)
        }
        lost = {n for edit in line_edits(new, lines) for n in range(edit.old_start, edit.old_end)}
        found = []
        for hunk in self._hunks:
            added, signs = _telling(new, hunk.new_start, hunk.new_end), []
            # A line that the file had anyway can be aligned with an equal one that was added.
            if any(new[n] in brought for n in added):
                signs += [Sign("added", n) for n in added if n not in lost]
            for n in _telling(old, hunk.old_start, hunk.old_end):
                if edit := covering.get(n):
                    is_removal = not added and edit.new_count < edit.old_count
                    signs += [Sign("rewritten", n), *[Sign("removed", n)] * is_removal]
            if not hunk.old_count and hunk.old_start in grown:
                signs.append(Sign("displaced", hunk.old_start))
            found.append(signs)
        return found

    def _lines_of(self, file: Blob) -> list[bytes]:
        """With the change's line endings, if someone has converted the file."""
        content = file.content
        has_crlf = {b"\r\n" in each.content for each in (self.before, self.after) if each}
        if has_crlf == {False}:
            content = content.replace(b"\r\n", b"\n")
        elif has_crlf == {True} and b"\r\n" not in content:
            content = content.replace(b"\n", b"\r\n")
        return lines_of(content)

    def _with_hunks_that_are_in(self, file: Blob | None, is_one_line_enough: bool) -> Blob | None:
        """The base for a merge. Beside another edit, such a hunk would go in twice."""
        if not (file and self.before and self.after and self._has_lines and _is_text(file)):
            return self.before
        lines = list(self._old)
        hunks = zip(self._hunks, self._by_hunk(file), self._by_hunk(self.after), strict=True)
        for hunk, found, whole in reversed(list(hunks)):
            is_begun = is_one_line_enough and any(each.is_certain for each in found)
            if is_begun or set(found) >= {each for each in whole if each.kind != "displaced"}:
                lines[hunk.old_start : hunk.old_end] = self._new[hunk.new_start : hunk.new_end]
        return self.before._replace(content=b"".join(lines))


def _is_text(file: Blob | None) -> bool:
    return file is None or (file.mode != LINK_MODE and b"\0" not in file.content)


def _words_of(file: Blob | None) -> Counter[bytes]:
    return Counter(_WORD.findall(file.content) if file else ())


def _telling(lines: list[bytes], start: int, end: int) -> list[int]:
    """Blank lines and brackets are everywhere, so they count only where there is nothing else."""
    return [n for n in range(start, end) if _WORD.search(lines[n])] or list(range(start, end))


def _merged(
    base: Blob | None, ours: Blob | None, theirs: Blob | None, prefers_ours: bool
) -> Merged:
    if ours in (base, theirs) or theirs == base:
        return Merged(theirs if ours == base else ours, True)
    as_a_whole = Merged(ours if prefers_ours else theirs, False)
    if not (ours and theirs) or any(
        each and each.mode == LINK_MODE for each in (base, ours, theirs)
    ):
        return as_a_whole
    merge = three_way(base and base.content, ours.content, theirs.content)
    if merge.parts is None:
        return as_a_whole

    def text(part: bytes | Conflict) -> bytes:
        if isinstance(part, Conflict):
            return part.ours if prefers_ours else part.theirs
        return part

    mode = ours.mode if base and base.mode == theirs.mode else theirs.mode
    return Merged(Blob(b"".join(map(text, merge.parts)), mode), merge.is_clean)
