"""From what a user typed to the plan that it names."""

import os
import re
from collections.abc import Iterable
from typing import BinaryIO

from axiom_tui.model.bundle import Bundle
from axiom_tui.model.digests import PREFIX, hex_of, short
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.limits import MAX_DOCUMENT_BYTES, MIB
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import some
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.review.state.work import all_work
from axiom_tui.review.state.work_entries import state_of_work
from axiom_tui.store.bundles import parse_bundle
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.store import Store

_HEX = re.compile(r"[0-9a-f]{1,64}")
_LIKE_A_DIGEST = re.compile(r"sha256:.*|[0-9a-f]{7,}")
_MOST_CANDIDATES = 10
_NUMBER = re.compile(r"#[0-9]{1,18}")
RANGE = re.compile(rf"({_NUMBER.pattern})\.\.#?([0-9]{{1,18}})")


def resolve(store: Store, ref: str) -> PlanState:
    """A REF is a digest, a unique prefix of its hex, a number of the log, a file, or a name."""
    ref = with_number_sign(store, ref)
    if ref.startswith("#") and not os.path.isfile(ref):
        ref = numbered_entry(store, ref).digest or ref
    prefix = hex_of(ref.lower())
    if _HEX.fullmatch(prefix):
        entries = {work.digest: work for work in all_work(store)}
        matches = _digests_from(store, PREFIX + prefix, entries)
        if len(matches) == 1 and matches[0] in entries:
            return state_of_work(store, entries[matches[0]])
        if len(matches) == 1:
            return plan_state_of(store, matches[0])
        if matches:
            names = some([short(digest) for digest in matches])
            raise AxiomError(Code.USAGE, f"{ref} begins {names}. Give more of the digest.")
    if os.path.isfile(ref):  # unlike Path.is_file, this does not raise for an impossible name
        bundle = _bundle_in(ref)
        return plan_state_of(store, bundle.manifest_digest, bundle)
    if digest := _digest_named(store, ref):
        return resolve(store, digest)
    raise AxiomError(Code.NOT_FOUND, _why_not_found(store, ref))


def with_number_sign(store: Store, ref: str) -> str:
    """`#12` for a bare 12 that is an entry's number. Anything else stays as it is."""
    if not _NUMBER.fullmatch(f"#{ref}") or ref.startswith("0") or os.path.isfile(ref):
        return ref
    import_foreign(store)
    entry = store.operations.numbered(int(ref))
    if entry is None:
        return ref
    of_work = [work.digest for work in all_work(store)]
    if others := [d for d in _digests_from(store, PREFIX + ref, of_work) if d != entry.digest]:
        message = (
            f"{ref} is an entry's number, and also begins {some([short(d) for d in others])}. "
            f"Write '#{ref}' in quotes for the entry, or give more of the digest."
        )
        raise AxiomError(Code.USAGE, message)
    return f"#{ref}"


def _digest_named(store: Store, name: str) -> str | None:
    """By the name or the title that the app shows. What looks like a digest is never a name."""
    from axiom_tui.review.state.inbox import every_plan

    if not name or _LIKE_A_DIGEST.fullmatch(name):
        return None
    plans = [plan for plan in every_plan(store) if name in (plan.name, plan.title)]
    current = [plan for plan in plans if plan.state != "superseded"] or plans
    found = {plan.digest: f"{short(plan.digest)} ({plan.state})" for plan in current}
    for entry in reversed(store.operations.history(with_derived=False)):
        if entry.digest and entry.event == "applied" and name in (entry.name, entry.title):
            found[entry.digest] = f"{short(entry.digest)} (#{entry.seq}, {entry.fate or 'applied'})"
    if len(found) > 1:
        candidates = some(sorted(found.values()), _MOST_CANDIDATES)
        message = f"Several changes are called {name}: {candidates}. Give the digest of one."
        raise AxiomError(Code.USAGE, message)
    return next(iter(found), None)


def numbered_entry(store: Store, ref: str) -> Operation:
    """For `#12`."""
    if RANGE.fullmatch(ref):
        raise AxiomError(Code.USAGE, f"{ref} is a range, which only `diff` takes. Name one entry.")
    import_foreign(store)
    entry = store.operations.numbered(int(ref[1:])) if _NUMBER.fullmatch(ref) else None
    if entry is None:
        raise AxiomError(Code.NOT_FOUND, f"{ref} never landed. `axiom-tui log` shows what did.")
    return entry


def _why_not_found(store: Store, ref: str) -> str:
    if ref.startswith(("turn:", "session:")):
        return f"Only `diff` and `undo` take {ref}. `axiom-tui log {ref}` lists its changes."
    message = (
        f"No change has the number, name or digest {ref}, and there is no such file. "
        "`axiom-tui log` shows past changes, and `axiom-tui list` those that wait."
    )
    if store.operations.unreviewed():
        return f"{message} Unreviewed work gets a new digest whenever it changes."
    return message


def _digests_from(store: Store, start: str, of_work: Iterable[str]) -> list[str]:
    indexed = store.plan_index.digests(start)
    known = {
        each
        for each in indexed
        if store.bundles.is_stored(each)
        or store.operations.latest_attempt(each)
        or store.operations.of_batch(each)
        or ((review := store.reviews.latest(each)) and review.work)
    }
    unbundled = [*of_work, *store.scanned_plans.digests()]
    known.update(digest for digest in unbundled if digest.startswith(start))
    if start not in known:
        stored = store.bundles.listing().keys() | store.journals.listing().keys()
        known |= {digest for digest in stored if digest.startswith(start)}
    return sorted(known)


def read_document(file: BinaryIO, what: str) -> bytes:
    """Stops at the limit, so that an endless input cannot fill the memory."""
    data = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        message = f"{what} is over the limit of {MAX_DOCUMENT_BYTES // MIB} MiB. Split the plan."
        raise AxiomError(Code.BUNDLE_TOO_LARGE, message)
    return data


def _bundle_in(path: str) -> Bundle:
    try:
        with open(path, "rb") as file:
            bundle = parse_bundle(read_document(file, path), path)
            bundle.manifest.require_whole_base()
            return bundle
    except OSError as error:
        raise AxiomError(Code.INVALID_INPUT, coded(error).message) from error


def require_confirmed(digest: str, confirmation: str | None) -> None:
    """Only the whole digest confirms, with or without its `sha256:`."""
    if confirmation is None:
        message = f"Nothing was confirmed. Read the change, then pass --confirm {digest}"
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message)
    if hex_of(confirmation) != hex_of(digest):
        message = f"The confirmation is not the whole digest of this plan, which is {digest}"
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message)
