"""What has happened in a root: the log, with any damage to AXIOM's chain marked in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from axiom_tui.model.operation import CommitState, Operation
from axiom_tui.model.turn import Origin, Turn
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.store import Store

_BUNDLES_A_STEP = 25


def history(store: Store, most: int | None = None, with_derived: bool = True) -> list[Operation]:
    """Newest first. A plan of AXIOM's that `index_all` has not reached is named by its digest."""
    chain = import_foreign(store)
    entries = store.operations.history(None if chain.error else most, with_derived)
    return _with_damage(store, entries)[:most] if chain.error else entries


def whole_history(
    store: Store, most: int | None = None, with_derived: bool = True
) -> list[Operation]:
    """With every plan's name."""
    for _ in index_all(store, skipped=set()):
        pass
    return history(store, most, with_derived)


def without_derived(entries: list[Operation]) -> list[Operation]:
    """One entry for each thing that was done."""
    return [entry for entry in entries if not entry.is_derived]


def by_turn(entries: Sequence[Operation]) -> list[Operation]:
    """Each turn's entries together, under a heading, at the place of its newest."""
    groups: dict[object, list[Operation]] = defaultdict(list)
    for entry in entries:
        key = (entry.root, entry.turn.id) if entry.turn and entry.turn.prompt else entry.key
        groups[key].append(entry)
    rows = []
    for group in groups.values():
        if (turn := group[0].turn) and turn.prompt:
            rows.append(_heading(turn, group))
        rows += group
    return rows


def _heading(turn: Turn, entries: list[Operation]) -> Operation:
    """Its `files` counts writes. Their lines are not summed, since one can undo another."""
    writes = [each for each in entries if each.event == "applied" and not each.taken_back]
    return Operation(
        entries[-1].id,
        "turn",
        entries[0].at,
        name=turn.title,
        agent=turn.agent,
        files=len(writes),
        root=entries[0].root,
        origin=Origin(turn.session, turn.id),
        turn=turn,
        in_git=CommitState.of_all([each.in_git for each in reversed(entries)]),
    )


def index_all(store: Store, skipped: set[str]) -> Iterator[None]:
    """Index the manifests that are not indexed yet, latest applies first, in short steps.

    Those that cannot be read are added to `skipped`, and not tried again.
    """
    unknown = store.bundles.listing().keys() - store.plan_index.digests() - skipped
    if not unknown:
        return
    order = {digest: line for line, (digest, _) in store.operations.lines().items()}
    digests = sorted(unknown, key=lambda digest: -order.get(digest, len(order) + 1))
    for start in range(0, len(digests), _BUNDLES_A_STEP):
        step = digests[start : start + _BUNDLES_A_STEP]
        found = {digest: store.bundles.find(digest) for digest in step}
        skipped.update(digest for digest, bundle in found.items() if bundle is None)
        store.plan_index.add(bundle for bundle in found.values() if bundle)
        yield


def _with_damage(store: Store, entries: list[Operation]) -> list[Operation]:
    """A damaged line is marked on its operation. One never seen whole has its own entry."""
    chain, known = store.chain.read(), store.operations.lines()
    unreadable = (number for number, line in enumerate(chain.entries, start=1) if line is None)
    errors = {number: f"line {number} of the chain is not a valid entry" for number in unreadable}
    if first := chain.status.error:
        errors[first.seq] = str(first)
    marked = [entry._replace(error=errors.get(entry.line or 0)) for entry in entries]
    for line in sorted(errors.keys() - known.keys()):
        earlier = (index for index, each in enumerate(marked) if each.line and each.line < line)
        place = next(earlier, len(marked))
        at = marked[place].at if marked[place:] else ""
        corrupt = Operation(-line, "corrupt", at, seq=line, line=line, name=f"line {line}")
        marked.insert(place, corrupt._replace(root=store.root, error=errors[line]))
    return marked
