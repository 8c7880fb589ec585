"""The store as `init` sees it: made, kept out of git, and taken away again only if unused."""

from pathlib import Path

from axiom_tui.agents.setup.init.receipt import RECEIPT
from axiom_tui.store import layout
from axiom_tui.store.data_dir import keep_out_of_git
from axiom_tui.store.git.repo import open_repository
from axiom_tui.store.presence import app_is_open
from axiom_tui.store.session_files import SESSIONS
from axiom_tui.store.store import Store

_RUNTIME_FOLDERS = (
    *(layout.APPLIED, layout.BACKUPS, layout.CAS, layout.INTENTS, layout.JOURNALS),
    *(layout.MANIFESTS, layout.QUEUE, layout.REPORTS, layout.REVIEW, layout.STAGING),
)
_RUNTIME_FILES = [*(f"{folder}/file" for folder in _RUNTIME_FOLDERS), layout.LOCK]
_POLICY_FILES = [layout.CONFIG, f"{layout.PROFILES}/team.json"]
_STORE_PARTS = (layout.REVIEW, layout.IGNORE_FILE, layout.AXIOM)
_FURNITURE = {
    *(layout.DATABASE + ending for ending in ("", "-wal", "-shm")),
    *(f"{layout.REVIEW}/.gitignore", layout.SWEPT, RECEIPT),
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
    exposed = [path for path, ignored in _ignored(root, _RUNTIME_FILES).items() if not ignored]
    return [path.removesuffix("file") for path in exposed]


def policy_is_ignored(root: Path) -> bool:
    return any(_ignored(root, _POLICY_FILES).values())


def runtime_data_tracked(root: Path) -> list[str]:
    repository = open_repository(root)
    if repository is None or repository.workdir is None:
        return []
    prefix = _prefix_in(Path(repository.workdir), root)
    starts = tuple(f"{prefix}{folder}/" for folder in _RUNTIME_FOLDERS)
    paths = (entry.path for entry in repository.index)
    return [path.removeprefix(prefix) for path in paths if path.startswith(starts)]


def missing_from_store(store: Store) -> list[str]:
    return [path for path in _STORE_PARTS if not store.tree.exists(path)]


def store_is_ready(store: Store) -> bool:
    return store.tree.exists(layout.DATABASE) and not missing_from_store(store)


def make_store(store: Store) -> None:
    store.database.require_on_disk()
    keep_out_of_git(store.tree)


def store_is_unused(store: Store) -> bool:
    """Whether it holds nothing that must be kept, or kept out of git."""
    tree = store.tree
    if app_is_open(tree):
        return False
    files = {path for folder in _RUNTIME_FOLDERS for path in tree.files_under(folder)}
    kept = {path for path in files if not path.startswith(f"{SESSIONS}/")}
    return kept <= _FURNITURE and not (layout.DATABASE in files and store.decisions.all())


def unmake_store(store: Store, made: list[str]) -> None:
    store.close()
    if layout.REVIEW in made:
        store.tree.remove_all(layout.REVIEW)
    if layout.IGNORE_FILE in made:
        store.tree.remove(layout.IGNORE_FILE)
    if layout.AXIOM in made:
        store.tree.remove_if_empty(layout.AXIOM)


def _ignored(root: Path, paths: list[str]) -> dict[str, bool]:
    repository = open_repository(root)
    if repository is None or repository.workdir is None:
        return {}
    prefix = _prefix_in(Path(repository.workdir), root)
    return {path: repository.path_is_ignored(prefix + path) for path in paths}


def _prefix_in(checkout: Path, root: Path) -> str:
    return "".join(f"{name}/" for name in root.relative_to(checkout.resolve()).parts)
