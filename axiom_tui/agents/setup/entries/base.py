"""One thing that `init` puts into one file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from axiom_tui.agents.setup.formats.document import ConfigText, Document
from axiom_tui.agents.setup.formats.json import JsonDocument
from axiom_tui.agents.setup.formats.toml import TomlDocument
from axiom_tui.agents.setup.program import Program
from axiom_tui.agents.setup.user_files import is_users, path_of
from axiom_tui.model.errors import AxiomError, Code

RUN_INIT = "Run `axiom-tui init`."


class Setup(NamedTuple):
    root: Path
    program: Program
    server_name: str


class Problem(NamedTuple):
    cause: str
    fix: str = RUN_INIT


class Caution(Problem):
    """A problem that lets no edit past the review."""


@dataclass(frozen=True)
class ConfigEntry:
    """Every method does nothing by default: a part overrides those that apply to it."""

    file: str
    mode: ClassVar[int | None] = None
    """For a file that `init` makes."""
    purpose: ClassVar[str] = ""
    """A word or two for the summary that `init` prints."""

    @property
    def is_users(self) -> bool:
        return is_users(self.file)

    def install(self, source: ConfigText, setup: Setup) -> None:
        """Add what is missing and update what is outdated. What a person added stays."""

    def uninstall(self, source: ConfigText, setup: Setup, original: ConfigText) -> None:
        """`original` is the file without us, as far as it is known."""

    def is_installed(self, source: ConfigText, setup: Setup) -> bool:
        """True only for what nobody but `init` would have put there."""
        return False

    def problems(self, source: ConfigText, setup: Setup) -> Iterator[Problem]:
        yield from ()

    def foreign_entries(self, source: ConfigText) -> list[str]:
        """AXIOM's own entries in this place, in words."""
        return []

    def remove_foreign_entries(self, source: ConfigText) -> None:
        """Take out what `foreign_entries` lists."""

    def restore_foreign_entries(self, source: ConfigText, original: ConfigText) -> None:
        """Put back what `remove_foreign_entries` took out of the original."""


def document_of(source: ConfigText) -> Document:
    return TomlDocument(source) if source.name.endswith(".toml") else JsonDocument(source)


def read_file(path: Path) -> bytes | None:
    """Follows links: people keep their configuration in a repository of its own."""
    if not path.exists():
        return None
    if not path.is_file():
        message = f"{path} is not a regular file. Move it aside, then run the command again."
        raise AxiomError(Code.INVALID_INPUT, message)
    return path.read_bytes()


def source_of(name: str, content: bytes | None) -> ConfigText:
    content = content or b""
    try:
        return ConfigText(name, content.decode())
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ConfigText(name, "").error("Expecting UTF-8", line) from error


def read_source(root: Path, name: str) -> ConfigText:
    """A name that starts with `~` is in the home folder."""
    return source_of(name, read_file(path_of(root, name)))
