"""Which files the scanner covers. It goes by stored ignore rules, so editing them hides nothing."""

import os
from functools import cached_property
from pathlib import Path
from posixpath import basename

from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.paths import require_project_path
from axiom_tui.store import layout
from axiom_tui.store.git.ignore import GitIgnores, read_rules
from axiom_tui.store.git.run import git

RULES_FILE = ".gitignore"

# With a `.gitignore` of `*` beside it, each marks a folder that a tool keeps for itself.
_MARKS_OF_A_CACHE = ("CACHEDIR.TAG", "pyvenv.cfg")

Rules = dict[str, str]
"""The text of each file of ignore rules, by its path from the project's root."""


class Coverage:
    def __init__(self, root: Path, rules: Rules | None = None) -> None:
        """Without `rules`, it reads today's and collects them in its own `rules`."""
        self._root = root
        self._reads_the_disk = rules is None
        self.rules = rules or {}

    def ignores(self, path: str, is_folder: bool) -> bool:
        if path.partition("/")[0] == layout.AXIOM:
            return False
        if self._reads_the_disk and self._git.tracks(path):  # the whole tree is being asked about
            return False
        return self._git.matches(path, is_folder) or (is_folder and self._is_a_cache(path))

    def is_outdated(self) -> bool:
        """Whether a file of rules has changed. It does not look for new ones."""
        return any(
            os.fsdecode(read_rules(self._root / path)) != text for path, text in self.rules.items()
        )

    @cached_property
    def _git(self) -> GitIgnores:
        return GitIgnores(self._root, self._read)

    def _read(self, file: Path) -> bytes:
        path = os.path.relpath(file, self._root).replace(os.sep, "/")
        if not self._reads_the_disk:
            return os.fsencode(self.rules.get(path, ""))
        content = read_rules(file)
        # A scan finds a new `.gitignore` in the project, but no other file of rules.
        if content or basename(path) != RULES_FILE or path.startswith("../"):
            self.rules[path] = os.fsdecode(content)
        return content

    def _is_a_cache(self, path: str) -> bool:
        return ignores_itself(f"{self._root}/{path}")


def ignores_itself(folder: str) -> bool:
    is_marked = any(os.path.lexists(f"{folder}/{name}") for name in _MARKS_OF_A_CACHE)
    return is_marked and b"*" in read_rules(Path(folder, RULES_FILE)).split()


def is_project_entry(path: str) -> bool:
    """False for a repository's own folder, and for all of `.axiom/` but its policy."""
    if path == layout.AXIOM:
        return True
    if path in (layout.TRUST_STATE, layout.TRUST_STATE_KEY):  # the gate writes these itself
        return False
    try:
        require_project_path(path)
    except AxiomError:
        return False
    return True


def tracked_despite_rules(root: Path) -> str:
    """A hash of the files that git tracks although its rules ignore them."""
    listing = git(root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    return sha256_hex(listing or b"")
