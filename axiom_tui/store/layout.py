"""Where things are under `.axiom/`, as paths relative to the root, and in the data folder."""

import re

from axiom_tui.model.digests import PREFIX, hex_of
from axiom_tui.store import data_path

AXIOM = ".axiom"
MANIFESTS = ".axiom/manifests"
REPORTS = ".axiom/reports"
APPLIED = ".axiom/applied"
JOURNALS = ".axiom/journal"
PENDING = ".axiom/journal/pending"
CHAIN = ".axiom/journal/chain.jsonl"
STAGING = ".axiom/staging"
BACKUPS = ".axiom/backup"
CAS = ".axiom/cas/sha256"
LOCK = ".axiom/lock"
QUEUE = ".axiom/queue"
INTENTS = ".axiom/intents"
IGNORE_FILE = ".axiom/.gitignore"
CONFIG = ".axiom/axiom.json"
PROFILES = ".axiom/profiles"
TRUST = ".axiom/trust"
TRUST_KEYS = ".axiom/trust/keys.json"
TRUST_STATE = ".axiom/trust/state.json"
TRUST_STATE_KEY = ".axiom/trust/state.key"
REVIEW = data_path.WITHOUT_GIT
POINTER = ".axiom/review/location"
"""Says where the data folder is, if that is under git's directory."""

# These are relative to the data folder.
DATABASE = data_path.DATABASE
IN_USE = "in-use"
COPIES = "copies"
PRESENT = "present"
RESCUED = "rescued"
SWEPT = "swept"
SCAN_DATABASE = "scan.db"
WORKSPACES = "workspaces"
REVIEW_MODE = "review-mode"

_DOCUMENT_NAME = re.compile(r"[0-9a-f]{64}\.json")
_HEX_NAME = re.compile(r"[0-9a-f]{64}")


def document(folder: str, digest: str) -> str:
    return f"{folder}/{hex_of(digest)}.json"


def named(folder: str, digest: str) -> str:
    return f"{folder}/{hex_of(digest)}"


def cas(sha256: str) -> str:
    return f"{CAS}/{sha256[:2]}/{sha256}"


def document_digests(entries: dict[str, int]) -> dict[str, int]:
    """The entries that are documents, by digest. Temporary files drop out."""
    is_document = _DOCUMENT_NAME.fullmatch
    return {PREFIX + name[:64]: inode for name, inode in entries.items() if is_document(name)}


def named_digests(entries: dict[str, int]) -> set[str]:
    return {PREFIX + name for name in entries if _HEX_NAME.fullmatch(name)}
