"""How two manifests differ in what they write."""

from pydantic import Field

from axiom_tui.model.bundle import Manifest
from axiom_tui.model.digests import PREFIX
from axiom_tui.model.wire import Digest, RelPath, Wire


class ChangedArtifact(Wire):
    """None stands for a delete."""

    path: RelPath
    before: Digest | None = Field(alias="from")
    after: Digest | None = Field(alias="to")


class ManifestDiff(Wire):
    added: list[RelPath]
    removed: list[RelPath]
    changed: list[ChangedArtifact]


def diff_manifests(old: Manifest, new: Manifest) -> ManifestDiff:
    """As in AXIOM, only content counts: another mode, or `create` for `overwrite`, does not."""
    before, after = _digests(old), _digests(new)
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


def _digests(manifest: Manifest) -> dict[str, str | None]:
    return {each.path: each.sha256 and PREFIX + each.sha256 for each in manifest.artifacts}
