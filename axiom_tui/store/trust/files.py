"""Reading and writing the files under `.axiom/trust/`, in AXIOM's format."""

import hmac
import json
import re
import secrets

from axiom_tui.model.digests import canonical_json
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.trust import TrustState, TrustStore
from axiom_tui.model.wire import Wire
from axiom_tui.store import layout
from axiom_tui.store.fs.atomic import Batch, publish
from axiom_tui.store.fs.tree import Tree

EMPTY = TrustStore.model_construct(version=1, keys=[])

_MOST_BYTES = 256 * 1024
_STATE_KEY = re.compile(r"[0-9a-fA-F]{64}")
_NOT_FOR_GIT = [b"/trust/state.json", b"/trust/state.key"]
_RESET = "A person can set the counter anew with `axiom-tui trust counter --set N`."


def load_trust_store(tree: Tree, path: str = layout.TRUST_KEYS) -> TrustStore | None:
    try:
        data = _read(tree, path, Code.INVALID_PROFILE)
        return None if data is None else TrustStore.from_json(data, Code.INVALID_PROFILE, path)
    except AxiomError as error:
        raise AxiomError(error.code, f"{error} Correct that file, or restore it.") from error


def save_trust_store(tree: Tree, trust: TrustStore) -> TrustStore:
    """Gives it as it was written."""
    trust = trust.model_copy(update={"keys": sorted(trust.keys, key=lambda key: key.keyid)})
    document = _document(trust)
    if len(document) > _MOST_BYTES:
        message = "The trust store would be over its limit of 256 KiB. Remove some keys first."
        raise AxiomError(Code.INVALID_PROFILE, message)
    with Batch(tree) as batch:
        batch.put(layout.TRUST_KEYS, document)
    return trust


def load_state(tree: Tree) -> TrustState | None:
    corrupt, path = Code.TRUST_STATE_CORRUPT, layout.TRUST_STATE
    try:
        key = _state_key(tree)  # first, since it is written last
        data = _read(tree, path, corrupt)
        state = None if data is None else TrustState.from_json(data, corrupt, path)
    except AxiomError as error:
        raise AxiomError(corrupt, f"{error} {_RESET}") from error
    if state and key and not hmac.compare_digest(state.mac or "", _mac(state, key)):
        message = f"{path} was not written by the gate: it does not match its key. {_RESET}"
        raise AxiomError(corrupt, message, reason="BAD_MAC" if state.mac else "NO_MAC")
    return state


def save_state(tree: Tree, counter: int, digest: str | None) -> None:
    """Hold the lock. A key that is missing or damaged is replaced."""
    known = _sound_state_key(tree)
    key = known or secrets.token_bytes(32)
    state = TrustState(version=1, last_counter=counter, manifest_digest=digest)
    _keep_out_of_git(tree)
    with Batch(tree) as batch:
        batch.put(layout.TRUST_STATE, _document(state.model_copy(update={"mac": _mac(state, key)})))
    # Last: a state is sound without its key, but an older one is not sound beside a new key.
    if known is None:
        with Batch(tree) as batch:
            batch.put(layout.TRUST_STATE_KEY, f"{key.hex()}\n".encode(), 0o600)


def remove_state(tree: Tree) -> None:
    tree.remove(layout.TRUST_STATE)
    if _sound_state_key(tree) is None:
        tree.remove(layout.TRUST_STATE_KEY)


def _read(tree: Tree, path: str, code: Code) -> bytes | None:
    try:
        status = tree.stat(path)
        if status is None or status.st_size <= _MOST_BYTES:
            return status and tree.read(path, _MOST_BYTES)
    except (AxiomError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else coded(error).message
        raise AxiomError(code, f"{path} cannot be read: {str(cause).rstrip('.')}.") from error
    raise AxiomError(code, f"{path} is over its limit of 256 KiB.")


def _state_key(tree: Tree) -> bytes | None:
    data = _read(tree, layout.TRUST_STATE_KEY, Code.TRUST_STATE_CORRUPT)
    if data is None:
        return None
    text = data.decode("utf-8-sig", "replace").strip()
    if not _STATE_KEY.fullmatch(text):
        message = f"{layout.TRUST_STATE_KEY} does not hold 64 hex digits."
        raise AxiomError(Code.TRUST_STATE_CORRUPT, message)
    return bytes.fromhex(text)


def _sound_state_key(tree: Tree) -> bytes | None:
    try:
        return _state_key(tree)
    except AxiomError:
        return None


def _mac(state: TrustState, key: bytes) -> str:
    return hmac.new(key, canonical_json(state.model_dump(exclude={"mac"})), "sha256").hexdigest()


def _keep_out_of_git(tree: Tree) -> None:
    """The keys beside them are meant to be committed, so `git add` would take these along."""
    rules = tree.read(layout.IGNORE_FILE) or b""
    if missing := [line for line in _NOT_FOR_GIT if line not in rules.splitlines()]:
        publish(tree, layout.IGNORE_FILE, b"\n".join([*rules.splitlines(), *missing, b""]))


def _document(value: Wire) -> bytes:
    return f"{json.dumps(value.to_wire(), indent=2, ensure_ascii=False)}\n".encode()
