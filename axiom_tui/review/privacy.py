"""Which of a project's files are kept from an agent."""

from functools import cached_property
from pathlib import Path
from posixpath import basename

from axiom_tui.review.drafting import Files
from axiom_tui.review.secret_files import is_secret_file
from axiom_tui.store.git_ignores import GitIgnores


class Privacy:
    """Paths are relative to `root`, which is the project or a folder in it."""

    def __init__(self, project: Path, root: Path, planned: Files | None = None) -> None:
        self._project = project
        self._prefix = "".join(f"{name}/" for name in root.relative_to(project).parts)
        self._planned_rules = {
            self._prefix + path: file.content if file else b""
            for path, file in (planned or {}).items()
            if basename(path) == ".gitignore"
        }

    def reason_to_hide(self, path: str, is_folder: bool = False) -> str | None:
        """It reads on from the path, as in `out is ignored by git`."""
        in_project = (self._prefix + path).removesuffix("/")
        if not in_project:
            return None
        if not is_folder and is_secret_file(in_project):
            return "is named like a file of secrets"
        if any(ignores.matches(in_project, is_folder) for ignores in self._ignores):
            return "is ignored by git"
        return None

    def hides(self, path: str, is_folder: bool = False) -> bool:
        return self.reason_to_hide(path, is_folder) is not None

    @cached_property
    def _ignores(self) -> list[GitIgnores]:
        """Today's rules hold beside a plan's, or planning to drop a line would open its files."""
        today = GitIgnores(self._project, {})
        if not self._planned_rules:
            return [today]
        return [today, GitIgnores(self._project, self._planned_rules)]
