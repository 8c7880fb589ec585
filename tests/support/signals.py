"""Seal a plan in a real folder, and ask what it raises."""

from axiom_tui.model.change import Version
from axiom_tui.model.digests import sha256_hex
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import preview_of, with_renames
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.signals.parsed import parsed_signals
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.projects import as_bytes, sealed


def raised(root, files, **fields):
    bundle = sealed(root, "edit", files, **fields)
    with Project(root) as project:
        plan = plan_state_of(project.store, bundle.manifest_digest)
        return signals_of(preview_of(project.store, plan))


def places(signals):
    return [(signal.kind, signal.path, signal.line) for signal in signals]


def parsed(before, after):
    """The signals that parsing gives for two trees, without the cost of a project on disk."""
    contents = {}

    def version(content):
        if content is None:
            return None
        sha256 = sha256_hex(as_bytes(content))
        contents[sha256] = as_bytes(content)
        return Version(sha256, 0o644)

    files = [
        FileChange(
            path,
            version(before.get(path)),
            version(after.get(path)),
            lambda _, sha256: contents[sha256],
        )
        for path in sorted({*before, *after})
    ]
    return parsed_signals(with_renames(files))
