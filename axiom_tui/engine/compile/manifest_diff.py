"""How two manifests differ in what they write."""

from pydantic import Field

from axiom_tui.model.bundle import Manifest
from axiom_tui.model.wire import Hex, RelPath, Wire


class ChangedArtifact(Wire):
    """None stands for a delete."""

    path: RelPath
    before: Hex | None = Field(alias="from")
    after: Hex | None = Field(alias="to")


class ManifestDiff(Wire):
    added: list[RelPath]
    removed: list[RelPath]
    changed: list[ChangedArtifact]


def diff_manifests(old: Manifest, new: Manifest) -> ManifestDiff:
    """As in AXIOM, only content counts: another mode, or `create` for `overwrite`, does not."""
    before = {artifact.path: artifact.sha256 for artifact in old.artifacts}
    after = {artifact.path: artifact.sha256 for artifact in new.artifacts}
    changed = [
        ChangedArtifact.model_validate({"path": path, "from": before[path], "to": after[path]})
        for path in sorted(before.keys() & after.keys())
        if before[path] != after[path]
    ]
    return ManifestDiff(
        added=sorted(after.keys() - before.keys()),
        removed=sorted(before.keys() - after.keys()),
        changed=changed,
    )
