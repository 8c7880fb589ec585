"""A unified diff that an agent may read: no private file, and no credential."""

from collections.abc import Iterable, Iterator

from axiom_tui.diff.unified import unified_diff
from axiom_tui.review.privacy import Privacy
from axiom_tui.review.redaction import redacted_file, secret_lines

Sides = tuple[str, bytes | None, bytes | None]
"""A file's path, old content and new content."""


def redacted_diff(files: Iterable[Sides], privacy: Privacy, most_bytes: int) -> str:
    """Remarks on what it leaves out come first, where `git apply` passes over them."""
    remarks = []

    def shown() -> Iterator[Sides]:
        for path, old, new in files:
            if old == new:
                continue
            if reason := privacy.reason_to_hide(path):
                remarks.append(f"[{path} {reason}, so its change is not shown.]\n")
                continue
            safe_old = old and redacted_file(old)
            safe_new = new and redacted_file(new, earlier=old or b"")
            # Writing the mark back in a credential's place would look like no change.
            if safe_old == safe_new or (safe_old != old and _loses_a_credential(old, new)):
                remarks.append(f"[A line with a credential changes in {path}.]\n")
            yield path, safe_old, safe_new

    diff = unified_diff(shown(), most_bytes)
    return "".join(remarks) + diff


def _loses_a_credential(old: bytes | None, new: bytes | None) -> bool:
    return not secret_lines(old or b"").keys() <= set((new or b"").split(b"\n"))
