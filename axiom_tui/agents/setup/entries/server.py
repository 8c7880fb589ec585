"""The entry for our MCP server."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from axiom_tui.agents.mcp.settings import WAIT_SECONDS
from axiom_tui.agents.setup.entries.base import ConfigEntry, Problem, Setup, document_of
from axiom_tui.agents.setup.formats.document import ConfigText
from axiom_tui.agents.setup.program import Invocation, axiom_arguments

_NAMES = ("axiom", "axiom-review")


@dataclass(frozen=True)
class Server(ConfigEntry):
    table: str = "mcpServers"
    defaults: dict[str, Any] = field(default_factory=dict)
    root_variable: str | None = None
    """What the agent replaces with the project's folder."""
    timeout_key: str = "timeout"
    timeout_units_per_second: int = 1000
    arguments: tuple[str, ...] = ()
    """For an entry that does not have these options yet."""
    has_args_key: bool = True
    """False if `command` is the whole command line, as a list."""
    purpose = "MCP server"

    def name_in(self, source: ConfigText, taken_elsewhere: Collection[str] = ()) -> str:
        """The name that our entry has, else the first that is free."""
        free = [name for name in _NAMES if name not in self._servers(source)]
        names = [*self._ours(source), *sorted(free, key=lambda name: name in taken_elsewhere)]
        if not names:
            raise source.error(f"Other servers are named {' and '.join(_NAMES)}. Rename one")
        return names[0]

    def invocation(self, source: ConfigText) -> Invocation | None:
        return next(iter(self._ours(source).values()), None)

    def install(self, source: ConfigText, setup: Setup) -> None:
        keys = (self.table, next(iter(self._ours(source)), setup.server_name))
        invocation = self.invocation(source) or Invocation(setup.program, "mcp")
        if not self._serves(invocation, setup.root) or _is_bound_to_a_path(invocation):
            invocation = invocation.without_option("--root")
        for name, value in Invocation(setup.program, "mcp", self._arguments).options():
            if invocation.option(name) is None:
                invocation = invocation.with_option(name, value)
        words = invocation.run_by(setup.program).words
        command = {"command": words[0], "args": words[1:]}
        document = document_of(source)
        entry = document.table(keys)
        missing = {key: value for key, value in self.defaults.items() if key not in entry}
        fields = (command if self.has_args_key else {"command": words}) | missing
        if entry:
            document.update(keys, fields)
        else:
            document.put(keys, fields)

    def uninstall(self, source: ConfigText, setup: Setup, original: ConfigText) -> None:
        document = document_of(source)
        for name in self._ours(source):
            document.remove((self.table, name))
            document.prune((self.table,), document_of(original))

    def is_installed(self, source: ConfigText, setup: Setup) -> bool:
        return bool(self._ours(source))

    def problems(self, source: ConfigText, setup: Setup) -> Iterator[Problem]:
        invocation = self.invocation(source)
        if invocation is None:
            yield Problem("Our MCP server is missing.")
            return
        if not self._serves(invocation, setup.root):
            root = invocation.option("--root") or "no folder"
            yield Problem(f"The MCP server serves {root}, not this project.")
        elif _is_bound_to_a_path(invocation):
            yield Problem("The MCP server would also write here from a worktree or a clone.")
        entry = self._servers(source)[self.name_in(source)]
        if entry.get("enabled") is False or entry.get("disabled") is True:
            yield Problem("The MCP server is switched off.", "Switch it on in its entry.")
        wait = invocation.seconds("--wait")
        if wait is None:
            wait = WAIT_SECONDS
        timeout = entry.get(self.timeout_key)
        if isinstance(timeout, int | float) and timeout <= wait * self.timeout_units_per_second:
            cause = f"The agent gives up on a call before the server's wait of {wait:g} s is over."
            yield Problem(cause, f"Raise the server's `{self.timeout_key}`, or lower its --wait.")

    def foreign_entries(self, source: ConfigText) -> list[str]:
        return [f"server `{name}`" for name in self._foreign_names(source)]

    def remove_foreign_entries(self, source: ConfigText) -> None:
        for name in self._foreign_names(source):
            document_of(source).remove((self.table, name))

    def restore_foreign_entries(self, source: ConfigText, original: ConfigText) -> None:
        for name in self._foreign_names(original):
            if name not in self._servers(source):
                document_of(source).copy_in((self.table, name), original, (self.table, name))

    @property
    def _arguments(self) -> tuple[str, ...]:
        return (*(("--root", self.root_variable) if self.root_variable else ()), *self.arguments)

    def _serves(self, invocation: Invocation, root: Path) -> bool:
        """Without --root, the server finds the project from the folder in which it starts."""
        if invocation.option("--root") is None:
            return True
        folders = filter(None, _roots(invocation))
        return any(
            folder == self.root_variable or (root / folder).resolve() == root for folder in folders
        )

    def _servers(self, source: ConfigText) -> dict[str, Any]:
        return document_of(source).table((self.table,))

    def _ours(self, source: ConfigText) -> dict[str, Invocation]:
        return {
            name: invocation
            for name, entry in self._servers(source).items()
            if (invocation := Invocation.of(words_of(entry), "mcp"))
        }

    def _foreign_names(self, source: ConfigText) -> list[str]:
        return [name for name, entry in self._servers(source).items() if runs_axiom(entry)]


def _roots(invocation: Invocation) -> list[str]:
    return [value for name, value in invocation.options() if name == "--root"]


def _is_bound_to_a_path(invocation: Invocation) -> bool:
    """Several roots are a person's own choice."""
    roots = _roots(invocation)
    return len(roots) == 1 and os.path.isabs(roots[0])


def runs_axiom(entry: object) -> bool:
    words = words_of(entry)
    return Invocation.of(words, "mcp") is None and axiom_arguments(words) is not None


def words_of(entry: object) -> list[str]:
    """The command line of an entry that gives its program and arguments apart."""
    match entry:
        case {"command": str(program), "args": [*words]} | {"exec": str(program), "args": [*words]}:
            return [program, *map(str, words)]
        case {"command": str(program)}:
            return [program]
        case {"command": [*words]}:
            return list(map(str, words))
    return []
