"""Taking back a part of unreviewed work, or editing one of its files. Both write at once."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from axiom_tui.engine.write.change_set import ChangeSet, content_gone
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.net import take_out
from axiom_tui.engine.write.prepare import tree_moved
from axiom_tui.engine.write.sealing import seal_changes
from axiom_tui.engine.write.swap import versions_now
from axiom_tui.model.change import Change, Version
from axiom_tui.model.decision import Actor
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.turn import Origin
from axiom_tui.model.wording import some
from axiom_tui.review.gate.transaction import transaction
from axiom_tui.review.history.descriptions import diff_for_an_agent
from axiom_tui.review.record.turns import catch_up
from axiom_tui.review.state.work import Work, require_current
from axiom_tui.store.sessions import set_outbox_flag
from axiom_tui.store.store import Store


@dataclass
class _Contents:
    """The entry's own, and those that the reviewer's step makes."""

    work: Work
    new: dict[str, bytes] = field(default_factory=dict)

    def add(self, content: bytes, mode: int) -> Version:
        self.new[sha256_hex(content)] = content
        return Version(sha256_hex(content), mode)

    def read(self, path: str, sha256: str) -> bytes | None:
        return self.new[sha256] if sha256 in self.new else self.work.net.read(path, sha256)


def needs_a_choice(store: Store, work: Work, paths: Container[str]) -> bool:
    """Whether someone else has edited the same lines of these files, so that an undo must ask."""
    changes = [change for change in work.changes if change.path in paths]
    try:
        return any(
            change.path in work.net.mixed
            or take_out(change, store.tree.current(change.path), work.net.read).conflicts
            for change in changes
        )
    except (AxiomError, OSError):  # such as a link in place of its folder
        return True


def take_back_part(
    store: Store, work: Work, wanted: Mapping[str, bytes | None], actor: Actor
) -> None:
    """`wanted` has what is to be left of the entry's version of each file. None leaves nothing."""
    contents, by_path = _Contents(work), {change.path: change for change in work.changes}
    catch_up(store)
    with transaction(store, WriteContext(actor, origin=_within(work)), work.digest) as gate:
        require_current(store, work)
        changes = []
        for path, now in versions_now(store.tree, sorted(wanted)).items():
            _, before, after = by_path[path]
            if after and (rest := wanted[path]) is not None:
                before = contents.add(rest, after.mode)
            changes.append(Change(path, now, _without(Change(path, before, after), now, contents)))
        change_set = _sealed("Take back", changes, contents)
        _mask(store, work, gate.restore(change_set).id)
    _tell(store, work, "The reviewer took back a part of your work. Do not redo it.", change_set)


def edit_file(
    store: Store, work: Work, path: str, shown: bytes, content: bytes, actor: Actor
) -> None:
    """`shown` is the file as the editor got it.

    An edit of the agent's own lines becomes a part of the entry. Any other is the person's alone.
    """
    contents, written = _Contents(work), next(each for each in work.changes if each.path == path)
    catch_up(store)
    now = store.tree.current(path)
    if now is None or now.sha256 != sha256_hex(shown):
        raise tree_moved(f"{path} changed while you edited it.", "edit", [path])
    change = Change(path, now, contents.add(content, now.mode))
    is_within = take_out(written, change.after, contents.read).conflicts
    context = WriteContext(actor, origin=_within(work) if is_within else Origin())
    change_set = _sealed("Edit", [change], contents)
    with transaction(store, context, work.digest) as gate:
        require_current(store, work)
        if operation := gate.write(change_set):
            _mask(store, work, operation.id)
    _tell(store, work, "The reviewer edited your work. Keep their edit.", change_set)


def _within(work: Work) -> Origin:
    """The entry is the net change of its writes, so a step that joins them changes its diff."""
    last = work.writes[-1].origin
    return Origin(last.session, last.turn, call=last.call, review_state=last.review_state)


def _without(change: Change, now: Version | None, contents: _Contents) -> Version | None:
    result = take_out(change, now, contents.read)
    if result.is_lost:
        raise content_gone([change.path])
    if result.conflicts:
        message = (
            f"Those lines of {change.path} have changed since. "
            "Edit the file, or take it back as a whole and choose what stays."
        )
        raise AxiomError(Code.CONFLICT, message, change.path)
    if result.version and result.content is not None:
        return contents.add(result.content, result.version.mode)
    return result.version


def _sealed(verb: str, changes: list[Change], contents: _Contents) -> ChangeSet:
    paths = [change.path for change in changes]
    intent = f"{verb} {some(paths)} in unreviewed work."
    name = f"{verb} {paths[0].rpartition('/')[2]}"
    last = contents.work.writes[-1].digest
    return seal_changes(name, intent, changes, contents.read, amends=last)


def _mask(store: Store, work: Work, operation: int) -> None:
    store.changes.set_visibility(operation, dict.fromkeys(work.masked, "masked"))


def _tell(store: Store, work: Work, heading: str, change_set: ChangeSet) -> None:
    text = f"{heading} {diff_for_an_agent(store, change_set)}"
    store.messages.add(work.session, text, resumes=False)
    set_outbox_flag(store.data, work.session)
