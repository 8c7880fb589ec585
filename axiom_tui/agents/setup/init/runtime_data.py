"""The store as `init` sees it: made, kept out of git, and taken away again only if unused."""

from pathlib import Path

from axiom_tui.agents.setup.init.receipt import RECEIPT
from axiom_tui.store import layout
from axiom_tui.store.data_path import HOOK_SERVER, checkout_around
from axiom_tui.store.git.repo import ignored_among, tracked_files
from axiom_tui.store.presence import app_is_open
from axiom_tui.store.session_files import SESSIONS
from axiom_tui.store.store import Store

_RUNTIME_FOLDERS = (
    *(layout.APPLIED, layout.BACKUPS, layout.CAS, layout.INTENTS, layout.JOURNALS),
    *(layout.MANIFESTS, layout.QUEUE, layout.REPORTS, layout.REVIEW, layout.STAGING),
)
_RUNTIME_FILES = [*(f"{folder}/file" for folder in _RUNTIME_FOLDERS), layout.LOCK]
_POLICY_FILES = [layout.CONFIG, f"{layout.PROFILES}/team.json"]
_HOLD_NO_HISTORY = {
    layout.IN_USE,
    layout.SWEPT,
    RECEIPT,
    ".gitignore",
    layout.REVIEW_MODE,
    HOOK_SERVER,
}

# It goes at the top of an ignore file that is there already, so that its owner's lines win.
IGNORE_BLOCK = "".join(
    f"{line}\n"
    for line in (
        "# Runtime data, added by `axiom-tui init`.",
        *(f"{folder.removeprefix(layout.AXIOM)}/" for folder in _RUNTIME_FOLDERS),
        layout.LOCK.removeprefix(layout.AXIOM),
    )
).encode()


def runtime_data_not_ignored(root: Path) -> list[str]:
    """Nothing where there is no git repository."""
    if checkout_around(str(root)) is None:
        return []
    ignored = ignored_among(root, _RUNTIME_FILES)
    return [path.removesuffix("file") for path in _RUNTIME_FILES if path not in ignored]


def policy_is_ignored(root: Path) -> bool:
    return bool(ignored_among(root, _POLICY_FILES))


def runtime_data_tracked(root: Path) -> list[str]:
    starts = tuple(f"{folder}/" for folder in _RUNTIME_FOLDERS)
    return [path for path in tracked_files(root) if path.startswith(starts)]


def missing_from_store(store: Store) -> list[str]:
    """`layout.REVIEW` stands for the data folder, wherever that is."""
    missing = [path for path in (layout.IGNORE_FILE, layout.AXIOM) if not store.tree.exists(path)]
    return missing if store.data.exists(".") else [layout.REVIEW, *missing]


def store_is_ready(store: Store) -> bool:
    return store.data.exists(layout.DATABASE) and not missing_from_store(store)


def store_is_unused(store: Store) -> bool:
    """Whether it holds nothing that must be kept, or kept out of git."""
    if app_is_open(store.data):
        return False
    axioms = (folder for folder in _RUNTIME_FOLDERS if folder != layout.REVIEW)
    files = {path for folder in axioms for path in store.tree.files_under(folder)}
    files |= {path.removeprefix("./") for path in store.data.files_under(".")}
    replaceable = SESSIONS, layout.DATABASE, layout.SCAN_DATABASE
    if any(not path.startswith(replaceable) for path in files - _HOLD_NO_HISTORY):
        return False
    return layout.DATABASE not in files or not (store.decisions.all() or store.reviews.digests())


def unmake_store(store: Store, made: list[str]) -> None:
    store.close()
    if layout.REVIEW in made:
        store.tree.remove_all(layout.REVIEW)
        store.data.delete()
    if layout.IGNORE_FILE in made:
        store.tree.remove(layout.IGNORE_FILE)
    if layout.AXIOM in made:
        store.tree.remove_if_empty(layout.AXIOM)
