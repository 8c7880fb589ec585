"""Changing which keys a project trusts."""

from collections.abc import Callable
from typing import Any

from axiom_tui.engine.signing.keys import real_keyid
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.trust import TrustedKey, TrustStore, require_root_id
from axiom_tui.store.axiom.folder import prepare_axiom_folder
from axiom_tui.store.axiom.lock import locked
from axiom_tui.store.store import Store
from axiom_tui.store.trust.files import EMPTY, load_trust_store, save_trust_store

_SHORTEST_PREFIX = 8


def public_entry(document: Any, what: str) -> TrustedKey:
    """From an entry of a trust store, or from what `keygen` prints."""
    if isinstance(document, dict):
        document = document.get("publicEntry", document)
    try:
        entry = TrustedKey.from_wire(document, Code.INVALID_PROFILE, what)
    except AxiomError as error:
        message = f"{error} Give what `axiom-tui keygen` printed."
        raise AxiomError(error.code, message, **error.details) from error
    keyid = real_keyid(entry)
    if keyid != entry.keyid:
        fault = "keyid does not match its publicKey" if keyid else "publicKey is no Ed25519 key"
        message = f"In {what}, the {fault}. Ask the key's owner for the entry again."
        raise AxiomError(Code.SIGNATURE_INVALID, message)
    return entry


def add_key(store: Store, entry: TrustedKey) -> TrustStore:
    """It takes the place of any entry for the same key."""

    def with_entry(trust: TrustStore) -> dict[str, Any]:
        others = [key for key in trust.keys if _id_of(key) != entry.keyid]
        return {"keys": [*others, entry]}

    return _change(store, with_entry)


def remove_key(store: Store, typed: str) -> tuple[str, TrustStore]:
    """The key's whole id, and what is left. The key goes under every id that it is stored with."""
    keyid = _named_key(load_trust_store(store.tree) or EMPTY, typed)

    def without_it(trust: TrustStore) -> dict[str, Any]:
        return {"keys": [key for key in trust.keys if _id_of(key) != keyid]}

    return keyid, _change(store, without_it)


def set_root_id(store: Store, root_id: str | None) -> TrustStore:
    if root_id is not None:
        require_root_id(root_id)
    elif load_trust_store(store.tree) is None:  # an empty store would make every bundle fail
        return EMPTY
    return _change(store, lambda _: {"root_id": root_id})


def _id_of(key: TrustedKey) -> str:
    return real_keyid(key) or key.keyid


def _named_key(trust: TrustStore, typed: str) -> str:
    start = typed.lower()
    found = {
        _id_of(key)
        for key in trust.keys
        if len(start) >= _SHORTEST_PREFIX
        and (key.keyid.startswith(start) or _id_of(key).startswith(start))
    }
    if len(found) > 1:
        message = f"{typed} names several keys. Give an id as `axiom-tui trust list` shows it."
        raise AxiomError(Code.USAGE, message)
    if not found:
        message = f"No trusted key has the id {typed}. `axiom-tui trust list` shows the ids."
        raise AxiomError(Code.NOT_FOUND, message)
    return found.pop()


def _change(store: Store, fields_for: Callable[[TrustStore], dict[str, Any]]) -> TrustStore:
    """Under the lock, so that no write lands on a key's word once it has been removed."""
    if not prepare_axiom_folder(store.data):
        message = "A stash holds .axiom/, and with it the trust store. Run `git stash pop` first."
        raise AxiomError(Code.CONFLICT, message)
    with locked(store.tree, "trust"):
        trust = load_trust_store(store.tree) or EMPTY
        return save_trust_store(store.tree, trust.model_copy(update=fields_for(trust)))
