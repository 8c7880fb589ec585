"""Which files are kept from an agent: those of secrets, and those that git ignores."""

import re
from functools import cached_property
from pathlib import Path
from posixpath import basename

from axiom_tui.engine.compile.draft import Files
from axiom_tui.store.git.ignore import GitIgnores, read_rules

_DATA = r"(?:json|ya?ml|toml|ini|cfg|conf|xml|csv|txt|properties)"
_NAMES = (
    r"\.env(?:rc)?(?:[._-][^/]*)?|[^/]+\.env|\.flaskenv|\.dev\.vars(?:\.[^/]*)?",
    r"[^/]+\.env\.(?:local|dev|development|test|staging|prod|production)",
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?|ssh_host_\w+_key",
    r"[^/]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab)",
    rf"\.?(?:credentials|secrets?)|(?:[^/]*[._-])?(?:credentials|secrets?)(?:\.[^/]+)?\.{_DATA}",
    r"(?:client_secret|service[_-]?account)[^/]*\.json",
    r"[._]netrc|\.(?:git-credentials|npmrc|pypirc|pgpass|my\.cnf|htpasswd|s3cfg|vault-token)",
    r"[^/]+\.(?:tfstate|tfvars(?:\.json)?)|kubeconfig|\.kube/config|\.docker/config\.json",
    r"\.(?:ssh|gnupg|aws|secrets)/.+",
)
# An editor's or a person's copy holds the same.
_COPY = r"(?:~|\.(?:bak|backup|old|orig|save))?"
_SECRET = re.compile(rf"(?:^|/)(?:{'|'.join(_NAMES)}){_COPY}\Z", re.IGNORECASE)
_MEANT_TO_BE_SHARED = re.compile(
    r"(?:^|[/._-])(?:example|sample|template|dist)(?:\.\w+)?\Z|\.pub\Z", re.IGNORECASE
)


def is_secret_file(path: str) -> bool:
    return bool(_SECRET.search(path)) and not _MEANT_TO_BE_SHARED.search(path)


class Privacy:
    """Paths are relative to `root`, which is the project or a folder in it."""

    def __init__(self, project: Path, root: Path, planned: Files | None = None) -> None:
        self._project = project
        self._prefix = "".join(f"{name}/" for name in root.relative_to(project).parts)
        self._planned_rules = {
            root / path: file.content if file else b""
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
        today = GitIgnores(self._project)
        if not self._planned_rules:
            return [today]
        return [today, GitIgnores(self._project, self._rules_as_planned)]

    def _rules_as_planned(self, file: Path) -> bytes:
        return self._planned_rules[file] if file in self._planned_rules else read_rules(file)
