"""Whatever a REF names, as a patch for `git apply`."""

from dataclasses import dataclass, field
from pathlib import Path

from axiom_tui.diff.git_patch import Blob, Format, file_patch
from axiom_tui.engine.write.net import net_changes
from axiom_tui.engine.write.past import changes_of
from axiom_tui.model.change import Change, ReadContent, Version
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation, omissions_of
from axiom_tui.model.turn import Omission
from axiom_tui.review.history.details import details_of
from axiom_tui.review.history.refs import group_named, writes_behind, writes_in_range
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import files_of_net, preview_of
from axiom_tui.review.state.refs import numbered_entry, resolve, with_number_sign
from axiom_tui.store.data_path import checkout_around
from axiom_tui.store.git.run import git_text
from axiom_tui.store.store import Store

_MASKED = "is ignored by git, and may hold secrets"
_IGNORED = "is ignored by git"
_ONLY_PERMISSIONS = "changes only in permissions that git does not keep"


@dataclass
class Patch:
    parts: dict[str, bytes] = field(default_factory=dict)
    """By path."""
    left_out: list[Omission] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def content(self) -> bytes:
        return b"".join(self.parts[path] for path in sorted(self.parts))


def patch_of(store: Store, ref: str, only_utf8: bool = False) -> Patch:
    files, writes = _files_and_writes(store, ref)
    visibility = store.changes.visibility([each.id for each in writes])
    patch = Patch(left_out=omissions_of(writes))
    prefix = _prefix_in_checkout(store.root)
    form = Format(git_text(store.root, "rev-parse", "--show-object-format") or "sha1", only_utf8)
    for file in (each for each in files if each.role == "change"):
        for path, before, after in _without_rename(file):
            if before == after:
                continue
            if file.view == "masked" or path in visibility:
                reason = _MASKED if file.view == "masked" else _IGNORED
                patch.left_out.append(Omission(path, reason))
                continue
            old, new = _blob(file.read, path, before), _blob(file.read, path, after)
            if part := file_patch(prefix + path, old, new, form):
                patch.parts[path] = part
            else:
                patch.left_out.append(Omission(path, _ONLY_PERMISSIONS))
        if file.remark and file.path in patch.parts:
            patch.remarks.append(f"{file.path}: {file.remark}.")
    return patch


def _prefix_in_checkout(root: Path) -> str:
    """`git apply` reads paths from the top of the checkout, and skips those outside its folder."""
    checkout = checkout_around(str(root))
    return "".join(f"{name}/" for name in root.relative_to(checkout[0]).parts) if checkout else ""


def _files_and_writes(store: Store, ref: str) -> tuple[list[FileChange], list[Operation]]:
    ref = with_number_sign(store, ref)
    if ref.startswith("#") and ".." not in ref:
        entry = numbered_entry(store, ref)
        return details_of(store, entry).preview.files, [entry]
    if group := group_named(store, ref):
        writes = group.writes
        net = net_changes(store, writes)
    elif ref.startswith("#"):  # a range holds its undos too, so each write counts as it was made
        writes = writes_in_range(store, ref)
        net = net_changes(store, writes, changes_in=changes_of)
    else:
        plan = resolve(store, ref)
        if plan.problem and not plan.bundle:
            raise plan.invalidity()
        return preview_of(store, plan).files, writes_behind(store, plan)
    visibility = store.changes.visibility([each.id for each in writes])
    return files_of_net(net, visibility), writes


def _without_rename(file: FileChange) -> list[Change]:
    if file.renamed_from:
        return [Change(file.renamed_from, file.before, None), Change(file.path, None, file.after)]
    return [Change(file.path, file.before, file.after)]


def _blob(read: ReadContent, path: str, version: Version | None) -> Blob | None:
    if version is None:
        return None
    content = read(path, version.sha256)
    if content is None:
        message = (
            f"A version of {path} is no longer stored, so no patch can hold its change. "
            "`axiom-tui show` prints what is left."
        )
        raise AxiomError(Code.NOT_FOUND, message, path)
    return Blob.of(version, content)
