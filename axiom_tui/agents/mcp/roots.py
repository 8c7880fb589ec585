"""The folders that an agent may work on."""

import os
from collections.abc import Sequence
from pathlib import Path

from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.model.digests import sha256_hex, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store import layout
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.workspace_marker import Marker, workspace_around, workspace_of_this_run

_NEVER_A_ROOT = {".git", ".axiom"}


class Roots:
    def __init__(self, folders: Sequence[str]) -> None:
        if not folders or "" in folders:
            message = "No project is wired here. Run `axiom-tui init`, or name one with --root DIR."
            raise AxiomError(Code.ROOT_REQUIRED, message)
        self._started_in = _own_workspace()
        self.listed = list(dict.fromkeys(map(self._seen_from_here, folders)))
        for root in self.listed:
            _require_folder(str(root))
        self.workspaces = [root for root in self.listed if workspace_around(str(root))]
        self._known = dict.fromkeys(self.listed)

    @property
    def sole(self) -> Path | None:
        return self.listed[0] if len(self.listed) == 1 else None

    def resolve(self, root: str | None) -> Path:
        """The folder that a `root` argument names: a listed one, or one inside it."""
        if root is None:
            if self.sole is None:
                raise self._required("This server has several roots.")
            return self.sole
        folder = self._seen_from_here(root) if os.path.isabs(root) and "\0" not in root else None
        if folder is None or not any(_lies_in(folder, each) for each in self.listed):
            message = f"{root[:200]} is not an allowed root. Give one of: {self._names()}"
            raise AxiomError(Code.ROOT_NOT_ALLOWED, message)
        _require_folder(str(folder))
        self._known[folder] = None
        return folder

    def holding(self, digest: str, folder: str = layout.MANIFESTS) -> list[Path]:
        """The roots, listed or used so far, that store a document under this digest."""
        document = layout.document(folder, digest)
        return [root for root in list(self._known) if Tree(root).stat_key(document)]

    def locate(self, digest: str, root: str | None) -> Path:
        """To read a plan, its digest is enough wherever only one root holds it."""
        if root is not None:
            return self.resolve(root)
        roots = self.holding(digest)
        if not roots:
            raise unknown_digest(digest)
        if len(roots) > 1:
            raise self._required(f"Several roots hold {short(digest)}.")
        return roots[0]

    def is_workspace(self, root: Path) -> bool:
        return any(map(root.is_relative_to, self.workspaces))

    def _seen_from_here(self, folder: str) -> Path:
        """Without the mount, the project's path leads past the workspace to the real files."""
        path, marker = Path(os.path.realpath(folder)), self._started_in
        if marker and path.is_relative_to(marker.project) and not workspace_around(str(path)):
            return Path(marker.folder, path.relative_to(marker.project)).resolve()
        return path

    def _required(self, cause: str) -> AxiomError:
        return AxiomError(Code.ROOT_REQUIRED, f"{cause} Pass `root`, one of: {self._names()}")

    def _names(self) -> str:
        return ", ".join(map(str, self.listed))


def default_roots() -> list[str]:
    """The wired project around the current folder. A workspace needs no wiring."""
    wired, marker = wired_projects(os.getcwd()), _own_workspace()
    if marker:
        wired = [*filter(workspace_around, wired), marker.folder]
    return wired[:1]


def _own_workspace() -> Marker | None:
    """Some agents give a server none of their variables, but they start it in their folder."""
    return workspace_of_this_run() or workspace_around(os.curdir)


def root_id(root: Path) -> str:
    return short(sha256_hex(os.fsencode(root)))


def unknown_digest(digest: str) -> AxiomError:
    message = f"No plan has the digest {short(digest)} here. Check `root`, or seal the plan first."
    return AxiomError(Code.NOT_FOUND, message)


def _lies_in(folder: Path, root: Path) -> bool:
    if not folder.is_relative_to(root):
        return False
    # Seen from inside one of these, their files would have ordinary, writable paths.
    return _NEVER_A_ROOT.isdisjoint(part.lower() for part in folder.relative_to(root).parts)


def _require_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        message = f"{folder} is not a folder. Give the project's folder as the root."
        raise AxiomError(Code.ROOT_NOT_DIR, message)
