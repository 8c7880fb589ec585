"""`.axiom/` as git sees it: ignored, and at times cleaned away or put into a stash."""

from axiom_tui.store import layout
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.git.repo import is_in_a_stash

_RUNTIME_DATA = [
    "# Runtime data. The policy (axiom.json, profiles/, trust/) can be committed.",
    *(f"/{name}/" for name in ("applied", "backup", "cas", "intents", "journal", "manifests")),
    *(f"/{name}/" for name in ("queue", "reports", "review", "sessions", "staging", "tmp")),
    *("/undo/", "/wt/", "/decisions.jsonl", "/lock", "/.axiom-tmp-*", "/.gitignore"),
]


def prepare_axiom_folder(data: DataDir) -> bool:
    """Make it ready for AXIOM's files, or say that none may be written now.

    While `git stash --all` holds the folder, a file of the same name would make the pop fail.
    """
    tree = data.project
    lacks_pointer = data.is_under_git and not tree.stat_key(layout.POINTER)
    is_gone = lacks_pointer and not tree.stat_key(layout.MANIFESTS)
    if is_gone and is_in_a_stash(tree.root, layout.POINTER):
        return False
    # A rejected secret stays in its bundle, which `git add .` must not pick up.
    if not tree.stat_key(layout.IGNORE_FILE):
        publish(tree, layout.IGNORE_FILE, "".join(f"{line}\n" for line in _RUNTIME_DATA).encode())
    if lacks_pointer and data.stat_key(layout.DATABASE):
        publish(tree, layout.POINTER, f"{data.shown('.')}\n".encode(errors="replace"))
    return True
