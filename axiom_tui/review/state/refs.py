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
_NUMBER = re.compile(r"#[0-9]{1,18}")
RANGE = re.compile(rf"({_NUMBER.pattern})\.\.#?([0-9]{{1,18}})")


def resolve(store: Store, ref: str) -> PlanState:
    """A REF is a digest, a unique prefix of its hex, a number of the log, or a bundle file."""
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
    raise AxiomError(Code.NOT_FOUND, _why_not_found(store, ref))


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
    message = f"{ref} is neither a plan's digest nor a bundle file. See `axiom-tui list`."
    if _NUMBER.fullmatch(f"#{ref}") and store.operations.numbered(int(ref)):
        return f"{message} For that entry of the log, write '#{ref}'."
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
            return parse_bundle(read_document(file, path), path)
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
