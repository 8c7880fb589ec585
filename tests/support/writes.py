"""One sample change, and the ways in which a reviewer sets the engine going."""

import json
import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from axiom_tui.engine.compile.compiler import compile_plan
from axiom_tui.engine.write.context import WriteContext, unwatched
from axiom_tui.engine.write.sealing import seal_changes
from axiom_tui.engine.write.swap import versions_now
from axiom_tui.model.change import LINK_MODE, Change, Version
from axiom_tui.model.decision import Actor
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import Code
from axiom_tui.model.plan import Plan
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.gate.transaction import transaction
from axiom_tui.review.maintenance.fsck import verify
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.undo import apply as undo
from axiom_tui.review.undo import recover as recovery
from axiom_tui.store import layout
from axiom_tui.store.store import Store
from tests.support.programs import git
from tests.support.projects import plan_document, sealed, write_files

OLD = {
    "a.txt": (b"old a\n", 0o600),
    "b.txt": (b"old b\n", 0o644),
    "bystander.txt": (b"not in the plan\n", 0o644),
}
NEW = {
    "a.txt": (b"new a\n", 0o600),
    "bystander.txt": (b"not in the plan\n", 0o644),
    "c/run": (b"new c\n", 0o755),
}


def sample(root):
    """Lay out OLD and seal the overwrite, delete and create that make it NEW."""
    for path, (content, mode) in OLD.items():
        write_files(root, {path: content})
        (root / path).chmod(mode)
    files = {"a.txt": "new a\n", "b.txt": None, "c/run": "new c\n"}
    return sealed(root, "sample", files, executable=["c/run"])


def rootless(root, files):
    """A bundle with no `preImage`, which is not stored."""
    plan = Plan.from_wire(plan_document(root, "rootless", files), Code.INVALID_PLAN, "The plan")
    return compile_plan(plan, None).bundle


def opened(root):
    return closing(Store(root))


def write_context(progress=unwatched):
    return WriteContext(Actor("script", "script"), progress=progress)


def apply(root, bundle, progress=unwatched, shown=None):
    with Project(root) as project:
        return approve(project, bundle, bundle.manifest_digest, write_context(progress), shown)


def take_back(root, digest, progress=unwatched):
    with opened(root) as store:
        request = undo.UndoRequest(undo.latest_entry(store, digest, "applied"))
        return undo.carry_out(store, request, digest, write_context(progress))


def rewind(root, digest):
    """Take back the plan and all later ones."""
    with opened(root) as store:
        request = undo.UndoRequest(undo.latest_entry(store, digest, "applied"), and_later=True)
        confirmation = undo.undo_plan_for(store, request).change_set.digest
        return undo.carry_out(store, request, confirmation, write_context())


def recover(root, progress=unwatched):
    with opened(root) as store:
        return recovery.recover(store, write_context(progress))


def before_step(activity, index, action):
    """A progress callback that acts just before one step."""

    def progress(doing, done, total):
        if (doing, done) == (activity, index):
            action()

    return progress


def damage(root):
    with opened(root) as store:
        return verify(store).damage


def state(root, digest):
    with opened(root) as store:
        return plan_state_of(store, digest).state


def copies(root):
    with opened(root) as store:
        return {store.copies.read(sha256) for sha256 in store.copies.hashes()}


def loose_ends(root):
    with opened(root) as store:
        return [
            *store.journals.in_flight(),
            *store.operations.under_way("writing"),
            *store.operations.unexported(),
        ]


def chain_states(root):
    with opened(root) as store:
        return [entry.state for entry in store.chain.read().entries]


def document(root, folder, digest):
    return json.loads((root / layout.document(folder, digest)).read_bytes())


class Link(NamedTuple):
    target: str


def lay_out(root, files):
    """Files, given as bytes, and links."""
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            (root / path).symlink_to(content.target)
        else:
            (root / path).write_bytes(content)


def contents(root):
    """The tree as `lay_out` takes it."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in (".axiom", ".git")]
        for path in (Path(folder, name) for name in [*folders, *files]):
            if path.is_symlink():
                found[path.relative_to(root).as_posix()] = Link(os.readlink(path))
            elif path.is_file():
                found[path.relative_to(root).as_posix()] = path.read_bytes()
    return found


def change_set_for(store, files, name="reshape"):
    """From the tree as it is to these files and links. None deletes."""
    tree, data, changes = versions_now(store.tree, sorted(files)), {}, []
    for path, wanted in sorted(files.items()):
        after = None
        if wanted is not None:
            is_link = isinstance(wanted, Link)
            data[path] = os.fsencode(wanted.target) if is_link else wanted
            after = Version(sha256_hex(data[path]), LINK_MODE if is_link else 0o644)
        changes.append(Change(path, tree[path], after))
    return seal_changes(name, "Reshape the tree.", changes, lambda path, _: data[path])


def write_changes(root, files, name="reshape", progress=unwatched):
    """Write what no plan document could ask for, and give its digest."""
    with opened(root) as store, transaction(store, write_context(progress), name) as gate:
        return gate.write(change_set_for(store, files, name)).digest


def make_repository(root):
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init", "--quiet", "--template=")
