"""Writing with the gate turned off: no checks, no journal and no `.axiom/`."""

from axiom_tui.engine import results
from axiom_tui.engine.modes import version_after
from axiom_tui.model.bundle import Artifact
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.journal import FileResult
from axiom_tui.model.paths import require_writable_paths
from axiom_tui.model.wire import Sha256
from axiom_tui.review.drafting import Draft
from axiom_tui.store.durable import publish
from axiom_tui.store.tree import Tree


def write_plainly(tree: Tree, draft: Draft) -> list[FileResult]:
    require_writable_paths(draft.files)
    written = []
    for wanted in sorted(draft.plan.artifacts, key=lambda each: each.path):
        path = wanted.path
        file, before = draft.files[path], draft.base[path]
        digest = Sha256(sha256=sha256_hex(file.content)) if file else None
        artifact = Artifact(path=path, op=wanted.op, mode=wanted.mode, digest=digest)
        after = version_after(artifact, before)
        if file and after:
            publish(tree, path, file.content, after.mode)
        else:
            tree.remove(path)
        written.append(results.file_result(artifact, existed=before is not None))
    return written
